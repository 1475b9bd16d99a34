"""Measures aabbd beside its peers. An error or a wrong answer fails; a missed target does not."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import FrameType
from typing import TypeVar

from ..support.processes import Failure
from . import large, latency, comparison, throughput
from .processes import CLIENT_CORE, SERVER_CORE
from .replay import Client
from .context import Context
from .world import World

ROWS = [*throughput.ROWS, "latency", *large.ROWS]
STOP_SIGNALS = (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM)

Number = TypeVar("Number", int, float)


def between(kind: Callable[[str], Number], least: Number, most: Number) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return kind(text)

    return number


def row_names(text: str) -> list[str]:
    names = list(dict.fromkeys(text.split(",")))
    for name in names:
        if name not in ROWS:
            raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(ROWS)}')
    return names


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.load", description=__doc__)
    add = parser.add_argument
    add("aabbd", type=Path)
    add("client", type=Path)
    add(
        "--rows",
        type=row_names,
        default=ROWS,
        help=f"some of {', '.join(ROWS)}, joined by commas (all)",
    )
    add(
        "--seconds",
        type=between(float, 0.01, 60.0),
        default=2.0,
        help="for each contender in each round (2)",
    )
    add("--rounds", type=between(int, 1, 99), default=5, help="(5)")
    add("--boxes", type=between(int, 2000, 2_000_000), default=100_000, help="(100000)")
    add(
        "--large",
        type=between(int, 10_000, 10_000_000),
        default=1_000_000,
        help="boxes in the large set (1000000)",
    )
    add(
        "--rate",
        type=between(int, 100, 200_000),
        default=20_000,
        help="requests a second for latency (20000)",
    )
    add(
        "--deadline",
        type=between(int, 1, 86_400),
        default=1800,
        help="seconds before the run gives up (1800)",
    )
    return parser.parse_args()


def on_stop_signal(number: int, _frame: FrameType | None) -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # a second one would cut the cleanup short
    raise Failure("the deadline has passed" if number == signal.SIGALRM else "stopped")


def measure(context: Context, rows: list[str]) -> None:
    print(
        f"{context.world.count:,} boxes; servers on core {SERVER_CORE}, "
        f"clients on core {CLIENT_CORE}; rounds: {context.rounds}, of {context.seconds:g} s",
        flush=True,
    )
    comparisons = [
        pair for name in rows if name in throughput.ROWS for pair in throughput.ROWS[name](context)
    ]
    if comparisons:
        comparison.run(context, comparisons)
    if "latency" in rows:
        latency.run(context)
    if set(rows) & set(large.ROWS):
        large.run(context, rows)


def main() -> None:
    options = read_options()
    for each in STOP_SIGNALS:
        signal.signal(each, on_stop_signal)
    signal.alarm(options.deadline)
    os.sched_setaffinity(0, {CLIENT_CORE})
    binary = options.aabbd.resolve()
    with ExitStack() as cleanup:
        # Beside the binary: the system's temporary folder may be in memory, where a sync is free.
        scratch = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="load-", dir=binary.parent))
        )
        client = Client(options.client.resolve(), scratch)
        measure(
            Context(
                binary,
                client,
                scratch,
                cleanup,
                World(options.boxes),
                World(options.large),
                options.seconds,
                options.rounds,
                options.rate,
            ),
            options.rows,
        )


try:
    main()
except (Failure, OSError, subprocess.TimeoutExpired) as error:
    sys.exit(f"load: {error}")
