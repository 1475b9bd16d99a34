"""The faults, and the scenarios that inflict them while the clients run."""

import random
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..support.processes import Failure
from .allowances import ISOLATIONS, LEASE_SECONDS
from .cluster import Database
from .history import DAEMONS, Fault, FaultKind
from .workload import PATIENCE_SECONDS, Workload

# Long enough for a lease to lapse, and for another daemon to serve the set beside its old holder.
LONG_SECONDS = 13


class Faults:
    def __init__(self, workload: Workload, database: Database) -> None:
        self.workload = workload
        self.recorder = workload.recorder
        self.members = workload.recorder.members
        self.database = database
        self.random = random.Random(f"{workload.seed} faults")

    def pause(self, low_seconds: float, high_seconds: float) -> None:
        time.sleep(self.random.uniform(low_seconds, high_seconds))

    def shuffled_daemons(self) -> list[int]:
        return self.random.sample(DAEMONS, len(DAEMONS))

    def begin(self, kind: FaultKind, daemon: int | None) -> Fault:
        """Records a fault, which lasts until `await_recovery`."""
        fault = Fault(kind, daemon, self.recorder.now(), float("inf"), float("inf"))
        self.recorder.history.faults.append(fault)
        return fault

    def await_recovery(self, fault: Fault) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        for daemon in DAEMONS if fault.daemon is None else [fault.daemon]:
            while not self.recorder.put_unrecorded(daemon, f"probe-{daemon}/boxes", []):
                self.members[daemon].server.require_alive()
                if time.monotonic() > deadline:
                    raise Failure(f"daemon {daemon} cannot write after the fault {fault}")
                time.sleep(0.05)
        fault.recovered = self.recorder.now()

    def strike(self, kind: FaultKind, daemon: int) -> Fault:
        fault = self.begin(kind, daemon)
        member = self.members[daemon]
        if kind == FaultKind.RESTART:
            member.stop()
        elif kind == FaultKind.KILL:
            member.kill()
        elif kind == FaultKind.CUT:
            member.cut_link()
        else:
            frozen = member.server if kind == FaultKind.FREEZE else member.relay
            frozen.process.send_signal(signal.SIGSTOP)
        fault.struck = self.recorder.now()
        return fault

    def heal(self, fault: Fault) -> None:
        assert fault.daemon is not None
        member = self.members[fault.daemon]
        if fault.kind in (FaultKind.RESTART, FaultKind.KILL):
            member.start()
        elif fault.kind == FaultKind.CUT:
            member.relay.process.send_signal(signal.SIGUSR2)
        else:
            frozen = member.server if fault.kind == FaultKind.FREEZE else member.relay
            frozen.process.send_signal(signal.SIGCONT)
        self.await_recovery(fault)

    def restart(self, daemon: int) -> None:
        self.heal(self.strike(FaultKind.RESTART, daemon))

    @contextmanager
    def failing_over(self, kind: FaultKind) -> Iterator[None]:
        """The standby goes first, so that the primary has commits which are then lost. The block
        runs while only the primary is up."""
        fault = self.begin(kind, None)
        position = self.database.sql("SELECT pg_current_wal_lsn()")
        self.database.await_standby(f"flush_lsn >= '{position}'")
        self.database.do("crash", "standby")
        yield
        self.database.do("crash", "primary")
        fault.struck = self.recorder.now()
        for member in self.members:
            member.relay.process.send_signal(signal.SIGHUP)
        self.database.do("start", "standby")
        self.database.do("promote", "standby")

    def await_failover(self) -> None:
        self.await_recovery(next(f for f in self.recorder.history.faults if f.daemon is None))


def restart_each_daemon(faults: Faults) -> None:
    for daemon in faults.shuffled_daemons():
        faults.pause(1, 1.5)
        faults.restart(daemon)


def isolate_briefly(faults: Faults) -> None:
    """Each daemon holds a set that it can merge into while it is cut off."""
    for kind, daemon in zip(faults.random.sample(ISOLATIONS, 3), faults.shuffled_daemons()):
        with faults.workload.holding("match", daemon):
            isolation = faults.strike(kind, daemon)
        faults.pause(1.5, 2.5)
        faults.heal(isolation)


def isolate_repeatedly(faults: Faults) -> None:
    """Many short faults, so that some fall between the steps of a commit or a handover. They spare
    two daemons, which are therefore excused nothing, and end before a lease could lapse."""
    daemon = faults.random.choice(DAEMONS)
    end = faults.recorder.now() + LEASE_SECONDS - 3
    while faults.recorder.now() < end:
        isolation = faults.strike(faults.random.choice([FaultKind.CUT, *ISOLATIONS]), daemon)
        faults.pause(0, faults.random.choice([0.05, 0.05, 1.2]))
        faults.heal(isolation)
        faults.pause(0, 0.4)


def end_leases(faults: Faults) -> None:
    """One holder is isolated and another is killed, so that one wait serves for both."""
    isolated, killed, _ = faults.shuffled_daemons()
    sets = faults.random.sample(["crowd", "match"], 2)
    with faults.workload.holding(sets[0], isolated), faults.workload.holding(sets[1], killed):
        isolation = faults.strike(faults.random.choice(ISOLATIONS), isolated)
        kill = faults.strike(FaultKind.KILL, killed)
    faults.pause(0, 1)
    faults.heal(kill)
    time.sleep(max(0, isolation.struck + LONG_SECONDS - faults.recorder.now()))
    faults.heal(isolation)


def fail_over_synchronously(faults: Faults) -> None:
    with faults.failing_over(FaultKind.SYNCHRONOUS_FAILOVER):
        faults.pause(0.2, 0.5)
        # This shows the commits that were waiting for the standby to every daemon.
        faults.database.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        )
        faults.pause(0.2, 1)
    faults.await_failover()


def fail_over_asynchronously(faults: Faults) -> None:
    """One daemon misses the failover, and comes back once the others have written on."""
    with faults.failing_over(FaultKind.ASYNCHRONOUS_FAILOVER):
        faults.pause(0.7, 1.2)
        kind = faults.random.choice(ISOLATIONS)
        isolation = faults.strike(kind, faults.random.choice(DAEMONS))
    faults.pause(1, 3)
    faults.heal(isolation)
    faults.await_failover()


class Scenario(NamedTuple):
    inflict: Callable[[Faults], None]
    # What the history must show beyond what every one must; see coverage.py.
    shows: tuple[str, ...]
    standby_is_synchronous: bool | None = None  # None for no standby


SCENARIOS = {
    "leases": Scenario(end_leases, ("kill", "takeover", "lost write")),
    "healthy": Scenario(restart_each_daemon, ("clean restart",)),
    "isolation": Scenario(isolate_briefly, ("freeze", "cut link", "hung link", "unavailable")),
    "flapping": Scenario(isolate_repeatedly, ()),
    "synchronous": Scenario(
        fail_over_synchronously, ("synchronous failover", "undecided write"), True
    ),
    "asynchronous": Scenario(
        fail_over_asynchronously, ("asynchronous failover", "lost durable write"), False
    ),
}
