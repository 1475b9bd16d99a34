"""The daemon, as the rows use it: from Python to prepare and check, and from C to be timed."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray

import packed
from packed import Json

from ..load import replay
from ..load.processes import await_idle, processor_seconds
from ..load.servers import aabbd
from ..load.tick_forms import PACKED_HEADERS
from ..load.world import compact
from ..support.processes import Failure
from .turns import Contender, Sample

Array = NDArray[Any]


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Failure(fault)


def have_same_hits(reply: Json, other: Json) -> bool:
    """Of two replies to rows, whose columns hold no null."""
    ours, theirs = ({"counts": r["counts"], **r.get("columns", {})} for r in (reply, other))
    return all(np.array_equal(ours[name], theirs[name]) for name in ours | theirs)


@dataclass
class Context:
    daemon: aabbd.Aabbd
    caller: packed.Client
    client: replay.Client
    cleanup: ExitStack
    requests: int  # in a turn
    large: int  # how many boxes the large set has

    def call(self, set_name: str, op: str, body: Json) -> Json:
        return self.caller.call(set_name, op, body)

    def create(self, set_name: str, **options: Any) -> None:
        self.daemon.call("PUT", set_name, compact({"durable": False, **options}))

    def load(self, set_name: str, bulk: bytes, **options: Any) -> Json:
        """Creates the set or replaces its boxes, and returns its info."""
        self.create(set_name, **options)
        info: Json = json.loads(self.daemon.call("PUT", f"{set_name}/boxes", bulk))
        return info

    def export(self, set_name: str) -> bytes:
        return self.daemon.call("GET", f"{set_name}/boxes", b"")

    def drop(self, set_name: str) -> None:
        self.daemon.call("DELETE", set_name, b"")

    def script(self, set_name: str, calls: Iterable[tuple[str, Json]]) -> replay.Script:
        """Each call is an op and its body."""
        requests = (
            aabbd.request(set_name, op, packed.pack(body), PACKED_HEADERS) for op, body in calls
        )
        return replay.Script("http", self.daemon.port, self.client.save(requests))

    def send(self, script: replay.Script, count: int) -> tuple[list[float], list[bytes]]:
        """The seconds that each request took, and the bodies of the replies."""
        waits, replies = zip(*self.client.timed_replies(script, count))
        return list(waits), [reply.partition(b"\r\n\r\n")[2] for reply in replies]

    def measure(self, script: replay.Script) -> tuple[Sample, list[bytes]]:
        """One turn, and the bodies of its replies."""
        server = self.daemon.server
        await_idle(server)
        before = processor_seconds(server.process.pid)
        waits, bodies = self.send(script, self.requests)
        used = processor_seconds(server.process.pid) - before
        return Sample(mean(waits), used / self.requests), bodies

    def reader(self, name: str, set_name: str, op: str, body: Json) -> Contender:
        """Repeats one read. Each timed reply must be the one that `call` gets."""
        script = self.script(set_name, [(op, body)])
        headers = {"Content-Type": packed.PACKED, "Accept": packed.PACKED}
        first = self.caller.request("POST", f"/v1/sets/{set_name}/{op}", packed.pack(body), headers)

        def take_turn() -> Sample:
            sample, bodies = self.measure(script)
            require(all(each == first for each in bodies), f"{name} changed its answer")
            return sample

        return Contender(name, take_turn)
