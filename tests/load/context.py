"""What the rows share. Each server starts when a row first needs it."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from .replay import Client, Script
from .servers import aabbd, nginx, postgis
from .world import Box, Tick, World, bulk_body, compact

DISTINCT_REQUESTS = 32768


@dataclass
class Context:
    binary: Path
    client: Client
    scratch: Path
    cleanup: ExitStack
    world: World
    large_world: World
    seconds: float
    rounds: int
    rate: int

    @property
    def request_count(self) -> int:
        return min(DISTINCT_REQUESTS, self.world.count)

    @cached_property
    def boxes(self) -> list[Box]:
        return list(self.world.boxes())

    @cached_property
    def bulk(self) -> bytes:
        return bulk_body(self.boxes)

    @cached_property
    def numbered_bulk(self) -> bytes:
        """Packed rows can name only a box whose id is an integer."""
        return bulk_body(self.boxes, str)

    @cached_property
    def ticks(self) -> list[Tick]:
        return list(self.world.ticks())

    @cached_property
    def large_bulk(self) -> bytes:
        return bulk_body(self.large_world.boxes())

    @cached_property
    def daemon(self) -> aabbd.Aabbd:
        """Has the boxes as the set "world", which no row changes."""
        daemon = self.cleanup.enter_context(aabbd.start(self.binary, self.scratch))
        daemon.load("world", self.bulk, durable=True)
        return daemon

    def script(self, set_name: str, op: str, bodies: Iterable[object]) -> Script:
        return self.script_of(aabbd.request(set_name, op, compact(body)) for body in bodies)

    def script_of(self, requests: Iterable[bytes]) -> Script:
        return Script("http", self.daemon.port, self.client.save(requests))

    @cached_property
    def segments(self) -> Script:
        return self.script("world", "segment", self.world.segments(self.request_count))

    @cached_property
    def segments_to_nginx(self) -> Script:
        """The same requests. Its reply is aabbd's to a segment across the world."""
        across = {"from": [0, 0, 0], "to": self.boxes[0].high}
        reply = self.daemon.call("POST", "world/segment", compact(across)).decode()
        return replace(
            self.segments, port=self.cleanup.enter_context(nginx.start(self.scratch, reply))
        )

    @cached_property
    def postgis_port(self) -> int:
        return self.cleanup.enter_context(postgis.start(self.boxes))
