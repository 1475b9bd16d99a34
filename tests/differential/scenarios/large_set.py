"""A set so large that a batch answers its segments together, and edits look their ids up ahead."""

from .. import bodies
from ..client import Client
from ..document import Json, Word
from ..values import Values

SIDE = 26  # its cube is over 16,384


def lattice(v: Values) -> bytes:
    cells = range(-SIDE // 2, SIDE // 2)
    corners = [(x, y, z) for x in cells for y in cells for z in cells]
    return "".join(
        f'{{"id":{number},"min":[{x},{y},{z}],"max":[{x + 0.5},{y + 0.25},{z + 0.5}],'
        f'"layers":{v.pick(1, 2, 3)}}}\n'
        for number, (x, y, z) in enumerate(corners)
    ).encode()


def segment_step(v: Values) -> Json:
    """Mostly of the kind that can be answered together, and at times one that ends such a run."""
    plain = {"op": Word("segment"), "from": v.point(), "to": v.point()}
    if v.chance(0.7):
        return plain
    return v.pick(
        *[plain | bodies.filters(v) | v.optional(skip_inside=v.flag, touching=v.flag)] * 4,
        plain | {"at": v.kept_revision(), "fields": bodies.fields(v, "t_exit", "distance")},
        plain | {"expect": v.word("none", "some"), "optional": True},
        plain | {"from": {"id": "missing"}, "optional": True},
        plain | {"at": v.state.oldest_revision - 1, "optional": True},
        plain | {"from": [0.25, -20, 0.25], "to": [0.25, 20, 0.25], "expect": "some"},
        bodies.batch_step(v, "segment") | {"optional": True},
    )


def segment_batch(client: Client, v: Values) -> None:
    steps = [segment_step(v) for _ in range(v.pick(2, 63, 64, 65, 150))]
    odd_step = v.pick(
        segment_step(v),
        {"op": Word("move"), "moves": [bodies.one_move(v) for _ in range(v.pick(1, 16, 70))]},
        {"op": Word("put"), "items": [v.item(str(number)) for number in range(40)]},
        {"op": Word("segment"), "from": [50, 0, 0], "to": [51, 0, 0], "expect": "some"},
        client.mutator.damage("segment", segment_step(v), v.state),
    )
    steps.insert(client.random.randrange(len(steps)), odd_step)
    client.call("POST", "/v1/sets/large/batch", {"ops": steps})
    v.state.advance_to(client.require("PUT", "/v1/sets/large", {})["revision"])


def run(client: Client) -> None:
    with client.session.running():
        v = client.create("large")
        client.send("PUT", "/v1/sets/large/boxes", lattice(v))
        client.refresh(v.state)
        v.state.oldest_revision = v.state.revision
        v.state.ids = client.random.sample(v.state.ids, 50)
        for _ in range(3 * client.rounds):
            segment_batch(client, v)
        for op in ("within", "intersecting"):
            client.call("POST", f"/v1/sets/large/{op}", {"planes": []})
        client.call("POST", "/v1/sets/large/pairs", {"max_distance": 1})
        client.call("POST", "/v1/sets/large/coalesce", {})
        client.refresh(v.state)
        client.send("DELETE", "/v1/sets/large")
