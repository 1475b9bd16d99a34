"""Pages and probes, each method on each kind of path, and faults of HTTP and of JSON."""

import re
from itertools import product

from .. import bodies
from ..client import Client
from ..values import Values
from ..wire import Request

METHODS = ("GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT")
PATHS = (
    *("/", "/healthz", "/readyz?probe=1", "/openapi.json", "/viewer/main.js", "/viewer/none.js"),
    *("/v1", "/v1/sets", "/v1/sets/", "/v1/sets?limit=1", "/v1//sets", "/v2/sets", "/v1/box"),
    *("/v1/box/describe", "/v1/box/Describe", "/v1/box/hull", "/v1/box/describe?if_revision=1"),
    *(f"/v1/sets/main{rest}" for rest in ("", "/", "/boxes", "/boxes/a1", "/boxes/a/b", "/watch")),
    *(f"/v1/sets/main/{op}" for op in ("hull", "Hull", "mergesets", "batch", "describe", "hull/a")),
    "http://localhost/v1/sets/main",
)
ODD_JSON = (
    *(b"", b" ", b"\xef\xbb\xbf{}", b"{} {}", b"{}x", b"{,}", b"{'mask':1}", b"/**/{}", b"\0"),
    *(b'{"mask":%s}' % text for text in (b"01", b"1.", b".5", b"+1", b"-", b"NaN", b"1e", b"1,")),
    *(b'{"ids":["%s"]}' % text for text in (b"\n", rb"\x", rb"\u12", b"\xc0\x80", rb"\udc00")),
    *(b'{"ids":%s}' % (b"[" * depth + b"]" * depth) for depth in (63, 64)),
)
JSON_TARGETS = ("/v1/sets/main/hull", "/v1/sets/main/watch", "/v1/box/describe")
VIEWER_LINK = re.compile(rb"""["'](?:\./|viewer/)(\w+\.\w+)["']""")


def viewer_files(client: Client) -> None:
    """Follows the links from the first page."""
    paths = ["/"]
    for path in paths:
        names = VIEWER_LINK.findall(client.send("GET", path).body)
        paths += sorted({f"/viewer/{name.decode()}" for name in names} - set(paths))


def truncated_bodies(client: Client, v: Values) -> None:
    for op, make in bodies.OPS.items():
        text = client.speller.encode(make(v))
        client.send("POST", f"/v1/sets/main/{op}", text[: client.random.randrange(len(text))])
        client.send("POST", f"/v1/sets/main/{op}")


def framing(client: Client) -> None:
    for connection in ("close", "keep-alive"):
        for target in ("/v1/sets/main", "/v1/sets/main/boxes"):
            client.session.send(Request("GET", target, b"", {"Connection": connection}, "HTTP/1.0"))
    for name, value in (
        ("Connection", "close"),
        ("Content-Type", "text/plain"),
        ("Upgrade", "h2c"),
        ("Content-Length", "x"),
        ("Bad Name", "1"),
    ):
        client.send("POST", "/v1/sets/main/hull", headers={name: value})
    client.session.send(Request("GET", "/healthz", version="HTTP/9"))


def run(client: Client) -> None:
    with client.session.running(), client.filled_set() as v:
        viewer_files(client)
        truncated_bodies(client, v)
        framing(client)
        for body, target in product(ODD_JSON, JSON_TARGETS):
            client.send("POST", target, body)
        for method, path in product(METHODS, PATHS):
            client.send(method, path)
        for path in ("/healthz", "/v1/sets", "/v1/sets/main/boxes", "/v1/sets/main/hull"):
            client.send("DELETE", path)
        client.send("GET", "/metrics")
