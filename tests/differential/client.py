"""What the scenarios share: a seeded way to make sets and to send bodies, valid and damaged."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from ..support.processes import Failure
from .document import Json, Speller
from .mutator import Mutator
from .session import Session
from .values import HISTORY, IDS, SetState, Values
from .wire import Reply, Request


def gzipped(request: Request) -> Request:
    headers = {**request.headers, "Content-Encoding": "gzip"}
    return replace(request, body=gzip.compress(request.body, 1, mtime=0), headers=headers)


class Client:
    def __init__(self, session: Session, seed: str, rounds: int) -> None:
        self.session = session
        self.rounds = rounds
        self.random = Random(seed)
        self.speller = Speller(self.random)
        self.mutator = Mutator(self.random)

    def send(
        self, method: str, target: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Reply:
        return self.session.send(Request(method, target, body, headers or {}))

    def call(self, method: str, target: str, body: Json) -> Reply:
        """Spells the body in any way, and sometimes compresses it or sends it in chunks."""
        request = Request(method, target, self.speller.encode(body))
        if self.random.random() < 0.03:
            request = gzipped(request)
        if self.random.random() < 0.03:
            request = replace(request, chunk_bytes=self.random.randint(20, 200))
        return self.session.send(request)

    def require(self, method: str, target: str, body: Json) -> Json:
        """For a request that the rest of a scenario depends on."""
        reply = self.call(method, target, body)
        if reply.status != 200:
            raise Failure(f"the other binary refused {method} {target}: {reply.body!r}")
        return json.loads(reply.body)

    def known_ops(self, ops: Iterable[str]) -> list[str]:
        """Those that the other binary has. One that it lacks would void a whole batch."""
        paths = json.loads(self.send("GET", "/openapi.json").body)["paths"]
        return [op for op in ops if f"/v1/sets/{{set}}/{op}" in paths]

    def create(self, name: str, durable: bool = False, others: tuple[str, ...] = ()) -> Values:
        """Makes an empty set. The clock moves first, so that each set has its own revisions."""
        self.session.clock.advance()
        info = self.require("PUT", f"/v1/sets/{name}", {"durable": durable, "history": HISTORY})
        return Values(self.random, SetState(name, others, [], info["revision"], info["revision"]))

    def fill(self, v: Values, count: int = 30) -> None:
        items = [v.item(each) for each in self.random.sample(IDS, count)]
        self.require("PUT", f"/v1/sets/{v.state.name}/boxes", items)
        self.refresh(v.state)

    def refresh(self, state: SetState) -> None:
        """Exports the set, which also compares what the last write did to it."""
        export = self.send("GET", f"/v1/sets/{state.name}/boxes")
        lines = export.body.splitlines()
        state.ids = [json.loads(line)["id"] for line in lines if line != b"[]"]
        state.advance_to(int(export.header("Aabbd-Revision") or 0))

    @contextmanager
    def filled_set(self, durable: bool = False) -> Iterator[Values]:
        """A set with two neighbours, whose names sort before and after its own."""
        neighbours = [self.create(name) for name in ("Before", "z.after-1")]
        v = self.create("main", durable, tuple(each.state.name for each in neighbours))
        for each in neighbours:
            self.fill(each, 4)
        self.fill(v)
        yield v
        for each in (v, *neighbours):
            self.send("DELETE", f"/v1/sets/{each.state.name}")
        self.session.compare_watches()

    def change(self, v: Values, method: str, route: str, body: Json) -> None:
        """Calls a route of the set, and keeps track of the set if that made a revision."""
        reply = self.call(method, f"/v1/sets/{v.state.name}/{route}", body)
        if b'"revision":%d' % (v.state.revision + 1) in reply.body and reply.status == 200:
            self.refresh(v.state)
            if not 15 <= len(v.state.ids) <= 60:
                self.fill(v)

    def valid_and_damaged(
        self, v: Values, route: str, make: Callable[[], Json], damaged: int = 3
    ) -> Iterator[Json]:
        """Each is made when it is asked for, so that it names what the set holds by then."""
        yield make()
        for _ in range(damaged):
            yield self.mutator.damage(route, make(), v.state)
