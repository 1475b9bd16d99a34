"""Measures aabbd beside its peers. An error or a wrong answer fails; a missed target does not."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from ..support.processes import Failure
from . import large, latency, comparison, throughput
from .command_line import add_deadline, add_large, add_rows, between, fail_when_stopped
from .processes import CLIENT_CORE, SERVER_CORE
from .replay import Client
from .context import Context
from .world import World

ROWS = [*throughput.ROWS, "latency", *large.ROWS]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.load", description=__doc__)
    add = parser.add_argument
    add("aabbd", type=Path)
    add("client", type=Path)
    add_rows(parser, ROWS)
    add(
        "--seconds",
        type=between(float, 0.01, 60.0),
        default=2.0,
        help="for each contender in each round (2)",
    )
    add("--rounds", type=between(int, 1, 99), default=5, help="(5)")
    add("--boxes", type=between(int, 2000, 2_000_000), default=100_000, help="(100000)")
    add_large(parser)
    add(
        "--rate",
        type=between(int, 100, 200_000),
        default=20_000,
        help="requests a second for latency (20000)",
    )
    add_deadline(parser, 1800)
    return parser.parse_args()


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
    fail_when_stopped(options.deadline)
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
