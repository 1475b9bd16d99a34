"""The routes of a set and of one item, and the conditions that any request may carry."""

from functools import partial
from urllib.parse import quote

from .. import bodies
from ..client import Client
from ..document import Json
from ..values import IDS, SetState, Values
from ..wire import Request

SET_NAMES = ("a", "_", "9.b-C", "%61b", "n" * 128, "n" * 129, ".a", "-a", "a%20b", "%", "%C3%A9")
FAULTY_PATH_IDS = ("%2E", "%2e%2E", "%00", "%09", "%C2%85", "%FF", "%4", "%zz", "n" * 257)
DELETE_BODIES = (b"", b"{}", b"null", b"[]", b'{"Force":true}', b"{", b" ")


def configure_and_drop(client: Client, v: Values) -> None:
    for body in client.valid_and_damaged(v, "set", partial(bodies.set_options, v), 6):
        client.session.clock.advance()
        client.call("PUT", "/v1/sets/a", body)
        client.send("GET", v.pick("/v1/sets/a", "/v1/sets"))
    client.send("PUT", "/v1/sets/a", b"{")
    client.send("DELETE", "/v1/sets/a", v.pick(*DELETE_BODIES))
    client.send("DELETE", "/v1/sets/a")


def sets(client: Client) -> None:
    v = Values(client.random, SetState("missing"))
    with client.session.running():
        for _ in range(client.rounds):
            configure_and_drop(client, v)
        for method in ("GET", "PUT", "GET", "DELETE"):
            for name in SET_NAMES:
                client.session.clock.advance()
                client.send(method, f"/v1/sets/{name}")
            client.send("GET", "/v1/sets")
        for op, make in bodies.OPS.items():
            client.call("POST", f"/v1/sets/missing/{op}", make(v))
        for route in ("boxes", "boxes/a"):
            client.send("GET", f"/v1/sets/missing/{route}")
        client.call("PUT", "/v1/sets/missing/boxes/a", v.box())
        client.call("POST", "/v1/sets/missing/watch", bodies.watch(v, "pairs"))
        client.send("GET", "/v1/stats")  # with no sets, whose costs would differ


def item_body(v: Values, item_id: str) -> Json:
    item = v.item(item_id)
    return item if v.flag() else {name: item[name] for name in item if name != "id"}


def items(client: Client) -> None:
    with client.session.running(), client.filled_set() as v:
        for item_id in client.random.choices(IDS, k=8 * client.rounds):
            route = f"boxes/{quote(item_id, safe='')}"
            for body in client.valid_and_damaged(v, "item", partial(item_body, v, item_id), 5):
                client.change(v, "PUT", route, body)
            client.send("DELETE", f"/v1/sets/main/{route}", v.pick(*DELETE_BODIES))
            client.send(v.pick("GET", "DELETE"), f"/v1/sets/main/{route}")
            client.send("GET", f"/v1/sets/main/boxes/{quote(v.pick(*IDS), safe='')}")
            client.refresh(v.state)
        client.send("PUT", "/v1/sets/main/boxes/a1", b"{")
        for text in FAULTY_PATH_IDS:
            client.call("PUT", f"/v1/sets/main/boxes/{text}", v.box())


def any_request(client: Client, v: Values) -> Request:
    op = v.pick(*bodies.OPS)
    method, route, body = v.pick(
        *[("POST", f"/{op}", bodies.OPS[op](v))] * 5,
        ("POST", "/batch", {"ops": [bodies.batch_step(v, op)]}),
        ("POST", "/boxes", [v.item()]),
        ("PUT", "/boxes/a1", v.box()),
        (v.pick("GET", "DELETE"), "/boxes/a1", {}),
        (v.pick("GET", "PUT"), "", {}),
        ("GET", "/boxes", {}),
    )
    return Request(method, f"/v1/sets/main{route}", client.speller.encode(body))


def with_parameters(client: Client, v: Values) -> None:
    request = any_request(client, v)
    name = "min_revision" if request.method == "GET" else "if_revision"
    now = v.state.revision
    faulty = v.pick(name, f"{name}=-1", f"{name}=1.0", f"{name}={2**64}", f"{name}=1&{name}=1")
    unknown = v.pick("limit=1", "IF_REVISION=1", ({"min_revision", "if_revision"} - {name}).pop())
    query = v.pick(f"{name}={now}", f"&{name}={now}&", f"{name}={now - 1}", faulty, unknown)
    client.send(request.method, f"{request.target}?{query}", request.body)


def with_idempotency_key(client: Client, v: Values, key: str) -> None:
    first = any_request(client, v)
    for request in (first, first, any_request(client, v)):
        client.send(request.method, request.target, request.body, {"Idempotency-Key": key})


def wait_for_next_revision(client: Client, v: Values) -> None:
    """A read that did not wait would answer with the revision before."""
    step = {"op": "hull", "min_revision": v.state.revision + 1}
    route, body = v.pick(
        ("hull", {"min_revision": step["min_revision"]}),
        ("batch", {"ops": [{"op": "hull"}, step]}),
        ("batch", {"ops": [], "min_revision": step["min_revision"]}),
    )
    request = Request("POST", f"/v1/sets/main/{route}", client.speller.encode(body))
    with client.session.waiting(request):
        client.require("PUT", "/v1/sets/main/boxes/a1", v.box())


def conditions(client: Client) -> None:
    with client.session.running():
        for durable in (False, True):
            with client.filled_set(durable) as v:
                for number in range(3 * client.rounds):
                    with_parameters(client, v)
                    with_idempotency_key(client, v, f"{durable}-{number}")
                    client.fill(v)
                    wait_for_next_revision(client, v)
                    client.refresh(v.state)
                for key in ("", "k" * 255, "k" * 256):
                    with_idempotency_key(client, v, key)
