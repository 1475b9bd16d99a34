"""Starts a daemon for a test or a benchmark that is written in Python."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .processes import Command, Server, serving

LISTENING = re.compile(r"listening on http://127\.0\.0\.1:(\d+)\D")


class Daemon(NamedTuple):
    server: Server
    port: int


@contextmanager
def running(
    command: Command, folder: Path, variables: Mapping[str, str] | None = None
) -> Iterator[Daemon]:
    """Runs the command in `folder`, on a free port of loopback. Fails unless it stops cleanly."""
    listening = [*command, "--listen", "127.0.0.1:0"]
    with serving("aabbd", listening, folder, variables=variables) as server:
        server.await_condition(lambda: bool(LISTENING.search(server.log.read_text())), "to listen")
        yield Daemon(server, int(LISTENING.findall(server.log.read_text())[0]))
    if server.process.returncode != 0:
        raise server.ended()
