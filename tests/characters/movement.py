"""The rows of `slide` and `fit`."""

from collections.abc import Iterator

import numpy as np

from packed import Json

from ..ratios.boxes import moved
from ..ratios.context import Array, Context, require
from ..ratios.turns import Comparison
from .level import LEVEL, SKIN, UP, Level, is_at_wall, is_grounded

ROWS = 1024
SLIDE_TARGET = 1.5
FIT_TARGET = 20
COMPASS = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]])


def first_rows(chosen: Array, what: str) -> Array:
    require(chosen.sum() >= ROWS, f"the level has too few {what}")
    return np.flatnonzero(chosen)[:ROWS]


def flat_walks(context: Context, level: Level) -> Json:
    """A slide's body, whose rows are each one tick's walk that meets nothing but the floor."""
    players = level.players(8 * ROWS)
    by = level.headings(len(players)) * level.stride - UP * level.fall
    reply = context.call(LEVEL, "slide", {"each": {"box": players, "by": by}})
    goes_on = context.call(LEVEL, "slide", {"each": {"box": reply["boxes"], "by": by}})
    rows = first_rows(is_grounded(reply) & is_grounded(goes_on) & ~is_at_wall(reply), "flat places")
    return {"each": {"box": players[rows], "by": by[rows]}, "fields": ["normal"]}


def slide(context: Context, level: Level) -> Iterator[Comparison]:
    walks = flat_walks(context, level)
    ends = moved(walks["each"]["box"], walks["each"]["by"] * (1 - UP))
    walking, stepping = walks | level.walking, walks | level.stepping
    for body in (walking, stepping):
        reply = context.call(LEVEL, "slide", body)
        require(is_grounded(reply).all(), "a walker left flat ground")
        require(np.abs(reply["boxes"] - ends).max() <= SKIN, "a walker did not go the whole way")
    yield Comparison(
        f"{ROWS:,} slides on flat ground",
        context.reader("step, tread and snap", LEVEL, "slide", walking),
        [context.reader("step alone", LEVEL, "slide", stepping)],
        SLIDE_TARGET,
    )


def stuck_players(context: Context, level: Level) -> tuple[Array, Array]:
    """Players who ran up to a wall and were then put into it, and how deep each was put."""
    players = level.players(16 * ROWS)
    ways = level.random.choice(COMPASS, len(players))
    run = {"each": {"box": players, "by": ways * 10 * level.height}, **level.stepping}
    reply = context.call(LEVEL, "slide", run)
    rows = first_rows(is_at_wall(reply), "walls")
    depths = level.random.uniform(0.1, 1, ROWS) * level.size[0]
    return moved(reply["boxes"][rows], ways[rows] * depths[:, None]), depths


def fit(context: Context, level: Level) -> Iterator[Comparison]:
    players, depths = stuck_players(context, level)
    require(level.is_stuck(context, players).all(), "a player in a wall is not stuck")
    body = {"each": {"box": players}, "max_distance": 2 * level.height}
    reply = context.call(LEVEL, "fit", body)
    require(reply["counts"].all(), "fit found no place for a player")
    ends, distances = reply["columns"]["box"], reply["columns"]["distance"]
    require(not level.is_stuck(context, ends).any(), "fit left a player stuck")
    shifts = np.linalg.norm((ends - players)[:, :3], axis=1)
    require(np.abs(shifts - distances).max() <= SKIN, "a fit's distance is not that of its shift")
    require((distances <= depths + 2 * SKIN).all(), "fit went further than the way back")
    yield Comparison(
        f"{ROWS:,} players, each up to its width deep in a wall",
        context.reader("fit", LEVEL, "fit", body),
        [context.reader("slide, on flat ground", LEVEL, "slide", flat_walks(context, level))],
        FIT_TARGET,
    )
