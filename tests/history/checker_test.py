"""The checker on small histories. Each rule is broken once, and each allowance is used once and
overstepped once."""

import unittest
from collections.abc import Iterable
from typing import Any

from . import coverage
from .checker import check
from .history import NO_REPLY, OK, REPEATED, Fault, FaultKind, History, Request, content_of

KILL, FREEZE, CUT = FaultKind.KILL, FaultKind.FREEZE, FaultKind.CUT
SYNCHRONOUS, ASYNCHRONOUS = FaultKind.SYNCHRONOUS_FAILOVER, FaultKind.ASYNCHRONOUS_FAILOVER
# A revision after a skip. Sets start at 100.
LATER = 9000


class Story(unittest.TestCase):
    """Requests to the set "s" follow each other, a hundredth of a second apart. It has had the
    write 0, on daemon 0, and so is at revision 101."""

    is_durable = True

    def setUp(self) -> None:
        self.history = History({"s": self.is_durable, "other": True})
        self.time = 0.0
        self.read(0, 100, [])
        self.write(0, 0, 101)

    def add(self, kind: str, daemon: int, set_name: str = "s", **members: Any) -> Request:
        self.time += 0.01
        members = {"began": self.time, "ended": self.time + 0.005, "outcome": OK, **members}
        self.history.requests.append(Request(kind, set_name, daemon, **members))
        return self.history.requests[-1]

    def read(self, daemon: int, revision: int, writes: Iterable[int], **members: Any) -> None:
        kind = members.pop("kind", "read")
        self.add(kind, daemon, revision=revision, content=content_of(writes), **members)

    def write(self, daemon: int, write: int, revision: int | None = None, **members: Any) -> None:
        self.add(members.pop("kind", "batch"), daemon, write=write, revision=revision, **members)

    def also(self, daemon: int, writes: Iterable[int]) -> None:
        self.add("also", daemon, "other", revision=1, source="s", source_content=content_of(writes))

    def merge(self, daemon: int, writes: Iterable[int]) -> None:
        copy = content_of(writes)
        self.add("merge", daemon, "other", write=0, revision=2, source="s", source_content=copy)

    def fault(self, kind: FaultKind, daemon: int | None, seconds: float = 1) -> None:
        """It takes effect after the next three requests, and lasts that long."""
        self.time += 0.01
        fault = Fault(kind, daemon, self.time, self.time + 0.038, self.time + seconds)
        self.history.faults.append(fault)

    def wait(self, seconds: float = 20) -> None:
        self.time += seconds

    def expect(self, *rules: str) -> None:
        violations = check(self.history)
        self.assertEqual({each.rule for each in violations}, set(rules), list(map(str, violations)))


