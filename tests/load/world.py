"""Seeded boxes and questions, the same for every server.

Numbers have three decimals. PostGIS indexes floats, which at this scale still keep them apart.
"""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

Vector = tuple[float, ...]

SPACING = 4.0  # metres: the world grows with its boxes, so a query finds as many at any size
TICK_MOVES = 1000
TICK_SEGMENTS = 1000
DISTINCT_TICKS = 100


class Box(NamedTuple):
    low: Vector
    high: Vector


class Tick(NamedTuple):
    ids: list[int]  # of the boxes that move
    nudges: list[Vector]
    starts: list[Vector]  # of the segments
    ends: list[Vector]


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def box_id(index: int) -> str:
    return f"box/{index}"


def rounded(numbers: Iterable[float]) -> Vector:
    return tuple(round(number, 3) for number in numbers)


def box_around(center: Vector, half: Vector) -> Box:
    return Box(
        rounded(c - h for c, h in zip(center, half)), rounded(c + h for c, h in zip(center, half))
    )


def center_of(box: Box) -> Vector:
    return rounded((low + high) / 2 for low, high in zip(box.low, box.high))


def bulk_body(boxes: Iterable[Box], id_of: Callable[[int], str] = box_id) -> bytes:
    line = '{{"id":"{}","min":[{},{},{}],"max":[{},{},{}]}}\n'
    return "".join(
        line.format(id_of(i), *box.low, *box.high) for i, box in enumerate(boxes)
    ).encode()


class World:
    """Boxes of half a metre to two metres a side, spread evenly through a cube."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.side: float = SPACING * count ** (1 / 3)

    def points(self, seed: str, count: int) -> Iterator[Vector]:
        draw = random.Random(seed).random
        for _ in range(count):
            yield rounded((draw() * self.side, draw() * self.side, draw() * self.side))

    def boxes(self) -> Iterator[Box]:
        draw = random.Random("sizes").uniform
        for center in self.points("centers", self.count):
            yield box_around(center, (draw(0.25, 1), draw(0.25, 1), draw(0.25, 1)))

    def segments(self, count: int) -> Iterator[dict[str, object]]:
        for start, end in zip(self.points("from", count), self.points("to", count)):
            yield {"from": start, "to": end}

    def ticks(self) -> Iterator[Tick]:
        """Each moves other boxes by up to 10 cm an axis. The later half undoes the earlier."""
        source = random.Random("moves")
        moves = [
            (
                source.sample(range(self.count), TICK_MOVES),
                [rounded(source.uniform(-0.1, 0.1) for _ in range(3)) for _ in range(TICK_MOVES)],
            )
            for _ in range(DISTINCT_TICKS // 2)
        ]
        points = [self.points(seed, DISTINCT_TICKS * TICK_SEGMENTS) for seed in ("from", "to")]
        for sign in (1, -1):
            for ids, nudges in moves:
                starts, ends = (list(islice(each, TICK_SEGMENTS)) for each in points)
                signed = [tuple(sign * part for part in by) for by in nudges]
                yield Tick(ids, signed, starts, ends)
