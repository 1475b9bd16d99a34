"""Servers as child processes, which end with the block that started them, or with this process."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

TIMEOUT_SECONDS = 120

# Nothing else is passed on, so that no AABBD_ or PG variable points a child at real data.
ENVIRONMENT = {"PATH": os.environ.get("PATH", os.defpath) + ":/usr/sbin", "LC_ALL": "C"}

Command = Sequence[object]


class Failure(Exception):
    """Ends the run with a message."""


def ending_with_parent(command: Command, stop: signal.Signals = signal.SIGKILL) -> list[str]:
    """The command, changed so that it is sent `stop` if this process dies."""
    return ["setpriv", f"--pdeathsig={stop.name}", *map(str, command)]


def await_true(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(0.01)


class Server:
    def __init__(self, name: str, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.name = name
        self.process = process
        self.log = log

    def ended(self) -> Failure:
        end_of_log = self.log.read_text(errors="replace")[-4000:]
        return Failure(f"{self.name} ended with status {self.process.returncode}:\n{end_of_log}")

    def require_alive(self) -> None:
        if self.process.poll() is not None:
            raise self.ended()

    def await_condition(self, condition: Callable[[], bool], what: str) -> None:
        def holds() -> bool:
            self.require_alive()
            return condition()

        await_true(holds, f"{self.name} {what}")

    def await_log(self, text: str) -> None:
        self.await_condition(lambda: text in self.log.read_text(), f'to log "{text}"')


@contextmanager
def serving(
    name: str,
    command: Command,
    folder: Path,
    stop: signal.Signals = signal.SIGTERM,
    variables: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Runs the command in `folder`, which gets its log. Fails if it ends before the block does."""
    log = folder / f"{name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            ending_with_parent(command, stop),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**ENVIRONMENT, **(variables or {})},
            cwd=folder,
            start_new_session=True,
        )
    try:
        server = Server(name, process, log)
        yield server
        server.require_alive()
    finally:
        process.send_signal(stop)
        try:
            process.wait(timeout=15)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