class Healthy(Story):
    def test_a_stale_read(self) -> None:
        self.read(1, 100, [])
        self.expect("real time")

    def test_a_read_that_overlaps_the_write(self) -> None:
        self.read(1, 100, [], began=0)
        self.expect()

    def test_a_read_behind_another_read(self) -> None:
        self.write(0, 1, 102, ended=9)
        self.read(0, 102, [0, 1])
        self.expect()
        self.read(1, 101, [0])
        self.expect("real time")

    def test_writes_out_of_order(self) -> None:
        self.write(0, 1, 103)
        self.write(1, 2, 102)
        self.expect("real time")

    def test_two_writes_at_one_revision(self) -> None:
        self.write(1, 1, 101, began=0)
        self.expect("revision")

    def test_two_contents_at_one_revision(self) -> None:
        self.write(0, 1, outcome=NO_REPLY)
        self.write(1, 2, outcome=NO_REPLY)
        self.read(0, 102, [0, 1], ended=9)
        self.read(1, 102, [0, 2])
        self.expect("content")

    def test_a_write_seen_before_its_revision(self) -> None:
        self.write(0, 1, 103, ended=9)
        self.write(0, 2, outcome=NO_REPLY)
        self.read(1, 102, [0, 1])
        self.expect("revision")

    def test_a_revision_without_a_write(self) -> None:
        self.read(0, 102, [0])
        self.expect("content")

    def test_a_skip(self) -> None:
        self.write(0, 1, LATER)
        self.expect("skip")

    def test_undecided_writes_may_land_late_or_never(self) -> None:
        self.fault(CUT, 2)
        self.write(0, 1, outcome="outcome_unknown")
        self.write(0, 2, outcome=NO_REPLY)
        self.read(1, 101, [0])
        self.read(1, 102, [0, 2])
        self.expect()

    def test_a_refused_write_that_is_applied(self) -> None:
        self.write(0, 1, outcome="unavailable")
        self.read(1, 102, [0, 1])
        self.expect("origin", "availability")

    def test_a_write_seen_before_it_is_sent(self) -> None:
        self.read(1, 102, [0, 1])
        self.write(0, 1, outcome=NO_REPLY)
        self.expect("origin")

    def test_an_unexpected_error(self) -> None:
        self.add("read", 1, outcome="no_such_set")
        self.expect("outcome")

    def test_retries(self) -> None:
        self.write(1, 0, 101)
        self.write(2, 0, 101, outcome="reply_gone")
        self.expect()
        self.write(2, 0, 102)
        self.expect("retry", "revision")

    def test_a_key_forgotten_after_no_reply(self) -> None:
        self.write(0, 1, outcome=NO_REPLY)
        self.write(1, 1, outcome=REPEATED)
        self.expect("retry")

    def test_a_retry_in_conflict_with_itself(self) -> None:
        self.write(0, 1, outcome=NO_REPLY, if_revision=101)
        self.write(1, 1, 102, outcome="revision_conflict", if_revision=101)
        self.expect()
        self.read(1, 102, [0, 1])
        self.expect("retry")

    def test_if_revision(self) -> None:
        self.write(1, 1, 102, if_revision=101)
        self.write(1, 2, 102, outcome="revision_conflict", if_revision=101)
        self.expect()
        self.write(1, 3, 103, if_revision=101)
        self.expect("if_revision")

    def test_a_conflict_with_a_stale_revision(self) -> None:
        self.write(1, 1, 100, outcome="revision_conflict", if_revision=101)
        self.expect("real time")

    def test_a_conflict_with_the_right_revision(self) -> None:
        self.write(1, 1, 101, outcome="revision_conflict", if_revision=101)
        self.expect("if_revision")

    def test_expectations(self) -> None:
        self.write(1, 1, 102, needs=0)
        self.write(1, 2, outcome="expectation_failed", forbids=0)
        self.expect()
        self.write(1, 3, outcome="expectation_failed", needs=1)
        self.expect("real time")

    def test_an_expectation_that_should_have_failed(self) -> None:
        self.write(1, 1, 102, forbids=0, began=0)
        self.expect("content")

    def test_a_stale_set_in_also(self) -> None:
        self.also(1, [0])
        self.expect()
        self.also(1, [])
        self.expect("real time")

    def test_a_set_in_also_that_never_was(self) -> None:
        self.write(0, 1, 102, ended=9)
        self.write(0, 2, 103, ended=9)
        self.also(1, [0, 2])
        self.expect("prefix")

    def test_a_copy_that_is_not_the_merged_one(self) -> None:
        self.merge(1, [0])
        self.add("read", 2, "other", revision=2, content=1, copy=content_of([0]))
        self.expect()
        self.add("read", 2, "other", revision=2, content=1, copy=0)
        self.expect("copy")

    def test_a_watch_may_be_late_but_not_wrong(self) -> None:
        self.read(1, 100, [], kind="event")
        self.expect()
        self.read(1, 101, [], kind="event")
        self.expect("content")

    def test_final_reads_that_differ(self) -> None:
        self.write(0, 1, outcome=NO_REPLY)
        self.read(0, 101, [0], kind="final read")
        self.read(1, 102, [0, 1], kind="final read")
        self.expect("final read")

    def test_a_clean_restart_allows_nothing(self) -> None:
        self.fault(FaultKind.RESTART, 0)
        self.wait()
        self.read(0, LATER, [])
        self.expect("skip", "real time")

    def test_only_a_daemon_that_stops_may_be_unavailable(self) -> None:
        self.fault(FaultKind.RESTART, 0)
        self.add("read", 0, outcome="unavailable")
        self.expect()
        self.add("read", 1, outcome="unavailable")
        self.expect("availability")

    def test_a_short_history_is_not_enough(self) -> None:
        self.merge(0, [0])
        shortfalls = coverage.shortfalls(coverage.count(self.history), coverage.MINIMUMS)
        self.assertEqual(len(shortfalls), len(coverage.MINIMUMS))


class HealthyAndNotDurable(Healthy):
    is_durable = False


