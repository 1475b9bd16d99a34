"""The rows of `carve`: what a dig costs, and what many digs leave of a coalesced world."""

from collections.abc import Iterator

import numpy as np

from packed import Json

from ..load import report
from ..ratios.boxes import boxes_around, centers, exported_boxes
from ..ratios.context import Array, Context, have_same_hits, require
from ..ratios.turns import Comparison, Contender, Sample
from .worlds import Voxels, bulk_of, cubes, new_random

SET = "voxels"
FRESH = "fresh"
EDITS_IN_BATCH = 100
CARVE_TARGET = 6
BOXES_TARGET = 2
RATE_TARGET = 0.8


def as_json(box: Array) -> Json:
    return {"min": box[:3].astype(int).tolist(), "max": box[3:].astype(int).tolist()}


def volume(boxes: Array) -> float:
    return float((boxes[:, 3:] - boxes[:, :3]).prod(axis=1).sum())


def load_coalesced(context: Context, set_name: str, bulk: bytes, options: Json) -> int:
    """Returns how many boxes are left."""
    context.load(set_name, bulk)
    return int(context.call(set_name, "coalesce", options)["after"])


def boxes_at(context: Context, set_name: str, voxels: Array) -> Array:
    """How many boxes hold the center of each voxel."""
    parts = np.array_split(centers(voxels), len(voxels) // 100_000 + 1)
    bodies = ({"each": {"point": part}, "result": "count"} for part in parts)
    return np.concatenate([context.call(set_name, "containing", each)["counts"] for each in bodies])


def editor(context: Context, bulk: bytes, ops: list[Json], voxels: Array, after: int) -> Contender:
    """Each turn starts from `bulk`, and must leave that many boxes at each of the voxels."""
    name = ops[0]["op"]
    starts = range(0, len(ops), EDITS_IN_BATCH)
    script = context.script(SET, (("batch", {"ops": ops[i : i + EDITS_IN_BATCH]}) for i in starts))

    def take_turn() -> Sample:
        context.load(SET, bulk)
        sample, _ = context.measure(script)
        require((boxes_at(context, SET, voxels) == after).all(), f"a {name} left the wrong boxes")
        return sample

    return Contender(name, take_turn)


def carve(context: Context, world: Voxels) -> Iterator[Comparison]:
    count = EDITS_IN_BATCH * context.requests
    require(count <= len(world.boxes), f"{world.name} has too few voxels for that many --requests")
    chosen = new_random().choice(len(world.boxes), count, replace=False)
    voxels, cells = world.boxes[chosen], list(map(as_json, world.cells[chosen]))
    carves = [{"op": "carve", "box": cell} for cell in cells]
    puts = [{"op": "put", "items": [{"id": f"p{i}", **cell}]} for i, cell in zip(chosen, cells)]
    ways: dict[str, Json] = {"whole": {}, f"in chunks of {world.chunk}": {"grid": world.grid}}
    for how, options in ways.items():
        box_count = load_coalesced(context, SET, world.bulk, options)
        bulk = context.export(SET)
        yield Comparison(
            f"Batches of {EDITS_IN_BATCH} one-voxel edits, in {box_count:,} boxes coalesced {how}",
            editor(context, bulk, carves, voxels, after=0),
            [editor(context, bulk, puts, voxels, after=2)],
            CARVE_TARGET,
        )
    context.drop(SET)


def dig_and_coalesce(context: Context, world: Voxels, cell: Array) -> None:
    chunk = cubes(cell[:3] // world.chunk * world.chunk, world.chunk)
    listing = {"op": "within", "each": {"box": chunk}, "fields": ["id"], "limit": world.chunk**3}
    ops = [{"op": "carve", "box": as_json(cell)}, listing]
    carved, listed = context.call(SET, "batch", {"ops": ops})["results"]
    require(carved["count"] == 1 and not listed["truncated"], "a dig did not cut one box")
    context.call(SET, "coalesce", {"ids": listed["columns"]["id"], "grid": world.grid})


def count_boxes(context: Context, set_name: str, world: Voxels, is_left: Array) -> int:
    """Checks that they fill the voxels that are left, and no more."""
    boxes = exported_boxes(context, set_name)
    is_right = np.array_equal(boxes_at(context, set_name, world.boxes), is_left)
    excess = volume(boxes) - volume(world.boxes[is_left])
    require(is_right and abs(excess) < 1e-3, f"the wrong space is solid in the set {set_name}")
    return len(boxes)


def queries(world: Voxels) -> dict[str, Json]:
    """Those that are cheap in the open air are asked at voxels."""
    random = new_random()
    starts, ends = world.points(random), world.points(random)
    middles = centers(random.choice(world.boxes, len(starts)))
    return {
        "segment": {"from": starts, "to": ends},
        "nearest": {"point": starts},
        "intersecting": {"box": boxes_around(middles, np.full(3, 3))},
        "containing": {"point": middles},
    }


def against_fresh_load(context: Context, op: str, columns: Json) -> Comparison:
    named = {"each": columns, "fields": ["id"]}
    dug, fresh = (context.call(name, op, named) for name in (SET, FRESH))
    require(dug["counts"].any(), f"{op} found nothing")
    require(have_same_hits(dug, fresh), f"{op} differs between the dug world and its load")
    body = {"each": columns, "fields": ["id_number"]}
    return Comparison(
        f"The rate of {len(dug['counts']):,} rows of {op}",
        context.reader("the dug world", SET, op, body),
        [context.reader("a fresh load of it", FRESH, op, body)],
        RATE_TARGET,
        by_rate=True,
    )


def dig(context: Context, world: Voxels) -> Iterator[Comparison]:
    is_left = np.ones(len(world.boxes), bool)
    load_coalesced(context, SET, world.bulk, {"grid": world.grid})
    for index in new_random().choice(len(world.boxes), world.digs, replace=False):
        dig_and_coalesce(context, world, world.cells[index])
        is_left[index] = False
    load_coalesced(context, FRESH, bulk_of(world.boxes[is_left]), {"grid": world.grid})
    dug, fresh = (count_boxes(context, name, world, is_left) for name in (SET, FRESH))
    report.table(
        f"After {world.digs:,} digs, each with a coalesce of its chunk of {world.chunk}",
        ["", "boxes", "ratio", "target", ""],
        [
            ["the dug world", f"{dug:,}", *report.at_most(dug / fresh, BOXES_TARGET)],
            ["its voxels, coalesced afresh", f"{fresh:,}", "", "", ""],
        ],
    )
    context.load(FRESH, context.export(SET))
    for op, columns in queries(world).items():
        yield against_fresh_load(context, op, columns)
    context.drop(SET)
    context.drop(FRESH)
