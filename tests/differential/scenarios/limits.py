"""Requests at and past the limits on size and count."""

from .. import bodies
from ..client import Client, gzipped
from ..document import Json
from ..wire import Request

FLAGS = "--max-reply 1K --max-body 64K --max-bulk 64K --max-sets 3 --max-watches 2".split()


def long_replies(client: Client) -> None:
    """Each op in turn is the one whose reply passes the limit, which `optional` cannot excuse."""
    with client.filled_set() as v:
        ids = [f"{number:0120}" for number in range(20)]
        before = v.state.revision
        client.change(v, "PUT", "boxes", [{"id": each, "points": [[0, 0, 0]]} for each in ids])
        requests: list[tuple[str, Json]] = [
            ("within", {"planes": []}),
            ("within", {"planes": [], "since": before}),
            ("pairs", {}),
            ("pairs", {"since": before}),
            ("get", {"ids": ids}),
            ("coalesce", {"ids": ids}),
            ("nearest", {"point": [0, 0, 0], "limit": 20}),
        ]
        for op, body in requests:
            client.call("POST", f"/v1/sets/main/{op}", body)
            steps = [{"op": "hull"}, body | {"op": op, "optional": True}]
            client.call("POST", "/v1/sets/main/batch", {"ops": steps})
        client.call("POST", "/v1/sets/main/batch", {"ops": [{"op": "hull"}] * 50})
        client.call("POST", "/v1/sets/main/watch", {"op": "pairs"})
        client.call("POST", "/v1/sets/main/watch", {"op": "within", "planes": []})
        client.call("PUT", "/v1/sets/main/boxes", [])
        client.call("POST", "/v1/sets/main/within", {"planes": [], "since": before + 1})
        client.call("POST", "/v1/sets/main/pairs", {"since": before + 1})
        client.fill(v)
        for op in list(bodies.READS) * 5:
            client.call("POST", f"/v1/sets/main/{op}", bodies.READS[op](v))


def long_requests_and_counts(client: Client) -> None:
    with client.filled_set():
        client.send("PUT", "/v1/sets/fourth")
        for route in ("hull", "boxes"):
            request = Request("POST", f"/v1/sets/main/{route}", b" " * 65_536 + b"{}")
            client.session.send(gzipped(request))
            client.send("POST", request.target, headers={"Content-Length": "65537"})
        client.send("GET", "/healthz", headers={"Padding": "p" * 16_384})
        for _ in range(3):
            client.call("POST", "/v1/sets/main/watch", {"op": "containing", "point": [50, 0, 0]})


def longest_batches(client: Client) -> None:
    with client.filled_set():
        for count in (100_000, 100_001):
            steps = b",".join([b'{"op":"get","ids":[]}'] * count)
            request = Request("POST", "/v1/sets/main/batch", b'{"Ops":[%s]}' % steps)
            client.session.send(gzipped(request))


def run(client: Client) -> None:
    with client.session.running(*FLAGS):
        long_replies(client)
        long_requests_and_counts(client)
    with client.session.running():
        longest_batches(client)
