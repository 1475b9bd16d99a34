"""The rows of `nearest` from a box, still and moving, each against the box's center."""

from collections.abc import Iterator

import numpy as np

from packed import Json

from ..ratios.boxes import boxes_around, centers, moved
from ..ratios.context import Array, Context, require
from ..ratios.turns import Comparison
from .worlds import ROWS, World, new_random

SET = "obstacles"
SIZE = np.ones(3)
MOVES = (3, 50)  # lengths, in sizes of the box
BOX_TARGET = 1.5
MOVE_TARGET = 4
ROWS_BY_BRUTE_FORCE = 8
MOMENTS = 9  # of a move, at which it is checked
TOLERANCE = 1e-9


def distances(boxes: Array, others: Array) -> Array:
    gaps = np.maximum(others[..., :3] - boxes[..., 3:], boxes[..., :3] - others[..., 3:])
    return np.array(np.linalg.norm(gaps.clip(0), axis=-1))


def asking(**columns: Array) -> Json:
    moment = ["t"] if "by" in columns else []
    return {"each": columns, "fields": ["id_number", "distance", *moment]}


def free_boxes(context: Context, world: World, random: np.random.Generator) -> Array:
    """A box that starts in contact would have its answer before it moved."""
    boxes = boxes_around(world.points(random, 16 * ROWS), SIZE)
    meets = context.call(SET, "intersecting", {"each": {"box": boxes}, "result": "any"})["counts"]
    require((meets == 0).sum() >= ROWS, f"{world.name} has too little free space")
    return np.array(boxes[meets == 0][:ROWS])


def check_hits(world: World, hits: Json, boxes: Array) -> None:
    """Each is as far from its box as it says, and for some rows no other box is nearer."""
    named = distances(boxes, world.boxes[hits["id_number"].astype(int)])
    require(np.allclose(hits["distance"], named, 0, TOLERANCE), "nearest gave a wrong distance")
    for box, distance in zip(boxes[:ROWS_BY_BRUTE_FORCE], named):
        require(distance < distances(box, world.boxes).min() + TOLERANCE, "a box was nearer")


def check_move(context: Context, hits: Json, boxes: Array, by: Array) -> None:
    for t in np.linspace(0, 1, MOMENTS):
        still = context.call(SET, "nearest", asking(box=moved(boxes, t * by)))["columns"]
        require((hits["distance"] < still["distance"] + TOLERANCE).all(), "a move came nearer")


def nearest(context: Context, world: World) -> Iterator[Comparison]:
    random = new_random()
    context.load(SET, world.bulk)
    boxes = free_boxes(context, world, random)
    points = centers(boxes)
    from_point, from_box = asking(point=points), asking(box=boxes)
    check_hits(world, context.call(SET, "nearest", from_point)["columns"], np.tile(points, 2))
    check_hits(world, context.call(SET, "nearest", from_box)["columns"], boxes)
    baselines = [context.reader("point", SET, "nearest", from_point)]
    yield Comparison(
        f"{ROWS:,} rows of nearest, from a box in free space",
        context.reader("box", SET, "nearest", from_box),
        baselines,
        BOX_TARGET,
    )
    headings = random.normal(size=(ROWS, 3))
    for length in MOVES:
        by = headings * length / np.linalg.norm(headings, axis=1, keepdims=True)
        moving = asking(box=boxes, by=by)
        hits = context.call(SET, "nearest", moving)["columns"]
        check_hits(world, hits, moved(boxes, hits["t"][:, None] * by))
        check_move(context, hits, boxes, by)
        yield Comparison(
            f"The same, moving {length} times its size; {np.mean(hits['distance'] == 0):.0%} hit",
            context.reader("box and by", SET, "nearest", moving),
            baselines,
            MOVE_TARGET,
        )
    context.drop(SET)
