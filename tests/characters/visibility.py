"""The row of `visible`: each player asks which of the others nearby it can see."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from packed import Json

from ..ratios.boxes import centers
from ..ratios.context import Array, Context, require
from ..ratios.turns import Comparison
from .level import LEVEL, PLAYER, SOLID, Level

SET = "lookouts"
PLAYERS = 64
RANGE_IN_HEIGHTS = 30
TARGET = 0.5


def nine_points(boxes: Array) -> Array:
    middles = centers(boxes)[:, None]
    corners = boxes[:, list(product((0, 3), (1, 4), (2, 5)))]
    points = np.concatenate([middles, corners + (middles - corners) / 8], axis=1)
    return np.array(points.reshape(-1, 3))


def narrowed(points: Array) -> Array:
    """In 32 bits if those hold them exactly, which halves what the segments must send."""
    singles = points.astype(np.float32)
    return singles if np.array_equal(singles, points) else points


def on_grid(level: Level, numbers: Array) -> Array:
    """Coarse enough that the nine points of such a box usually fit in 32 bits."""
    grid = 2 ** np.floor(np.log2(level.height / 64))
    return np.array(np.round(numbers / grid) * grid)


def pairs(reply: Json) -> Array:
    """The player who asked and the one who was found, for each hit."""
    askers = np.repeat(np.arange(PLAYERS), reply["counts"])
    return np.column_stack([askers, reply["columns"]["id_number"].astype(int)])


def visible(context: Context, level: Level) -> Iterator[Comparison]:
    ids, players = np.arange(PLAYERS), on_grid(level, level.players(PLAYERS))
    context.create(SET)
    context.call(SET, "put", {"each": {"id": ids, "box": players}, "layers": PLAYER})
    eyes = on_grid(level, level.eyes(players))
    spheres = np.column_stack([eyes, np.full(PLAYERS, RANGE_IN_HEIGHTS * level.height)])
    each = {"sphere": spheres, "self_id": ids}
    nearby: Json = {"each": each, "mask": PLAYER, "fields": ["id_number"]}
    in_sight = {**nearby, "visible": {"mask": SOLID, "also": [LEVEL]}}

    candidates = pairs(context.call(SET, "intersecting", nearby))
    starts, ends = eyes[candidates[:, 0]].repeat(9, axis=0), nine_points(players[candidates[:, 1]])
    segments: Json = {"each": {"from": narrowed(starts), "to": narrowed(ends)}, "touching": False}
    any_hit, first_hit = segments | {"result": "any"}, segments | {"fields": ["t"]}

    seen = pairs(context.call(SET, "intersecting", in_sight))
    require(0 < len(seen) < len(candidates), "the players see all of each other, or none")
    for body in (any_hit, first_hit):
        hidden = context.call(LEVEL, "segment", body)["counts"].reshape(-1, 9).all(axis=1)
        require(np.array_equal(seen, candidates[~hidden]), "visible differs from nine segments")
    yield Comparison(
        f"{PLAYERS} players look at {len(candidates):,} candidates, and see {len(seen):,}",
        context.reader("visible", SET, "intersecting", in_sight),
        [
            context.reader("nine segments each, for any hit", LEVEL, "segment", any_hit),
            context.reader("nine segments each, for the first", LEVEL, "segment", first_hit),
        ],
        TARGET,
    )
    context.drop(SET)
