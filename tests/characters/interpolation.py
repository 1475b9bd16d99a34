"""The rows of `at_time_ms`: shots at movers, in one set with copies of the level."""

from collections.abc import Iterator
from statistics import mean

import numpy as np

from packed import Json

from ..ratios.boxes import centers, moved
from ..ratios.context import Array, Context, require
from ..ratios.turns import Comparison, Contender, Sample
from .level import LEVEL, PLAYER, TICK_MS, Level, bulk_of

SET = "movers"
MOVERS = 1000
SMALL = 10_000
TICKS = 9  # that shots reach back over, which is 150 ms
ROWS = 1024
ROWS_AFTER_TICK = 64
TARGET = 2
FIELDS = ["id_number", "t"]


def copy_offsets(level: Level, count: int) -> Array:
    """Lays copies of the level side by side in a square."""
    extent = level.boxes[:, 3:].max(axis=0) - level.boxes[:, :3].min(axis=0)
    rows, columns = np.divmod(np.arange(count), int(np.ceil(np.sqrt(count))))
    return np.array(np.column_stack([columns, np.zeros(count), rows]) * extent)


class Movers:
    """The set SET. Each mover paces to and fro, and has a sniper who can see where it starts."""

    def __init__(self, context: Context, level: Level, still_count: int) -> None:
        self.context, self.random = context, level.random
        whole_copies = still_count // len(level.boxes)
        offsets = copy_offsets(level, whole_copies + 1)
        still = moved(level.boxes, offsets[:, None]).reshape(-1, 6)[:still_count]
        context.load(SET, bulk_of(still), clock="manual", history=2 * TICKS)

        players, ways = level.players(MOVERS), level.headings(MOVERS) * 10 * level.height
        reply = context.call(LEVEL, "segment", {"each": {"from": centers(players), "by": ways}})
        ways[reply["counts"] > 0] *= 0.9 * reply["columns"]["t"][:, None]
        homes = self.random.choice(offsets[: max(whole_copies, 1)], MOVERS)
        self.starts = moved(players, homes)
        self.snipers = centers(self.starts) + ways
        self.strides = level.headings(MOVERS) * level.stride
        self.ids = np.arange(MOVERS)
        context.call(SET, "put", {"each": {"id": self.ids, "box": self.starts}, "layers": PLAYER})
        self.now = 0  # the last tick that was made
        self.revision = 0  # of that tick
        for _ in range(TICKS + 1):
            self.revision = context.call(SET, *self.next_tick())["revision"]

    def boxes_at(self, ticks: Array, ids: Array) -> Array:
        paces = np.abs(ticks % 8 - 4) - 2
        return moved(self.starts[ids], self.strides[ids] * paces[:, None])

    def next_tick(self) -> tuple[str, Json]:
        self.now += 1
        self.revision += 1
        boxes = self.boxes_at(np.full(MOVERS, self.now), self.ids)
        move = {"op": "move", "each": {"id": self.ids, "box": boxes}}
        return "batch", {"time_ms": self.now * TICK_MS, "ops": [move]}

    def shots(self, ticks: Array) -> Json:
        """The columns of shots at random movers, each through where it was at that tick."""
        ids = self.random.choice(self.ids, len(ticks))
        starts = self.snipers[ids]
        return {"from": starts, "by": 2 * (centers(self.boxes_at(ticks, ids)) - starts)}

    def at(self, shots: Json, ticks: Array) -> Json:
        return {"each": {**shots, "at": self.revision - (self.now - ticks)}, "fields": FIELDS}

    def at_time(self, shots: Json, ticks: Array) -> Json:
        return {"each": {**shots, "at_time_ms": ticks * TICK_MS}, "fields": FIELDS}

    def within(self, ticks: Array) -> Array:
        """A different moment between each tick and the next."""
        return np.array(ticks + self.random.uniform(0.01, 0.99, len(ticks)))


def check_shown_times(movers: Movers, shots: Json, ticks: Array) -> None:
    bodies = movers.at(shots, ticks), movers.at_time(shots, ticks)
    at, at_time = (movers.context.call(SET, "segment", body) for body in bodies)
    same = [np.array_equal(at["columns"][name], at_time["columns"][name], True) for name in FIELDS]
    require(np.array_equal(at["counts"], at_time["counts"]) and all(same), "at_time_ms is not at")


def check_between_ticks(movers: Movers, shots: Json, moments: Array) -> None:
    body = movers.at_time(shots, moments) | {"fields": ["id_number", "box"]}
    reply = movers.context.call(SET, "segment", body)
    is_mover = ~np.isnan(reply["columns"]["id_number"])
    require(is_mover.sum() > len(moments) / 2, "most shots missed the movers")
    ids, boxes = (reply["columns"][name][is_mover] for name in body["fields"])
    ticks, shares = np.divmod(moments[reply["counts"] > 0][is_mover], 1)
    before, after = (movers.boxes_at(each, ids.astype(int)) for each in (ticks, ticks + 1))
    errors = np.linalg.norm(boxes - (before + shares[:, None] * (after - before)), axis=1)
    strides = np.linalg.norm(after - before, axis=1)
    require((errors < 1e-6 * strides).all(), "a mover was not hit between its two places")


def steady(movers: Movers, among: str) -> Comparison:
    ticks = movers.now - movers.random.integers(1, TICKS + 1, ROWS)
    shots, moments = movers.shots(ticks), movers.within(ticks)
    check_shown_times(movers, shots, ticks)
    check_between_ticks(movers, shots, moments)
    return Comparison(
        f"{ROWS:,} shots at {among}",
        movers.context.reader("at_time_ms", SET, "segment", movers.at_time(shots, moments)),
        [movers.context.reader("at", SET, "segment", movers.at(shots, ticks))],
        TARGET,
    )


def after_tick(movers: Movers, interpolates: bool) -> Contender:
    """Ticks alternate with shots into the time since the tick before. Only the shots are timed."""

    def calls(count: int) -> Iterator[tuple[str, Json]]:
        for _ in range(count):
            ticks = np.full(ROWS_AFTER_TICK, movers.now)
            shots = movers.shots(ticks)
            yield movers.next_tick()
            if interpolates:
                yield "segment", movers.at_time(shots, movers.within(ticks))
            else:
                yield "segment", movers.at(shots, ticks)

    def take_turn() -> Sample:
        count = movers.context.requests // 10
        waits, _ = movers.context.send(movers.context.script(SET, calls(count)), 2 * count)
        return Sample(mean(waits[1::2]))

    return Contender("at_time_ms" if interpolates else "at", take_turn)


def at_time(context: Context, level: Level) -> Iterator[Comparison]:
    for still_count in (SMALL, context.large):
        movers = Movers(context, level, still_count)
        among = f"{MOVERS:,} movers among {still_count:,} still boxes"
        yield steady(movers, among)
        yield Comparison(
            f"The first {ROWS_AFTER_TICK} shots after a tick of {among}",
            after_tick(movers, True),
            [after_tick(movers, False)],
            None,
        )
        context.drop(SET)
