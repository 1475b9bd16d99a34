"""What a restart keeps, and what time takes away."""

from .. import bodies
from ..client import Client
from ..values import Values

BOX = {"min": [0, 0, 0], "max": [1, 1, 1]}


def keyed_write(client: Client, name: str) -> None:
    body = b'{"items":[{"id":"once","points":[[1,2,3]]}]}'
    client.send("POST", f"/v1/sets/{name}/put", body, {"Idempotency-Key": f"restart-{name}"})


def write_before_stop(client: Client, v: Values) -> None:
    client.fill(v)
    for op in list(bodies.WRITES) * 4:
        client.change(v, "POST", op, bodies.WRITES[op](v))
    client.change(v, "PUT", "boxes/brief", BOX | {"ttl_ms": 5000})
    keyed_write(client, v.state.name)


def read_after_start(client: Client, v: Values) -> None:
    target = f"/v1/sets/{v.state.name}"
    client.call("POST", f"{target}/hull", {"at": v.state.revision})
    keyed_write(client, v.state.name)
    client.refresh(v.state)
    v.state.oldest_revision = v.state.revision
    for op, make in bodies.READS.items():
        client.call("POST", f"{target}/{op}", make(v))
    client.send("DELETE", target)


def restart(client: Client) -> None:
    with client.session.running():
        sets = [client.create("durable", durable=True), client.create("volatile")]
        for v in sets:
            write_before_stop(client, v)
            client.call("POST", f"/v1/sets/{v.state.name}/watch", bodies.watch(v, "pairs"))
    client.session.clock.advance(10_000)
    with client.session.running():
        client.send("GET", "/v1/sets")
        for v in sets:
            read_after_start(client, v)


def await_revision(client: Client, revision: int) -> None:
    client.require("POST", "/v1/sets/main/within", {"planes": [], "min_revision": revision})


def expiry(client: Client) -> None:
    with client.session.running():
        for durable in (False, True):
            with client.filled_set(durable) as v:
                client.call("POST", "/v1/sets/main/watch", {"op": "within", "planes": []})
                move = {"id": v.id(), "by": [0, 0, 0], "ttl_ms": 2}
                client.change(v, "POST", "move", {"moves": [move]})
                client.change(v, "PUT", "boxes/brief", BOX | {"ttl_ms": 1})
                for expired in (1, 2):
                    client.session.clock.advance(1)
                    await_revision(client, v.state.revision + expired)
                past = client.require("PUT", "/v1/sets/main/boxes/past", BOX | {"expires_at_ms": 1})
                await_revision(client, past["revision"] + 1)
