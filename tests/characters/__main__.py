"""Measures the operations that move characters and judge shots, each against a simpler one.

An error or a wrong answer fails; a missed target does not.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from http.client import HTTPException
from pathlib import Path

import packed

from ..load import replay
from ..load.command_line import add_rows, between, fail_when_stopped
from ..load.processes import CLIENT_CORE, SERVER_CORE
from ..load.servers import aabbd
from ..support.processes import Failure
from . import interpolation, match, movement, turns, visibility
from .context import Context
from .level import Level

ROWS = {
    "slide": movement.slide,
    "at-time": interpolation.at_time,
    "visible": visibility.visible,
    "fit": movement.fit,
    "match": match.tick,
}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.characters", description=__doc__)
    add = parser.add_argument
    add("aabbd", type=Path)
    add("client", type=Path)
    add("levels", type=Path, nargs="+", help="bulk files, plain or gzip, with Y up")
    add_rows(parser, list(ROWS))
    add("--height", type=between(float, 0.1, 1e6), default=1.75, help="of a player (1.75)")
    add("--rounds", type=between(int, 1, 999), default=15, help="(15)")
    add("--requests", type=between(int, 10, 2000), default=200, help="in each turn (200)")
    add(
        "--large",
        type=between(int, 10_000, 10_000_000),
        default=1_000_000,
        help="still boxes in the large set (1000000)",
    )
    add(
        "--deadline",
        type=between(int, 1, 86_400),
        default=900,
        help="seconds before the run gives up (900)",
    )
    return parser.parse_args()


def measure(options: argparse.Namespace, path: Path, cleanup: ExitStack) -> None:
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aabbd-")))
    daemon = cleanup.enter_context(aabbd.start(options.aabbd.resolve(), scratch))
    caller = packed.Client(f"http://127.0.0.1:{daemon.port}")
    cleanup.enter_context(closing(caller.connection))
    client = replay.Client(options.client.resolve(), scratch)
    context = Context(daemon, caller, client, cleanup, options.requests, options.large)
    level = Level(context, path, options.height)
    print(
        f"{path.name}: {len(level.boxes):,} boxes; servers on core {SERVER_CORE}, "
        f"the client on core {CLIENT_CORE}; rounds: {options.rounds}",
        flush=True,
    )
    for name in options.rows:
        level.reseed()
        for comparison in ROWS[name](context, level):
            turns.run(comparison, options.rounds)


def main() -> None:
    options = read_options()
    fail_when_stopped(options.deadline)
    os.sched_setaffinity(0, {CLIENT_CORE})
    for path in options.levels:
        with ExitStack() as cleanup:
            measure(options, path, cleanup)


try:
    main()
except (Failure, OSError, HTTPException, subprocess.TimeoutExpired) as error:
    sys.exit(f"characters: {error}")
