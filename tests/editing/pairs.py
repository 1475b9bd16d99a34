"""The row of `pairs` with `other_set`, against asking the other set about each mover."""

from collections.abc import Iterator

import numpy as np

from packed import Json

from ..ratios.boxes import boxes_around
from ..ratios.context import Context, require
from ..ratios.turns import Comparison
from .worlds import Scattered, new_random

SET = "movers"
OTHER_SET = "still"
MOVERS = 1000
SIZE = np.full(3, 3)  # which meets about one box
TARGET = 1.5


def pairs(context: Context, world: Scattered) -> Iterator[Comparison]:
    ids, movers = np.arange(MOVERS), boxes_around(world.points(new_random(), MOVERS), SIZE)
    context.load(OTHER_SET, world.bulk)
    context.create(SET)
    context.call(SET, "put", {"each": {"id": ids, "box": movers}})
    across: Json = {"other_set": OTHER_SET, "limit": 100_000}
    rows: Json = {"each": {"box": movers}, "fields": ["id"]}

    found = [(pair["a"], pair["b"]) for pair in context.call(SET, "pairs", across)["pairs"]]
    reply = context.call(OTHER_SET, "intersecting", rows)
    expected = sorted(zip(map(str, ids.repeat(reply["counts"])), reply["columns"]["id"]))
    require(found and found == expected, "pairs differs from the rows of intersecting")
    yield Comparison(
        f"{MOVERS:,} movers make {len(found):,} pairs with another set",
        context.reader("pairs", SET, "pairs", across),
        [
            context.reader("rows, for id", OTHER_SET, "intersecting", rows),
            context.reader(
                "rows, for id_number", OTHER_SET, "intersecting", rows | {"fields": ["id_number"]}
            ),
        ],
        TARGET,
    )
    context.drop(SET)
    context.drop(OTHER_SET)
