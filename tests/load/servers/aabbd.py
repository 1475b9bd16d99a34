"""The daemon, with one loop and the embedded store."""

import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...support import daemon
from ...support.processes import TIMEOUT_SECONDS, Failure, Server
from ..processes import SERVER_CORE, pinned
from ..world import compact


def request(set_name: str, op: str, body: bytes, headers: str = "") -> bytes:
    head = f"POST /v1/sets/{set_name}/{op} HTTP/1.1\r\nHost: localhost\r\n{headers}"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


class Aabbd:
    def __init__(self, server: Server, port: int) -> None:
        self.server = server
        self.port = port

    def call(self, method: str, path: str, body: bytes) -> bytes:
        with closing(
            http.client.HTTPConnection("127.0.0.1", self.port, TIMEOUT_SECONDS)
        ) as connection:
            connection.request(method, f"/v1/sets/{path}", body)
            reply = connection.getresponse()
            text = reply.read()
        if reply.status != 200:
            raise Failure(f"aabbd replied {text.decode()} to {method} {path}")
        return text

    def load(self, set_name: str, bulk: bytes, durable: bool) -> float:
        """Returns the seconds from the first byte of the boxes to the reply."""
        self.call("PUT", set_name, compact({"durable": durable}))
        began = time.monotonic()
        reply = self.call("PUT", f"{set_name}/boxes", bulk)
        seconds = time.monotonic() - began
        if json.loads(reply)["count"] != bulk.count(b"\n"):
            raise Failure(f"aabbd did not load every box: {reply.decode()}")
        return seconds


@contextmanager
def start(binary: Path, scratch: Path, log_level: str = "info") -> Iterator[Aabbd]:
    command = [binary, "--threads", 1, "--data", "store", "--log-level", log_level]
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with daemon.running(pinned(command, SERVER_CORE), Path(folder)) as started:
            yield Aabbd(started.server, started.port)
