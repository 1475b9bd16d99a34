"""The worlds that the rows work in. A box's id is its index."""

from functools import cached_property

import numpy as np

from ..load.world import SPACING, Box, bulk_body
from ..ratios.boxes import boxes_around
from ..ratios.context import Array, require

ROWS = 1024  # of a query
HILL_HEIGHT = 16  # on average


def bulk_of(boxes: Array) -> bytes:
    return bulk_body((Box(box[:3], box[3:]) for box in boxes.tolist()), str)


def cubes(corners: Array, side: float = 1) -> Array:
    return np.concatenate([corners, corners + side], axis=-1, dtype=float)


def hills(count: int) -> Array:
    """About that many voxels of rolling ground, with caves in it."""
    side = round((count / HILL_HEIGHT) ** 0.5)
    x, y, z = np.indices((side, 2 * HILL_HEIGHT, side))
    ground = HILL_HEIGHT + 7 * np.sin(x / 13) * np.cos(z / 17) + 2 * np.sin(x / 3 + z / 5)
    in_cave = np.sin(x / 5) * np.sin(y / 3) * np.sin(z / 7) > 0.6
    return cubes(np.argwhere((y < ground) & ~in_cave))


def new_random() -> np.random.Generator:
    """Each row has its own, so that it does the same work whichever others run."""
    return np.random.default_rng(1)


class World:
    def __init__(self, name: str, boxes: Array) -> None:
        self.name, self.boxes = name, boxes
        self.low, self.high = boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)

    @cached_property
    def bulk(self) -> bytes:
        return bulk_of(self.boxes)

    def points(self, random: np.random.Generator, count: int = ROWS) -> Array:
        return np.array(random.uniform(self.low, self.high, (count, 3)))


class Scattered(World):
    """Boxes of 0.5 to 2 a side, spread through a cube as densely at any count."""

    def __init__(self, count: int) -> None:
        random = np.random.default_rng(count)
        middles = random.uniform(0, SPACING * count ** (1 / 3), (count, 3))
        boxes = boxes_around(middles, random.uniform(0.5, 2, (count, 3)))
        super().__init__("scattered", boxes.round(3))


class Voxels(World):
    """Each box has a cell of the unit grid to itself, though it need not fill it."""

    def __init__(self, name: str, boxes: Array, chunk: int, digs: int) -> None:
        require(len(boxes) >= 2 * digs, f"{name} has fewer than two voxels for each of --digs")
        super().__init__(name, boxes)
        self.chunk, self.digs = chunk, digs
        self.cells = cubes(np.floor(boxes[:, :3]))
        fit = (boxes[:, 3:] <= self.cells[:, 3:]).all() and (boxes[:, 3:] > boxes[:, :3]).all()
        apart = len(np.unique(self.cells[:, :3], axis=0)) == len(boxes)
        require(fit and apart, f"{name} is not made of voxels, one to a cell of size 1")

    @property
    def grid(self) -> list[int]:
        return [self.chunk] * 3
