"""The rows about a large set: its memory, its load time, and how long its upkeep delays a query.

Each measurement has a new daemon. Its background threads share the one core with its loop.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from statistics import median
from typing import NamedTuple

from . import report
from .processes import await_idle, memory_bytes
from .replay import Script, Waits
from .servers import aabbd
from .context import Context
from .world import box_id, compact

PROBES_A_SECOND = 1000
MOVES_A_REQUEST = 1000

WAIT_TARGET_PERCENT = 4
BYTES_A_BOX_TARGET = 256
TIME_TARGET = 1.5  # a box in the large load, against one in the small


class Load(NamedTuple):
    seconds: float
    resident_bytes: float
    peak_bytes: float


class Stall(NamedTuple):
    longest_query: float
    longest_write: float


def measure_load(context: Context, bulk: bytes) -> Load:
    with aabbd.start(context.binary, context.scratch) as daemon:
        seconds = daemon.load("large", bulk, durable=True)
        await_idle(daemon.server)
        return Load(
            seconds, memory_bytes(daemon.server, "VmRSS"), memory_bytes(daemon.server, "VmHWM")
        )


def probing(context: Context, daemon: aabbd.Aabbd) -> AbstractContextManager[Waits]:
    """Small queries to the very set that is being worked on."""
    requests = (
        aabbd.request("large", "segment", compact(body))
        for body in context.large_world.segments(PROBES_A_SECOND)
    )
    await_idle(daemon.server)
    return context.client.pacing(
        Script("http", daemon.port, context.client.save(requests)), PROBES_A_SECOND, 1
    )


def move_requests(moves: Iterable[object]) -> Iterator[bytes]:
    pending = []
    for move in moves:
        pending.append(move)
        if len(pending) == MOVES_A_REQUEST:
            yield compact({"moves": pending})
            pending = []
    yield compact({"moves": pending})


def write_all(daemon: aabbd.Aabbd, bodies: Sequence[bytes]) -> float:
    """Returns the seconds that the slowest took."""

    def write(body: bytes) -> float:
        began = time.monotonic()
        daemon.call("POST", "large/move", body)
        return time.monotonic() - began

    return max(map(write, bodies))


def during_load(context: Context) -> Callable[[], Stall]:
    def measure() -> Stall:
        with aabbd.start(context.binary, context.scratch) as daemon:
            daemon.load("large", context.bulk, durable=True)
            with probing(context, daemon) as waits:
                seconds = daemon.load("large", context.large_bulk, durable=True)
                time.sleep(seconds / 4)  # for freeing what the load replaced
            return Stall(waits.longest, seconds)

    return measure


def during_compaction(context: Context) -> Callable[[], Stall]:
    """Moving three boxes in four makes the log too long. Moves by nothing spare the index."""
    count = context.large_world.count * 3 // 4
    bodies = list(move_requests({"id": box_id(index), "by": [0, 0, 0]} for index in range(count)))

    def measure() -> Stall:
        with aabbd.start(context.binary, context.scratch, log_level="debug") as daemon:
            daemon.load("large", context.large_bulk, durable=True)
            with probing(context, daemon) as waits:
                longest_write = write_all(daemon, bodies)
                daemon.server.await_log("compacted set large")
            return Stall(waits.longest, longest_write)

    return measure


def during_rebuild(context: Context) -> Callable[[], Stall]:
    """The root is rebuilt before every box has gone elsewhere: see core/index/upkeep.h."""
    places = context.large_world.points("teleports", context.large_world.count)
    bodies = list(
        move_requests({"id": box_id(index), "center": at} for index, at in enumerate(places))
    )

    def measure() -> Stall:
        with aabbd.start(context.binary, context.scratch, log_level="debug") as daemon:
            daemon.load("large", context.large_bulk, durable=False)
            with probing(context, daemon) as waits:
                longest_write = write_all(daemon, bodies)
                daemon.server.await_log("rebuilt part of the index of set large")
            return Stall(waits.longest, longest_write)

    return measure


STALLS = {
    "load-wait": during_load,
    "compaction-wait": during_compaction,
    "rebuild-wait": during_rebuild,
}
ROWS = ["size", *STALLS]


def report_size(context: Context, small: Load, large: Load) -> None:
    few, many = context.world.count, context.large_world.count
    report.table(
        f"A durable load of {many:,} boxes",
        ["", "measured", "target", ""],
        [
            [
                "resident bytes a box",
                *report.at_most(large.resident_bytes / many, BYTES_A_BOX_TARGET),
            ],
            ["the same at the load's peak", f"{large.peak_bytes / many:.1f}", "", ""],
            [
                f"time against {few:,} boxes ({large.seconds:.3f} s, {small.seconds:.3f} s)",
                *report.at_most(large.seconds / small.seconds, TIME_TARGET * many / few),
            ],
        ],
    )


def report_stalls(stalls: dict[str, list[Stall]], load_seconds: float) -> None:
    """The target says never, so the worst round is what counts."""
    rows = []
    for name, taken in stalls.items():
        waits, writes = zip(*taken)
        rows.append(
            [
                name,
                *(
                    f"{seconds * 1000:,.1f}"
                    for seconds in (median(writes), median(waits), max(waits))
                ),
                *report.at_most(100 * max(waits) / load_seconds, WAIT_TARGET_PERCENT, "%"),
            ]
        )
    report.table(
        f"The longest waits in milliseconds, against an undisturbed load of {load_seconds:.3f} s",
        ["", "a write", "a query", "worst round", "of a load", "target", ""],
        rows,
    )


def run(context: Context, rows: Sequence[str]) -> None:
    measures = {name: prepare(context) for name, prepare in STALLS.items() if name in rows}
    stalls: dict[str, list[Stall]] = {name: [] for name in measures}
    small_loads, large_loads = [], []
    for _ in range(context.rounds):
        small_loads.append(measure_load(context, context.bulk))
        large_loads.append(measure_load(context, context.large_bulk))
        for name, measure in measures.items():
            stalls[name].append(measure())
    small, large = (Load(*report.medians(loads)) for loads in (small_loads, large_loads))
    if "size" in rows:
        report_size(context, small, large)
    if stalls:
        report_stalls(stalls, large.seconds)