class DurableWithFaults(Story):
    def leave_daemon_1_behind(self) -> None:
        self.fault(FREEZE, 1)
        self.write(0, 1, 102)

    def test_only_the_isolated_daemon_may_lag(self) -> None:
        self.leave_daemon_1_behind()
        self.read(1, 101, [0])
        self.also(1, [0])
        self.expect()
        self.read(2, 101, [0])
        self.expect("real time")

    def test_it_may_not_lag_before_the_fault(self) -> None:
        self.read(1, 100, [])
        self.leave_daemon_1_behind()
        self.expect("real time")

    def test_it_must_catch_up(self) -> None:
        self.leave_daemon_1_behind()
        self.wait()
        self.read(1, 101, [0])
        self.expect("real time")

    def test_it_never_goes_back(self) -> None:
        self.leave_daemon_1_behind()
        self.read(1, 102, [0, 1])
        self.read(1, 101, [0])
        self.expect("real time")

    def test_it_honours_min_revision(self) -> None:
        self.leave_daemon_1_behind()
        self.read(1, 101, [0], min_revision=102)
        self.expect("min_revision")

    def test_it_never_merges_a_stale_source(self) -> None:
        self.leave_daemon_1_behind()
        self.merge(1, [0])
        self.expect("real time")

    def lose_write_1(self, kind: FaultKind, outcome: str = OK) -> None:
        self.fault(kind, None)
        self.write(0, 1, 102 if outcome == OK else None, outcome=outcome)
        self.read(0, 102, [0, 1])
        self.wait()
        self.read(1, 101, [0])

    def test_a_synchronous_failover_loses_no_acknowledged_write(self) -> None:
        self.lose_write_1(SYNCHRONOUS)
        self.expect("real time")

    def test_it_may_lose_one_that_was_only_seen(self) -> None:
        self.lose_write_1(SYNCHRONOUS, "outcome_unknown")
        self.expect()

    def test_a_lost_write_is_applied_anew_by_its_retry(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 1, LATER)
        self.read(2, LATER, [0, 1])
        self.expect()

    def test_a_lost_key_that_is_still_answered(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(0, 1, 102)
        self.write(1, 2, LATER)
        self.read(2, LATER, [0, 2])
        self.expect("real time")

    def test_a_lost_revision_that_is_used_again(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 2, 102)
        self.expect("real time", "revision", "content", "prefix")

    def test_a_lost_revision_in_if_revision(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 2, LATER, if_revision=102, content=content_of([0, 2]))
        self.expect("if_revision")

    def test_a_kept_revision_in_if_revision(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 2, LATER, if_revision=101, content=content_of([0, 2]))
        self.expect()

    def test_a_daemon_that_keeps_a_lost_write(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 2, LATER)
        self.read(0, 102, [0, 1])
        self.expect("real time")

    def test_a_loss_of_what_the_standby_had(self) -> None:
        self.lose_write_1(ASYNCHRONOUS)
        self.write(1, 2, LATER, content=content_of([2]))
        self.expect("real time")

    def test_a_loss_that_is_no_suffix(self) -> None:
        self.fault(ASYNCHRONOUS, None)
        self.write(0, 1, 102)
        self.write(0, 2, 103)
        self.wait()
        self.read(1, LATER, [0, 2])
        self.expect("prefix")


class NotDurableWithFaults(Story):
    is_durable = False

    def restart_empty_after(self, kind: FaultKind, daemon: int | None, seconds: float = 1) -> None:
        self.fault(kind, daemon, seconds)
        self.wait(10)
        self.read(1, LATER, [])

    def test_a_killed_holder(self) -> None:
        self.restart_empty_after(KILL, 0)
        self.write(1, 0, LATER + 1)
        self.expect()

    def test_a_kill_of_another_daemon(self) -> None:
        self.restart_empty_after(KILL, 2)
        self.expect("skip", "real time")

    def test_a_kill_of_a_daemon_that_had_asked_for_it(self) -> None:
        self.add("read", 2, outcome=NO_REPLY)
        self.restart_empty_after(KILL, 2)
        self.expect()

    def test_a_kill_of_an_earlier_holder(self) -> None:
        self.read(2, 101, [0])
        self.restart_empty_after(KILL, 0)
        self.expect("skip", "real time")

    def test_a_short_freeze(self) -> None:
        self.restart_empty_after(FREEZE, 0, 5)
        self.expect("skip", "real time")

    def test_a_failover_without_a_handover(self) -> None:
        self.restart_empty_after(ASYNCHRONOUS, None)
        self.expect("real time")

    def test_a_failover_during_a_handover(self) -> None:
        self.add("read", 2, outcome=NO_REPLY)
        self.restart_empty_after(ASYNCHRONOUS, None)
        self.expect()

    def test_a_takeover_at_an_old_revision(self) -> None:
        self.fault(KILL, 0)
        self.wait()
        self.read(1, 100, [])
        self.expect("real time")

    def test_a_checkpoint_has_no_keys(self) -> None:
        self.fault(KILL, 0)
        self.wait()
        self.write(1, 0, outcome=REPEATED)
        self.expect()

    def test_a_holder_that_is_cut_off_serves_until_it_can_learn(self) -> None:
        self.restart_empty_after(CUT, 0, 12)
        self.write(0, 1, 102)
        self.read(1, LATER, [])
        self.expect()
        self.wait()
        self.read(0, 102, [0, 1])
        self.expect("real time")

    def test_a_holder_that_is_cut_off_lacks_the_keys_of_the_next(self) -> None:
        self.restart_empty_after(CUT, 0, 12)
        self.write(1, 1, LATER + 1)
        self.write(0, 1, 102)
        self.write(2, 1, LATER + 1)
        self.expect()
        self.write(2, 1, LATER + 2)
        self.expect("retry", "revision")

    def test_a_holder_that_was_cut_off_has_them_once_it_can_learn(self) -> None:
        self.restart_empty_after(CUT, 0, 12)
        self.write(1, 1, LATER + 1)
        self.wait()
        self.write(0, 1, outcome=REPEATED)
        self.expect("retry")

    def test_a_second_loss(self) -> None:
        self.restart_empty_after(CUT, 0, 12)
        self.write(1, 1, LATER + 1)
        self.read(2, 2 * LATER, [])
        self.expect("real time")

    def test_set_elsewhere(self) -> None:
        self.add("also", 1, "other", source="s", outcome="set_elsewhere")
        self.expect()
        self.add("also", 0, "other", source="s", outcome="set_elsewhere")
        self.expect("holder")


if __name__ == "__main__":
    unittest.main()
