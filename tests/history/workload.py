"""The clients: for each set, one on each daemon, and a watcher that keeps a mirror."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, islice

from ..support.processes import Failure
from .history import DAEMONS, NO_REPLY, OK, UNANSWERED, Request
from .recorder import Json, Recorder, content_in

MAX_PAUSE_SECONDS = 0.06
# For a request to another daemon than the client's own, which may be frozen.
VISIT_SECONDS = 1.0
MAX_ATTEMPTS = 4
# Above the time for which a lease can keep a set from every daemon.
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class SetPlan:
    name: str
    is_durable: bool
    sources: tuple[str, ...] = ()  # for `also` and `from`; these have no sources themselves
    # How likely a request is to move the set's home to its daemon. Only the home gets writes, and
    # only it gets reads of a set that is not durable.
    move_chance: float = 1
    checkpoint_ms: int = 0


SETS = (
    SetPlan("level", True, move_chance=0.01),
    SetPlan("props", True),
    SetPlan("world", True, ("level", "props", "crowd")),
    SetPlan("crowd", False, move_chance=0.03, checkpoint_ms=200),
    SetPlan("match", False, ("level", "match--hits"), move_chance=0.02),
    SetPlan("match--hits", False, move_chance=0.01),
)
DURABLE_SETS = [plan.name for plan in SETS if plan.is_durable]

KINDS = {"read": 30, "also": 30, "batch": 25, "put": 5, "bulk": 3, "merge": 12, "configure": 1}


class SharedSet:
    """What the clients of one set tell each other."""

    def __init__(self, plan: SetPlan) -> None:
        self.plan = plan
        self.home = 0
        self.write_numbers = count()
        self.last_write = 0
        self.last_revision: int | None = None
        self.watched_revision: int | None = None


class Client:
    def __init__(self, workload: "Workload", target: SharedSet, daemon: int) -> None:
        self.workload = workload
        self.target = target
        self.plan = target.plan
        self.daemon = daemon
        self.random = random.Random(f"{workload.seed} {target.plan.name} {daemon}")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def run(self) -> None:
        while not self.workload.stopping.wait(self.random.uniform(0, MAX_PAUSE_SECONDS)):
            request = self.invent()
            stays_home = request.write is not None or not self.plan.is_durable
            if self.daemon == self.target.home or not stays_home or self.may_visit(1):
                self.follow_up(self.send(request))

    def may_visit(self, eagerness: float) -> bool:
        return not self.workload.is_pinned and self.chance(self.plan.move_chance * eagerness)

    def invent(self) -> Request:
        kind = self.random.choices(list(KINDS), list(KINDS.values()))[0]
        request = Request(kind, self.plan.name, self.daemon)
        if kind in ("also", "merge"):
            if self.plan.sources:
                request.source = self.random.choice(self.plan.sources)
            else:
                request.kind = kind = "read"
        if kind in ("read", "also") and self.chance(0.2):
            request.min_revision = self.target.last_revision
        if kind in ("batch", "put", "bulk", "merge"):
            self.invent_write(request)
        return request

    def invent_write(self, request: Request) -> None:
        recent = self.target.last_write
        request.write = next(self.target.write_numbers)
        # Only a batch can tell that a checkpoint has kept it without its key.
        takes_key = request.kind == "batch" or (self.plan.is_durable and request.kind != "merge")
        request.is_keyed = takes_key and self.chance(0.5)
        if self.chance(0.2):
            request.if_revision = self.target.last_revision
        elif request.kind == "batch" and recent != request.write and self.chance(0.3):
            request.needs, request.forbids = (recent, None) if self.chance(0.6) else (None, recent)

    def send(self, request: Request) -> Request:
        if request.write is not None:
            self.target.last_write = request.write
        if request.daemon == self.daemon:
            self.workload.recorder.send(request)
        else:
            self.workload.recorder.send(request, VISIT_SECONDS)
        if request.outcome == OK:
            self.target.last_revision = request.revision
            if request.write is not None or not self.plan.is_durable:
                self.target.home = request.daemon
        return request

    def follow_up(self, request: Request) -> None:
        """Retries a keyed write, at times one that succeeded, or reads at once elsewhere."""
        elsewhere = self.random.choice([each for each in DAEMONS if each != self.daemon])
        if request.is_keyed and request.outcome in UNANSWERED:
            self.retry(request)
        elif request.is_keyed and request.outcome == OK and self.may_visit(8) and self.chance(0.5):
            self.send(attempt_like(request, elsewhere))
        elif request.outcome == OK and request.source in DURABLE_SETS:
            self.workload.recorder.send(Request("read", request.source, elsewhere), VISIT_SECONDS)
        elif request.outcome == OK and self.plan.is_durable and self.chance(0.3):
            self.send(Request("read", self.plan.name, elsewhere))

    def retry(self, request: Request) -> None:
        for _ in range(MAX_ATTEMPTS):
            time.sleep(self.random.uniform(0, MAX_PAUSE_SECONDS))
            daemon = self.target.home if self.workload.is_pinned else self.random.choice(DAEMONS)
            if self.send(attempt_like(request, daemon)).outcome not in UNANSWERED:
                return


def attempt_like(request: Request, daemon: int) -> Request:
    return replace(request, daemon=daemon, outcome=NO_REPLY, detail=None, revision=None)


class Watcher:
    """Records its mirror after each event. Now and then it resumes on another daemon."""

    def __init__(self, workload: "Workload", target: SharedSet) -> None:
        self.workload = workload
        self.recorder = workload.recorder
        self.target = target
        self.random = random.Random(f"{workload.seed} {target.plan.name} watcher")
        self.mirror = 0

    def run(self) -> None:
        while not self.workload.has_ended.wait(self.random.uniform(0, 0.2)):
            plan = self.target.plan
            self.watch(self.random.choice(DAEMONS) if plan.is_durable else self.target.home)

    def watch(self, daemon: int) -> None:
        opening = Request("watch", self.target.plan.name, daemon)
        events = self.recorder.watch(opening, self.target.watched_revision)
        for name, data in islice(events, self.random.randint(20, 200)):
            event = replace(opening, kind="event", ended=self.recorder.now(), detail=name)
            if name == "end":
                event.outcome, event.detail = data["code"], data["detail"]
            else:
                self.apply(event, data)
            self.recorder.history.requests.append(event)

    def apply(self, event: Request, data: Json) -> None:
        if event.detail == "snapshot":
            self.mirror = content_in(data["hits"])
        else:
            entered, exited = content_in(data["entered"]), content_in(data["exited"])
            is_later = data["revision"] > (self.target.watched_revision or 0)
            if not is_later or entered & self.mirror or exited & ~self.mirror:
                event.outcome = "change_does_not_follow"
            self.mirror = self.mirror & ~exited | entered
        event.revision, event.content = data["revision"], self.mirror
        self.target.watched_revision = event.revision


class Workload:
    def __init__(self, recorder: Recorder, seed: str) -> None:
        self.recorder = recorder
        self.seed = seed
        self.sets = {plan.name: SharedSet(plan) for plan in SETS}
        self.is_pinned = False
        self.stopping = threading.Event()
        self.has_ended = threading.Event()
        self.clients: list[threading.Thread] = []
        self.errors: list[Exception] = []

    def start_thread(self, run: Callable[[], None]) -> threading.Thread:
        def run_and_keep_error() -> None:
            try:
                run()
            except Exception as error:
                self.errors.append(error)

        thread = threading.Thread(target=run_and_keep_error, daemon=True)
        thread.start()
        return thread

    def start(self) -> None:
        for plan in SETS:
            options = {"durable": plan.is_durable, "history": 16}
            checkpoints = {"checkpoint_ms": plan.checkpoint_ms} if plan.checkpoint_ms else {}
            if not self.recorder.put_unrecorded(0, plan.name, {**options, **checkpoints}):
                raise Failure(f"cannot create the set {plan.name}")
            self.read("read", plan.name, 0)
        for target in self.sets.values():
            self.start_thread(Watcher(self, target).run)
            self.clients += [self.start_thread(Client(self, target, each).run) for each in DAEMONS]

    def read(self, kind: str, set_name: str, daemon: int) -> Request:
        """Tries until it is answered."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (read := self.recorder.send(Request(kind, set_name, daemon))).outcome != OK:
            self.recorder.members[daemon].server.require_alive()
            if time.monotonic() > deadline:
                raise Failure(f"a set stays out of service: {read}")
            time.sleep(0.1)
        self.sets[set_name].home = daemon
        return read

    @contextmanager
    def holding(self, group: str, daemon: int) -> Iterator[None]:
        """Brings the sets with that name up to any "--" to that daemon, and moves no set until the
        block ends."""
        self.is_pinned = True
        time.sleep(0.3)
        for name in self.sets:
            if name.split("--")[0] == group:
                self.read("read", name, daemon)
        yield
        self.is_pinned = False

    def stop_clients(self) -> None:
        self.stopping.set()
        for client in self.clients:
            client.join()

    def read_everywhere(self) -> None:
        for name in self.sets:
            for daemon in DAEMONS:
                self.read("final read", name, daemon)

    def await_watchers(self) -> None:
        """Fails unless each watcher comes to its set's last revision."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for name, target in self.sets.items():
            while target.watched_revision != self.read("read", name, target.home).revision:
                if self.errors or time.monotonic() > deadline:
                    raise Failure(f"the watch of {name} stays at {target.watched_revision}")
                time.sleep(0.1)
