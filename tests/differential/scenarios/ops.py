"""The calculator, and every op alone, with rows and in batches."""

from functools import partial

from .. import bodies
from ..client import Client
from ..document import Json, Word
from ..values import SetState, Values


def calculator(client: Client) -> None:
    v = Values(client.random, SetState("main"))
    with client.session.running():
        for name in list(bodies.FORMULAS) * client.rounds:
            for body in client.valid_and_damaged(v, name, partial(bodies.formula, v, name), 4):
                client.call("POST", f"/v1/box/{name}", body)
            # A small box seldom meets a segment, or holds another.
            for box in v.several(v.large_box, 4, 4):
                client.call("POST", f"/v1/box/{name}", bodies.formula(v, name) | {"box": box})
        for corner in (*map(Word, bodies.CORNERS), *range(8)):
            client.call("POST", "/v1/box/corner", {"box": v.box((1, 2)), "corner": corner})


def alone(client: Client) -> None:
    with client.session.running():
        for number in range(client.rounds):
            with client.filled_set(durable=number % 4 == 0) as v:
                for op in client.random.sample(list(bodies.OPS) * 4, 4 * len(bodies.OPS)):
                    for body in client.valid_and_damaged(v, op, partial(bodies.OPS[op], v), 5):
                        client.change(v, "POST", op, body)


def rows(client: Client) -> None:
    with client.session.running():
        for _ in range(client.rounds):
            with client.filled_set() as v:
                for op in bodies.ROWS:
                    make = partial(bodies.with_rows, v, op)
                    for body in client.valid_and_damaged(v, op, make, 2):
                        client.change(v, "POST", op, body)


def any_steps(v: Values, ops: list[str], most: int) -> Json:
    return v.several(lambda: bodies.batch_step(v, v.pick(*ops)), 0, most)


def harmless_steps(v: Values) -> Json:
    """They cannot fail, and take nothing away from the steps after them."""
    return v.several(lambda: {"op": Word("put"), "items": [v.item("new")]}, 0, 2)


def one_op_in_batches(client: Client, v: Values, op: str) -> None:
    for step in client.valid_and_damaged(v, op, partial(bodies.batch_step, v, op), 5):
        client.change(v, "POST", "batch", bodies.batch(v, [*harmless_steps(v), step]))


def mixed_batches(client: Client, v: Values, ops: list[str]) -> None:
    client.change(v, "POST", "batch", bodies.batch(v, any_steps(v, ops, 4) or None))
    excused = [step | {"optional": True} for step in any_steps(v, ops, 12)]
    client.change(v, "POST", "batch", bodies.batch(v, excused))
    outline = bodies.batch(v, [{"op": Word("hull"), "optional": v.flag(), "expect": Word("some")}])
    client.change(v, "POST", "batch", client.mutator.damage("batch", outline, v.state))


def in_batches(client: Client) -> None:
    with client.session.running():
        known_ops = client.known_ops(bodies.OPS)
        for number in range(client.rounds):
            with client.filled_set(durable=number % 4 == 0) as v:
                for op in list(bodies.OPS) * 2:
                    one_op_in_batches(client, v, op)
                    mixed_batches(client, v, known_ops)


def tiles(v: Values) -> Json:
    """A floor with ledges, where random boxes would seldom join or be stepped onto."""
    return [
        {"id": f"{x},{z}", "min": [x, -1, z], "max": [x + 1, v.pick(0, 0, 0, 0.25, 2), z + 1]}
        | v.pick({}, {}, {}, {"layers": 2}, {"data": "ice"})
        for x in range(-3, 3)
        for z in range(-3, 3)
    ]


def walks(client: Client) -> None:
    walker = {"id": "walker", "min": [0.2, 2, 0.2], "max": [0.8, 3, 0.8], "layers": 4}
    with client.session.running(), client.filled_set() as v:
        for _ in range(client.rounds):
            client.change(v, "PUT", "boxes", [*tiles(v), walker])
            for _ in range(6):
                move = {"id": "walker", "by": [v.pick(-1, 0, 1), -3, v.pick(-1, 0.5)]}
                step = v.optional(also=lambda: []) | {"step": [0, v.pick(0.1, 0.5), 0]}
                client.change(v, "POST", "sweep", move | {"limit": 5})
                client.change(v, "POST", "slide", move | step | {"apply": True})
            client.change(v, "POST", "coalesce", bodies.coalesce(v))


def tick(v: Values, time_ms: float) -> Json:
    """A walker near a lift, with a head that follows it and a shot at where that was drawn."""
    walk: Json = {"id": "walker", "by": [v.pick(-1, 0, 1), -1, v.pick(-1, 0.5)], "mask": 1}
    walk |= {"step": [0, 0.5, 0], "tread": v.pick(0.5, 2), "snap": [0, -0.5, 0], "apply": True}
    head = {"id": "head", "center": {"id": "walker", "offset": [0, 1, 0]}, "ttl_ms": 50}
    past: Json = {"at_time_ms": time_ms - v.pick(0, 5, 20, 1000, -1), "optional": True}
    past |= v.optional(max_jump=v.distance)
    steps = [
        {"op": Word("push"), "id": "0,0", "by": [0, v.pick(-0.25, 0.25), 0], "pushes": 4},
        {"op": Word("slide")} | walk,
        {"op": Word("move"), "moves": [head], "optional": True},
        {"op": Word("segment"), "from": [9, 2, 0], "to": {"id": "walker"}} | past,
        {"op": Word("nearest"), "point": v.vector(), "limit": 3, "visible": {"mask": 1}} | past,
        {"op": Word("nearest"), "id": "walker", "by": v.vector(), "limit": 3} | past,
    ]
    return {"time_ms": time_ms, "ops": steps}


def matches(client: Client) -> None:
    walker = {"id": "walker", "min": [0.2, 0, 0.2], "max": [0.8, 1, 0.8], "layers": 4}
    head = {"id": "head", "center": [0, 9, 0], "size": [0.5, 0.5, 0.5], "layers": 8}
    v = Values(client.random, SetState("match", ids=["walker"]))
    with client.session.running():
        if client.call("PUT", "/v1/sets/match", {"history": 8, "clock": "manual"}).status != 200:
            return  # the other binary has no such clock
        for number in range(client.rounds):
            client.call("PUT", "/v1/sets/match/boxes", [*tiles(v), walker, head])
            for step in range(6):
                client.call("POST", "/v1/sets/match/batch", tick(v, 100.5 * number + 16 * step))
        client.send("DELETE", "/v1/sets/match")
