"""Sends requests, and records them with their replies.

Write number n puts the box "n" at the point [n,0,0]. It also replaces a large box, so that the
set's log is soon compacted. A merge keeps its copy of the source under the prefix "copy/".
"""

import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from .cluster import Member
from .history import OK, REPEATED, History, Request, content_of

Json = dict[str, Any]

# Above the 5 s after which a daemon gives up.
TIMEOUT_SECONDS = 7.0
COPY = "copy/"
PADDING = {"id": "padding", "min": [0, 5, 0], "max": [0, 5, 0], "data": "x" * 1000}
RAISE_BY_ONE = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1]


def rows(low: int, high: int) -> Json:
    return {"box": {"min": [0, low, 0], "max": [1e9, high, 0]}}


def listing(low: int, high: int) -> Json:
    return {**rows(low, high), "limit": 100_000}


def content_in(items: Iterable[Json], prefix: str = "") -> int:
    names = (item["id"][len(prefix) :] for item in items if item["id"].startswith(prefix))
    return content_of(int(name) for name in names if name.isdigit())


def box_of(write: int | None) -> Json:
    return {"id": str(write), "min": [write, 0, 0], "max": [write, 0, 0]}


def expectation(write: int | None, outcome: str) -> Json:
    return {"op": "containing", "point": [write, 0, 0], "expect": outcome}


def batch_of(request: Request) -> Json:
    """Its first op refuses a second application, which would otherwise leave no trace. A keyed
    batch does not list the content, since its reply is kept."""
    ops = [expectation(request.write, "none")]
    if request.needs is not None:
        ops.append(expectation(request.needs, "some"))
    if request.forbids is not None:
        ops.append(expectation(request.forbids, "none"))
    if request.source:
        merge = {"from": [request.source], "add_prefix": COPY, "matrix": RAISE_BY_ONE}
        ops += [{"op": "delete", "id_prefix": COPY}, {"op": "merge_sets", **merge}]
    ops.append({"op": "put", "items": [box_of(request.write), PADDING]})
    if not request.is_keyed:
        ops.append({"op": "intersecting", **listing(0, 1)})
    return {"ops": ops}


def message_of(request: Request) -> tuple[str, str, object]:
    """The method, the path after the set's name, and the body."""
    condition = "" if request.if_revision is None else f"?if_revision={request.if_revision}"
    if request.kind == "final read":
        return "GET", "/boxes", None
    if request.kind == "configure":
        return "PUT", "", {"history": 16 + int(request.began * 1000) % 16}
    if request.kind == "bulk":
        return "POST", f"/boxes{condition}", [box_of(request.write), PADDING]
    if request.kind == "put":
        return "PUT", f"/boxes/{request.write}{condition}", box_of(request.write)
    if request.write is not None:
        return "POST", f"/batch{condition}", batch_of(request)
    also = [request.source] if request.source else None
    query = {**listing(0, 1), "also": also, "min_revision": request.min_revision}
    return "POST", "/intersecting", query


def note_problem(request: Request, problem: Json) -> None:
    request.outcome, request.detail = problem["code"], problem["detail"]
    if request.outcome == "reply_gone":
        request.revision = problem["revision"]
    elif request.outcome == "revision_conflict":
        request.revision = int(re.findall(r"at revision (\d+)", problem["detail"])[0])
    elif request.outcome == "expectation_failed" and problem["pointer"].startswith("/ops/0"):
        request.outcome = REPEATED


def note_success(request: Request, reply: Json) -> None:
    request.outcome, request.revision = OK, reply["revision"]
    hits = reply.get("results", [reply])[-1].get("hits")
    if hits is None:
        return
    own = [hit for hit in hits if hit.get("set", request.set_name) == request.set_name]
    request.content, request.copy = content_in(own), content_in(own, COPY)
    if request.kind == "merge":
        request.source_content = request.copy
    elif request.source:
        request.source_content = content_in(hit for hit in hits if hit["set"] == request.source)


class Recorder:
    """Safe on any thread."""

    def __init__(self, history: History, members: list[Member]) -> None:
        self.history = history
        self.members = members
        self.start = time.monotonic()

    def now(self) -> float:
        return time.monotonic() - self.start

    def connect(self, daemon: int, timeout_seconds: float | None) -> HTTPConnection:
        port = self.members[daemon].port
        if port is None:
            raise ConnectionRefusedError
        connection = HTTPConnection("127.0.0.1", port, timeout=timeout_seconds)
        connection.connect()
        return connection

    def put_unrecorded(self, daemon: int, path: str, body: object) -> bool:
        try:
            with closing(self.connect(daemon, TIMEOUT_SECONDS)) as connection:
                connection.request("PUT", f"/v1/sets/{path}", json.dumps(body).encode())
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False

    def send(self, request: Request, timeout_seconds: float = TIMEOUT_SECONDS) -> Request:
        """Fills in the request's reply. One that could not be sent is not recorded."""
        try:
            connection = self.connect(request.daemon, timeout_seconds)
        except OSError:
            return request
        request.began = self.now()
        method, path, body = message_of(request)
        key = {"Idempotency-Key": f"{request.set_name} {request.write}"} if request.is_keyed else {}
        try:
            encoded = None if body is None else json.dumps(body).encode()
            connection.request(method, f"/v1/sets/{request.set_name}{path}", encoded, key)
            response = connection.getresponse()
            text = response.read()
        except (OSError, HTTPException):
            text = b""
        request.ended = self.now()
        connection.close()
        if text and response.status != 200:
            note_problem(request, json.loads(text))
        elif text and method == "GET":
            items = [json.loads(line) for line in text.splitlines() if line != b"[]"]
            revision = int(response.headers["Aabbd-Revision"])
            note_success(request, {"revision": revision, "hits": items})
        elif text:
            note_success(request, json.loads(text))
        self.history.requests.append(request)
        return request

    def watch(self, request: Request, last_id: int | None) -> Iterator[tuple[str, Json]]:
        """Records the request, and gives the name and data of each event until the stream ends."""
        resumption = {} if last_id is None else {"Last-Event-ID": str(last_id)}
        query = json.dumps({"op": "intersecting", **rows(0, 0)}).encode()
        with suppress(OSError, HTTPException), closing(self.connect(request.daemon, None)) as link:
            request.began = self.now()
            try:
                link.request("POST", f"/v1/sets/{request.set_name}/watch", query, resumption)
                response = link.getresponse()
                if response.status != 200:
                    note_problem(request, json.loads(response.read()))
                    return
                request.outcome = OK
            finally:
                request.ended = self.now()
                self.history.requests.append(request)
            for line in response:
                if line.startswith(b"event: "):
                    name = line.split()[1].decode()
                elif line.startswith(b"data: ") and line.endswith(b"\n"):
                    yield name, json.loads(line.removeprefix(b"data: "))
