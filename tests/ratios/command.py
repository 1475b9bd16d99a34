"""The options of such a benchmark, the daemon that it starts, and how it ends."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPException
from pathlib import Path

import packed

from ..load import replay
from ..load.command_line import add_deadline, add_large, add_rows, between, fail_when_stopped
from ..load.processes import CLIENT_CORE, SERVER_CORE
from ..load.servers import aabbd
from ..support.processes import Failure
from .context import Context


def new_parser(name: str, about: str, rows: list[str], requests: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python3 -m tests.{name}", description=about)
    add = parser.add_argument
    add("aabbd", type=Path)
    add("client", type=Path)
    add_rows(parser, rows)
    add("--rounds", type=between(int, 1, 999), default=15, help="(15)")
    add(
        "--requests",
        type=between(int, 10, 2000),
        default=requests,
        help=f"in each turn ({requests})",
    )
    add_large(parser)
    add_deadline(parser, 900)
    return parser


@contextmanager
def new_context(options: argparse.Namespace) -> Iterator[Context]:
    """Each has a daemon of its own."""
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aabbd-")))
        daemon = cleanup.enter_context(aabbd.start(options.aabbd.resolve(), scratch))
        caller = packed.Client(f"http://127.0.0.1:{daemon.port}")
        cleanup.enter_context(closing(caller.connection))
        client = replay.Client(options.client.resolve(), scratch)
        yield Context(daemon, caller, client, cleanup, options.requests, options.large)


def run(parser: argparse.ArgumentParser, measure: Callable[[argparse.Namespace], None]) -> None:
    options = parser.parse_args()
    print(
        f"Servers on core {SERVER_CORE}, the client on core {CLIENT_CORE}; "
        f"rounds: {options.rounds}",
        flush=True,
    )
    try:
        fail_when_stopped(options.deadline)
        os.sched_setaffinity(0, {CLIENT_CORE})
        measure(options)
    except (Failure, OSError, HTTPException, subprocess.TimeoutExpired) as error:
        sys.exit(f"{parser.prog}: {error}")
