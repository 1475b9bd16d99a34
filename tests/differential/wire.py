"""HTTP on a plain socket, which keeps the order and the spelling of a reply's head."""

import socket
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..support.processes import TIMEOUT_SECONDS


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    version: str = "HTTP/1.1"
    chunk_bytes: int = 0  # 0 sends the body whole

    def encode(self) -> bytes:
        headers = {"Host": "localhost", **self.headers}
        body = self.body
        if self.chunk_bytes:
            headers["Transfer-Encoding"] = "chunked"
            starts = range(0, len(body), self.chunk_bytes)
            chunks = [*(body[at : at + self.chunk_bytes] for at in starts), b""]
            body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
        elif body:
            headers["Content-Length"] = str(len(body))
        lines = [f"{self.method} {self.target} {self.version}", *map(": ".join, headers.items())]
        return "\r\n".join([*lines, "", ""]).encode() + body

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


@dataclass(frozen=True)
class Reply:
    head: tuple[str, ...]  # the status line, and then each header's
    body: bytes = b""

    @property
    def status(self) -> int:
        return int(self.head[0].split()[1])

    @property
    def is_event_stream(self) -> bool:
        return (self.header("Content-Type") or "").startswith("text/event-stream")

    def header(self, name: str) -> str | None:
        start = f"{name}: "
        return next((line[len(start) :] for line in self.head if line.startswith(start)), None)


class Connection:
    """Each method raises OSError if the daemon hangs up or stays silent."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self._socket.makefile("rb")

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def send(self, request: Request) -> None:
        self._socket.sendall(request.encode())

    def receive(self, request: Request) -> Reply:
        """Leaves the events of a watch for read_body."""
        reply = Reply(tuple(iter(self._read_line, "")))
        if request.method == "HEAD" or reply.is_event_stream:
            return reply
        return self.read_body(reply)

    def read_body(self, reply: Reply) -> Reply:
        if reply.header("Transfer-Encoding") == "chunked":
            return Reply(reply.head, b"".join(iter(self._read_chunk, b"")))
        return Reply(reply.head, self._input.read(int(reply.header("Content-Length") or -1)))

    def _read_line(self) -> str:
        line = self._input.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError(f"a reply broke off at {line!r}")
        return line[:-2].decode("latin-1")

    def _read_chunk(self) -> bytes:
        chunk = self._input.read(int(self._read_line(), 16))
        self._read_line()
        return chunk
