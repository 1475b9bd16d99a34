"""Child processes that are pinned to a core: servers to one, and clients to another."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from contextlib import AbstractContextManager
from pathlib import Path

from ..support import processes
from ..support.processes import ENVIRONMENT, TIMEOUT_SECONDS, Command, Failure, Server

CLIENT_CORE = min(os.sched_getaffinity(0))
SERVER_CORE = max(os.sched_getaffinity(0))


def pinned(command: Command, core: int) -> Command:
    return ["taskset", "-c", core, *command]


def without_root(command: Command) -> Command:
    """Changing the user would cancel the signal for a parent's death, so that is kept."""
    if os.getuid() != 0:
        return command
    nobody = pwd.getpwnam("nobody")
    user = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    return ["setpriv", *user, "--pdeathsig=keep", *command]


def give_to_nobody(folder: Path) -> None:
    if os.getuid() == 0:
        shutil.chown(folder, "nobody")


def as_client(command: Command) -> list[str]:
    return processes.ending_with_parent(pinned(command, CLIENT_CORE))


def run(command: Command, given: bytes = b"", seconds: float = 0, as_nobody: bool = False) -> bytes:
    """Runs a client that should take about `seconds`, and returns its output."""
    done = subprocess.run(
        as_client(without_root(command) if as_nobody else command),
        input=given,
        capture_output=True,
        env=ENVIRONMENT,
        cwd="/",
        timeout=2 * seconds + TIMEOUT_SECONDS,
    )
    if done.returncode != 0:
        raise Failure(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def serving(
    command: Command, folder: Path, stop: signal.Signals = signal.SIGTERM, as_nobody: bool = False
) -> AbstractContextManager[Server]:
    whole = pinned(without_root(command) if as_nobody else command, SERVER_CORE)
    return processes.serving(Path(str(command[0])).name, whole, folder, stop)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_idle(server: Server) -> None:
    """Lets it finish what it does in the background, which would slow the next contender."""

    def used_ticks() -> list[str]:
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
        return fields[11:13]

    def is_idle() -> bool:
        before = used_ticks()
        time.sleep(0.05)
        return used_ticks() == before

    server.await_condition(is_idle, "to be idle")


def processor_seconds(pid: int) -> float:
    # Python lacks clock_getcpuclockid, which gives this number on Linux.
    return time.clock_gettime(~pid << 3 | 2)


def memory_bytes(server: Server, field: str) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])
