"""A client for packed bodies, to copy. NumPy arrays travel as their bytes, in both directions."""

import json
import socket
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

import numpy as np

PACKED = "application/vnd.aabbd.packed"
DTYPES = {"f32": "<f4", "f64": "<f8", "i32": "<i4", "u32": "<u4", "i64": "<i8"}
TYPES = {dtype: name for name, dtype in DTYPES.items()}
WIDTHS = {"point": 3, "normal": 3, "box": 6, "boxes": 6}
TIMEOUT_SECONDS = 30

Json = dict[str, Any]


def pack(body: Json) -> bytes:
    """Any column of an `each` may be an array, with a row of it for each row of the op."""
    data: list[Any] = []
    size = 0

    def describe(array: object) -> Json:
        nonlocal size
        if not isinstance(array, np.ndarray) or array.dtype.str not in TYPES:
            raise TypeError(f"{array!r} is neither JSON nor an array of {', '.join(DTYPES)}")
        column = {"type": TYPES[array.dtype.str], "offset": size, "count": array.size}
        padding = bytes(-array.nbytes % 8)
        data.extend([array.ravel(), padding])
        size += array.nbytes + len(padding)
        return column

    text = json.dumps(body, default=describe).encode()
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *data])


def unpack(body: bytes) -> Json:
    """The arrays of the reply are read-only views of `body`."""
    start = 8 + int.from_bytes(body[:8], "little")
    reply: Json = json.loads(body[8:start])
    for result in reply.get("results", [reply]):
        for members in (result, result.get("columns", {})):
            for name, column in members.items():
                if isinstance(column, dict) and "offset" in column:
                    dtype, offset = DTYPES[column["type"]], start + column["offset"]
                    array = np.frombuffer(body, dtype, column["count"], offset)
                    members[name] = array.reshape(-1, WIDTHS[name]) if name in WIDTHS else array
    return reply


class UnixConnection(HTTPConnection):
    def __init__(self, path: str) -> None:
        super().__init__("localhost")
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(TIMEOUT_SECONDS)
        self.sock.connect(self.path)


def connect(url: str) -> HTTPConnection:
    parts = urlsplit(url)
    if parts.scheme == "unix":
        return UnixConnection(url.removeprefix("unix:"))
    if parts.scheme == "http":
        return HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)
    if parts.scheme == "https":
        return HTTPSConnection(parts.netloc, timeout=TIMEOUT_SECONDS)
    raise HTTPException("the URL must start with http://, https:// or unix:")


class Client:
    """Keeps one connection open, to a URL such as http://127.0.0.1:7411 or unix:aabbd.sock."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.connection = connect(url)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, set_name: str, op: str, body: Json) -> Json:
        """Runs an op, or a "batch" of them."""
        headers = {"Content-Type": PACKED, "Accept": PACKED}
        return unpack(self.request("POST", f"/v1/sets/{set_name}/{op}", pack(body), headers))

    def request(
        self, method: str, path: str, body: bytes, headers: dict[str, str] | None = None
    ) -> bytes:
        """For any route. An error has the daemon's problem document as its message."""
        self.connection.request(method, path, body, self.headers | (headers or {}))
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status != 200:
            raise HTTPException(content.decode(errors="replace").strip())
        return content
