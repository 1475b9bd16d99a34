"""Measures aabbd from Python and Node.js, beside the libraries that their users would import.

An error or a differing answer fails; a missed target does not.
"""

import argparse
import os
import sys
from contextlib import ExitStack
from http.client import HTTPException
from pathlib import Path

from ..load.command_line import add_deadline, add_rows, between, fail_when_stopped
from ..load.processes import CLIENT_CORE, SERVER_CORE
from ..support.processes import Failure
from . import turns
from .context import Context
from .rows import ROWS
from .scene import Scene


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.callers", description=__doc__)
    add = parser.add_argument
    add("aabbd", type=Path)
    add_rows(parser, list(ROWS))
    add("--peers", type=Path, help="the folder that they are installed in; else aabbd runs alone")
    add("--rounds", type=between(int, 1, 9999), default=15, help="(15)")
    add("--boxes", type=between(int, 2000, 2_000_000), default=100_000, help="(100000)")
    add("--tcp", action="store_true", help="in place of the Unix socket")
    add_deadline(parser, 900)
    return parser.parse_args()


def main() -> None:
    options = read_options()
    fail_when_stopped(options.deadline)
    os.sched_setaffinity(0, {CLIENT_CORE})
    print(
        f"{options.boxes:,} boxes; aabbd on core {SERVER_CORE}, over "
        f"{'TCP' if options.tcp else 'a Unix socket'}; callers and peers on core {CLIENT_CORE}; "
        f"rounds: {options.rounds}",
        flush=True,
    )
    for name in options.rows:
        with ExitStack() as cleanup:
            scene = Scene(options.boxes)
            context = Context(options.aabbd.resolve(), options.peers, options.tcp, scene, cleanup)
            turns.run(ROWS[name](context), options.rounds)


try:
    main()
except (Failure, OSError, HTTPException) as error:
    sys.exit(f"callers: {error}")
