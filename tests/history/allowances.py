"""What the faults of a history allow one set to do that a healthy cluster may not."""

import math

from .history import DAEMONS, OK, UNANSWERED, Fault, FaultKind, History, Request

# A lease lasts 10 s and is renewed each second, so a shorter silence never ends one.
LEASE_SECONDS = 8
# How long a daemon that can write again may take to catch up, and to learn what it has lost.
CATCH_UP_SECONDS = 3
# How long a request that failed may still bring a set to its daemon.
ASK_SECONDS = 6

ISOLATIONS = (FaultKind.FREEZE, FaultKind.CUT, FaultKind.HANG)


def settled(fault: Fault) -> float:
    return fault.recovered + CATCH_UP_SECONDS


def may_go_unanswered(history: History, request: Request) -> bool:
    """A clean restart fails only what is sent to its own daemon while it lasts."""
    return any(
        fault.began < request.ended
        and (
            fault.kind != FaultKind.RESTART
            or (fault.daemon == request.daemon and request.began < fault.recovered)
        )
        for fault in history.faults
    )


class Allowances:
    def __init__(self, history: History, set_name: str) -> None:
        self.is_durable = history.is_durable[set_name]
        self.uses = [
            each
            for each in history.requests
            if set_name in (each.set_name, each.source)
            if each.kind != "event" and each.outcome != "set_elsewhere"
        ]
        self.failovers = [fault for fault in history.faults if fault.daemon is None]
        # The faults that may leave a daemon behind, and those that may lose writes.
        if self.is_durable:
            isolations = [fault for fault in history.faults if fault.kind in ISOLATIONS]
            self.delaying = isolations + self.failovers
            self.losing = self.failovers
        else:
            self.losing = [fault for fault in history.faults if self.may_end_holding(fault)]
            self.delaying = [fault for fault in self.losing if fault.kind != FaultKind.KILL]

    def possible_holders(self, start: float, end: float) -> set[int]:
        """The daemons that may have held the set at some moment between those times."""
        answered = (each for each in self.uses if each.outcome == OK and each.ended < start)
        last_known = max((each.began for each in answered), default=-math.inf)
        return {
            each.daemon
            for each in self.uses
            if each.began < end
            and each.ended + (ASK_SECONDS if each.outcome in UNANSWERED else 0) >= last_known
        }

    def may_end_holding(self, fault: Fault) -> bool:
        holders = self.possible_holders(fault.began, fault.struck)
        if fault.daemon is None:
            return len(holders) > 1
        is_long = fault.kind in ISOLATIONS and fault.recovered - fault.began >= LEASE_SECONDS
        return fault.daemon in holders and (is_long or fault.kind == FaultKind.KILL)

    def may_lose(self, fault: Fault, seen: Request, is_acknowledgement: bool) -> bool:
        if not self.is_durable:
            is_own_branch = fault in self.delaying and fault.daemon in (None, seen.daemon)
            return seen.began < (settled(fault) if is_own_branch else fault.struck)
        if seen.ended < fault.began:
            return False
        if is_acknowledgement:
            return fault.kind == FaultKind.ASYNCHRONOUS_FAILOVER and seen.began < fault.struck
        return seen.began < settled(fault) or self.may_lag(seen)

    def kept_until(self, seen: Request, is_acknowledgement: bool) -> float:
        """The time before which the set cannot have lost what that request saw or wrote."""
        losses = (each for each in self.losing if self.may_lose(each, seen, is_acknowledgement))
        return min((fault.began for fault in losses), default=math.inf)

    def may_lag(self, request: Request) -> bool:
        """Whether its daemon may lack what the others have answered, even before the fault: it
        confirms a write before it has fetched it."""
        return any(
            fault.daemon in (None, request.daemon)
            and fault.began < request.ended
            and request.began < settled(fault)
            for fault in self.delaying
        )

    def must_know(self, retry: Request, applied: Request) -> bool:
        """Whether the retry's daemon must have that attempt's key. A holder that is cut off serves
        its own copy, which lacks what the next holder has applied."""
        is_own_copy = not self.is_durable and retry.daemon != applied.daemon and self.may_lag(retry)
        return not is_own_copy and retry.ended < self.kept_until(applied, True)

    def may_forget_key(self, first: Request, retry: Request) -> bool:
        """Whether the set may have kept a write without its key, as a checkpoint does."""
        return not self.is_durable and self.kept_until(first, True) < retry.ended

    def may_skip(self, request: Request) -> bool:
        return any(fault.began < request.ended for fault in self.losing + self.failovers)

    def may_be_elsewhere(self, request: Request) -> bool:
        others = set(DAEMONS) - {request.daemon}
        holders = self.possible_holders(request.began, request.ended)
        return bool(others & holders) or any(each.began < request.ended for each in self.losing)
