"""Watches that are opened between writes. Their events are compared once the set is dropped."""

from functools import partial

from .. import bodies
from ..client import Client
from ..values import Values

TARGET = "/v1/sets/main/watch"


def resume(client: Client, v: Values, op: str) -> None:
    state = v.state
    last = v.pick(v.kept_revision(), state.oldest_revision - 1, state.revision + 1, "x")
    body = client.speller.encode(bodies.watch(v, op))
    client.send("POST", TARGET, body, {"Last-Event-ID": str(last)})


def open_watches(client: Client, v: Values, op: str) -> None:
    for body in client.valid_and_damaged(v, op, partial(bodies.watch, v, op), 6):
        client.call("POST", TARGET, body)
    resume(client, v, op)
    client.call("POST", TARGET, {"op": v.word(*(name for name in bodies.OPS if name != op))})


def follow_out_of_range(client: Client, v: Values) -> None:
    client.change(v, "PUT", "boxes/far", {"points": [[0, 0, 0]]})
    point = {"id": "far", "offset": [1e15, 0, 0]}
    client.call("POST", TARGET, {"op": "containing", "point": point})
    client.change(v, "PUT", "boxes/far", {"points": [[8, 0, 0]]})
    client.call("POST", TARGET, {"op": "containing", "point": point})


def run(client: Client) -> None:
    with client.session.running():
        for number in range(client.rounds):
            with client.filled_set(durable=number % 4 == 0) as v:
                for op in list(bodies.WATCHES) * 2:
                    open_watches(client, v, op)
                    for write in client.random.sample(list(bodies.WRITES), 2):
                        client.change(v, "POST", write, bodies.WRITES[write](v))
                follow_out_of_range(client, v)
