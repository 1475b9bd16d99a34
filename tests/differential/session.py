"""The two daemons under comparison, which a scenario talks to as if they were one."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..support import daemon
from ..support.processes import Failure
from .clock import Clock
from .findings import Findings, print_request
from .reach import Reach
from .wire import Connection, Reply, Request

# No reply may depend on how long anything takes.
FLAGS = "--data store --threads 2 --heartbeat 60m --request-timeout 60m --idle-timeout 60m".split()

# A later release may accept more, but not from a client that lacks the right.
ALWAYS_COMPARED = (200, 401, 403)


class Side:
    """One daemon, which keeps its store from one start to the next."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self._binary = binary
        self._folder = folder
        self._idle: list[Connection] = []
        folder.mkdir()

    @contextmanager
    def running(self, flags: Sequence[str], variables: dict[str, str]) -> Iterator[None]:
        with daemon.running([self._binary, *FLAGS, *flags], self._folder, variables) as started:
            self._daemon = started
            try:
                yield
            finally:
                while self._idle:
                    self._idle.pop().close()

    def send(self, request: Request) -> Connection:
        connection = self._idle.pop() if self._idle else Connection(self._daemon.port)
        connection.send(request)
        return connection

    def receive(self, connection: Connection, request: Request) -> Reply:
        """Takes the connection back, unless the events of a watch are still to come on it."""
        reply = connection.receive(request)
        if reply.header("Connection") == "close" and not reply.is_event_stream:
            connection.close()
        elif not reply.is_event_stream:
            self._idle.append(connection)
        return reply

    def log(self) -> str:
        return f"{self._binary}:\n{self._daemon.server.log.read_text(errors='replace')[-4000:]}"


class Stream(NamedTuple):
    connection: Connection
    head: Reply

    def read_to_end(self) -> Reply:
        with closing(self.connection):
            return self.connection.read_body(self.head)


def without_effect(request: Request) -> Request:
    """The request with a condition that no set meets, so that it is decoded but changes nothing."""
    if request.method in ("GET", "HEAD") or not request.path.startswith("/v1/sets/"):
        return request
    return replace(request, target=f"{request.path}?if_revision=0")


class Session:
    def __init__(self, other: Side, ours: Side, clock: Clock, findings: Findings) -> None:
        self.clock = clock
        self.reach = Reach()
        self._other = other
        self._ours = ours
        self._findings = findings
        self._watches: list[tuple[Request, Stream, Stream]] = []

    @contextmanager
    def running(self, *flags: str, **variables: str) -> Iterator[None]:
        """Starts both daemons. Stopping them ends their watches, whose events are then compared."""
        self.clock.advance()
        with ExitStack() as daemons:
            for side in (self._other, self._ours):
                daemons.enter_context(side.running(flags, self.clock.variables | variables))
            yield
        self.compare_watches()

    def send(self, request: Request) -> Reply:
        """Returns the other binary's reply, so that the requests do not depend on ours."""
        with self._explaining_failure(request):
            return self._finish(request, self._other.send(request), None)

    @contextmanager
    def waiting(self, request: Request) -> Iterator[None]:
        """Sends a read that the daemons cannot answer until the block has run."""
        connections = self._other.send(request), self._ours.send(request)
        yield
        with self._explaining_failure(request):
            self._finish(request, *connections)

    def compare_watches(self) -> None:
        """Call once all open watches have ended, as they do when their set is dropped."""
        for request, other, ours in self._watches:
            with self._explaining_failure(request):
                self._findings.compare(request, other.read_to_end(), ours.read_to_end())
        self._watches.clear()

    def _finish(self, request: Request, to_other: Connection, to_ours: Connection | None) -> Reply:
        other = self._other.receive(to_other, request)
        may_differ = self._findings.later_release and other.status not in ALWAYS_COMPARED
        to_ours = to_ours or self._ours.send(without_effect(request) if may_differ else request)
        ours = self._ours.receive(to_ours, request)
        self.reach.note(request, other)
        if other.is_event_stream and ours.is_event_stream:
            self._watches.append((request, Stream(to_other, other), Stream(to_ours, ours)))
        elif not may_differ:
            self._findings.compare(request, other, ours)
        return other

    @contextmanager
    def _explaining_failure(self, request: Request) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            print_request(request)
            raise Failure(f"{error}\n{self._other.log()}{self._ours.log()}") from error
