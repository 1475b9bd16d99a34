"""Scripts of requests, and the C client in client/ that sends them."""

import re
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..support.processes import ENVIRONMENT, TIMEOUT_SECONDS, Command, Failure
from .processes import as_client, run

LENGTH = struct.Struct("=I")
WAIT_AND_LENGTH = struct.Struct("=dI")


@dataclass(frozen=True)
class Script:
    protocol: str
    port: int
    requests: Path
    preamble: Path | None = None


@dataclass
class Waits:
    """In seconds."""

    p50: float = 0
    p99: float = 0
    longest: float = 0


class Client:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def save(self, requests: Iterable[bytes]) -> Path:
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".script", delete=False) as file:
            file.writelines(LENGTH.pack(len(request)) + request for request in requests)
        return Path(file.name)

    def command(self, script: Script, **flags: object) -> Command:
        given: dict[str, object] = {"preamble": script.preamble, **flags}
        return [
            self.program,
            script.protocol,
            script.port,
            script.requests,
            *(f"--{name}={value}" for name, value in given.items() if value is not None),
        ]

    def timed_replies(self, script: Script, count: int) -> Iterator[tuple[float, bytes]]:
        """Sends requests one at a time. Yields the seconds that each took, and its reply."""
        output = run(self.command(script, once=count))
        end = 0
        while end < len(output):
            seconds, length = WAIT_AND_LENGTH.unpack_from(output, end)
            end += WAIT_AND_LENGTH.size + length
            yield seconds, output[end - length : end]

    def replies(self, script: Script, count: int) -> Iterator[bytes]:
        return (reply for _, reply in self.timed_replies(script, count))

    def hits(self, script: Script, count: int) -> list[set[bytes]]:
        """The ids in each of the first replies. All three protocols carry them as they are."""
        return [set(re.findall(rb"box/\d+", reply)) for reply in self.replies(script, count)]

    def rate(self, script: Script, seconds: float, connections: int, depth: int) -> float:
        command = self.command(
            script, ms=round(seconds * 1000), connections=connections, depth=depth
        )
        return float(run(command, seconds=seconds))

    @contextmanager
    def pacing(self, script: Script, rate: int, connections: int) -> Iterator[Waits]:
        """Sends at a fixed rate for as long as the block runs, and then fills in the waits."""
        command = self.command(script, ms=600_000, connections=connections, rate=rate)
        waits = Waits()
        with subprocess.Popen(
            as_client(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT,
            bufsize=0,
        ) as process:
            try:
                assert process.stdout
                process.stdout.readline()
                yield waits
                output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
            finally:
                process.kill()
        if process.returncode != 0:
            raise Failure("the client failed")
        waits.p50, waits.p99, waits.longest = map(float, output.split())
