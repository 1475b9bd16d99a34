"""Tokens, origins and hosts."""

from itertools import product

from .. import bodies
from ..client import Client

BOX = b'{"min":[0,0,0],"max":[1,1,1]}'
REQUESTS = (
    ("PUT", "/v1/sets/main/boxes/a", BOX),
    ("POST", "/v1/sets/main/hull", b"{}"),
    ("POST", "/v1/sets/main/hull", b"[]"),
    ("POST", "/v1/sets/main/boxes", b"[]"),
    ("POST", "/v1/sets/main/watch", b'{"op":"pairs"}'),
    ("POST", "/v1/box/describe", b'{"box":null}'),
    ("PUT", "/v1/sets/main", b""),
    ("OPTIONS", "/v1/sets/main/hull", b""),
    *(("GET", path, b"") for path in ("/v1/sets", "/v1/sets/main/boxes", "/nowhere", "/")),
    *(("HEAD", path, b"") for path in ("/healthz", "/readyz", "/metrics", "/openapi.json")),
)
WRITER, READER = ({"Authorization": f"Bearer {token}"} for token in ("write-all", "read-all"))
CREDENTIALS = ("Bearer write-all", "bearer  read-all", "Bearer write-al", "Basic write-all")
ORIGINS = ("https://editor.example", "https://other.example", "http://localhost", "null")
HOSTS = ("127.0.0.1:1", "[::1]", "app.localhost", "other.example")
PREFLIGHT = {"Access-Control-Request-Method": "POST"}


def with_each_header(client: Client, choices: list[dict[str, str]]) -> None:
    for headers, (method, target, body) in product(choices, REQUESTS):
        client.send(method, target, body, headers | (PREFLIGHT if method == "OPTIONS" else {}))


def ops_with_read_token(client: Client) -> None:
    """Whether an op writes is known only once it is decoded."""
    with client.session.running():
        v = client.create("main", durable=True)
        client.fill(v)
        v.state.oldest_revision = v.state.revision
    with client.session.running(AABBD_TOKEN="write-all", AABBD_READ_TOKEN="read-all"):
        for op in list(bodies.OPS) * 2 + ["slide"] * 20:
            steps = {"ops": [{"op": "hull"}, bodies.batch_step(v, op)]}
            for route, body in ((op, bodies.OPS[op](v)), ("batch", steps)):
                client.send("POST", f"/v1/sets/main/{route}", client.speller.encode(body), READER)
        with_each_header(client, [{}, *({"Authorization": each} for each in CREDENTIALS)])
        client.send("GET", "/v1/sets", headers=WRITER | {"Host": "other.example"})


def run(client: Client) -> None:
    ops_with_read_token(client)
    for flags in ((), ("--allow-origin", ORIGINS[0]), ("--allow-origin", "*")):
        with client.session.running(*flags):
            with_each_header(client, [{"Origin": origin} for origin in ORIGINS])
    with client.session.running():
        with_each_header(client, [{"Host": host} for host in HOSTS])
        client.send("DELETE", "/v1/sets/main")
