"""The row of `where`: half of the boxes are chosen by their data, or the same half by a layer."""

from collections.abc import Iterator

import numpy as np

from packed import Json

from ..load.world import compact
from ..ratios.boxes import boxes_around
from ..ratios.context import Array, Context, have_same_hits, require
from ..ratios.turns import Comparison
from .worlds import ROWS, Scattered, new_random

SET = "claims"
DATA_BYTES = 200
LAYERS = {"ann": 1, "bob": 2}
REGION_SIDE = 15  # which meets about 60 boxes
TARGET = 3


def data_of(index: int, owner: str) -> Json:
    """The owner is the sixth of eleven members, near the middle of the text but at no one place."""
    data = {
        "name": f"crate-{index}",
        "kind": ("wall", "door", "window")[index % 3],
        "health": index * 37 % 1000,
        "tags": ["red", "heavy"],
        "made_by": "bob",
        "owner": owner,
        "hinge": {"x": index % 7 / 4, "y": 2},
        "made": 1_798_200_000_000 + index,
        "level": index % 12,
        "open": index % 2 == 0,
        "note": "",
    }
    return data | {"note": "n" * (DATA_BYTES - len(compact(data)))}


def bulk_of(boxes: Array, owners: list[str]) -> bytes:
    def item(index: int, box: list[float], owner: str) -> bytes:
        shape = {"id": index, "min": box[:3], "max": box[3:]}
        return compact(shape | {"layers": LAYERS[owner], "data": data_of(index, owner)})

    return b"\n".join(map(item, range(len(boxes)), boxes.tolist(), owners))


def where(context: Context, large: Scattered) -> Iterator[Comparison]:
    random, world = new_random(), Scattered(len(large.boxes) // 10)
    owners = random.choice(list(LAYERS), len(world.boxes)).tolist()
    context.load(SET, bulk_of(world.boxes, owners))
    regions: Json = {"each": {"box": boxes_around(world.points(random), np.full(3, REGION_SIDE))}}
    candidates = context.call(SET, "intersecting", regions | {"result": "count"})["counts"].sum()
    forms: dict[str, Json] = {"list": {"fields": ["id_number"]}, "count": {"result": "count"}}
    for verb, form in forms.items():
        by_data = regions | form | {"where": {"owner": "ann"}}
        by_layer = regions | form | {"mask": LAYERS["ann"]}
        ours, theirs = (context.call(SET, "intersecting", body) for body in (by_data, by_layer))
        require(have_same_hits(ours, theirs), "where and mask chose other boxes")
        share = ours["counts"].sum() / candidates
        require(0.4 < share < 0.6, "where did not choose about half of the candidates")
        yield Comparison(
            f"{ROWS:,} rows {verb} {share:.0%} of {candidates:,} candidates, "
            f"in {len(world.boxes):,} boxes with {DATA_BYTES} bytes of data",
            context.reader("where", SET, "intersecting", by_data),
            [context.reader("mask", SET, "intersecting", by_layer)],
            TARGET,
        )
    context.drop(SET)
