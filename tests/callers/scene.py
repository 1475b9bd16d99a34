"""Seeded boxes and questions, in a world like that of the load test.

Every number is exact in 32 bits, so peers that compute in floats have the same input as the rest.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..load.world import TICK_MOVES, TICK_SEGMENTS, World

Array = NDArray[Any]
Arrays = dict[str, Array]

GRID = 2.0**-12  # in metres: sums of multiples of this are exact too, up to 4 km
OVERLAP_HALF_SIDE = 3.75  # for about ten hits


def on_grid(numbers: Array) -> Array:
    return np.array(np.round(numbers / GRID) * GRID, np.float32)


class Scene:
    """A box's id is its row."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.side = World(count).side
        self.random = np.random.default_rng(1)
        self.centers = self.points(count)
        self.halves = on_grid(self.random.uniform(0.25, 1, (count, 3)))

    def boxes(self) -> Array:
        return np.hstack([self.centers - self.halves, self.centers + self.halves])

    def points(self, count: int) -> Array:
        return on_grid(self.random.uniform(0, self.side, (count, 3)))

    def rays(self, origins: Array) -> Array:
        """An origin and a direction in each row. The direction is long enough to leave the world,
        so that a segment along it meets what an endless ray does."""
        ways = self.random.normal(size=origins.shape)
        ways *= 2 * self.side / np.linalg.norm(ways, axis=1, keepdims=True)
        return np.hstack([origins, on_grid(ways)])

    def areas(self, count: int) -> Array:
        centers = self.points(count)
        return np.hstack([centers - OVERLAP_HALF_SIDE, centers + OVERLAP_HALF_SIDE])

    def ticks(self, count: int) -> Arrays:
        """Each moves other boxes by up to 10 cm an axis, from where the scene has them, and then
        casts segments between random points."""
        choose = self.random.choice
        ids = np.array([choose(self.count, TICK_MOVES, False) for _ in range(count)], np.uint32)
        centers = self.centers[ids] + on_grid(self.random.uniform(-0.1, 0.1, (*ids.shape, 3)))
        starts, ends = self.points(2 * count * TICK_SEGMENTS).reshape(2, count, -1, 3)
        return {"id": ids, "center": centers, "from": starts, "by": ends - starts}
