"""Checks a history against the promises of docs/scaling.md.

Replies carry revisions and a content names its writes, so no order has to be searched for.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from operator import or_

from .allowances import Allowances, may_go_unanswered
from .history import ACKNOWLEDGED, OK, REPEATED, UNDECIDED, History, Request, summary_of
from .sightings import Sighting, only, series_of, sightings_of

REFUSALS = (REPEATED, "revision_conflict", "expectation_failed")
OUTCOMES = (*ACKNOWLEDGED, *UNDECIDED, *REFUSALS, "unavailable", "set_elsewhere")


@dataclass
class Violation:
    rule: str
    text: str
    requests: list[Request]

    def __str__(self) -> str:
        return "\n    ".join([f"{self.rule}: {self.text}", *map(str, self.requests)])


Violations = Iterator[Violation]


class Past:
    """Sightings in the order of their replies, for asking what was known by a given time."""

    def __init__(self, sightings: list[Sighting]) -> None:
        self.sightings = sorted(sightings, key=lambda each: each.request.ended)
        self.times = [each.request.ended for each in self.sightings]
        self.writes = list(accumulate((each.has for each in self.sightings), or_, initial=0))
        revisions = (each.revision or 0 for each in self.sightings)
        self.revisions = list(accumulate(revisions, max, initial=0))

    def first_with_any(self, writes: int, before: float) -> Sighting | None:
        if not self.writes[bisect_left(self.times, before)] & writes:
            return None
        return next(each for each in self.sightings if each.has & writes)

    def first_above(self, revision: int, before: float) -> Sighting | None:
        if self.revisions[bisect_left(self.times, before)] <= revision:
            return None
        return next(each for each in self.sightings if (each.revision or 0) > revision)


class SetChecker:
    def __init__(self, history: History, name: str) -> None:
        self.name = name
        self.is_durable = history.is_durable[name]
        self.allowances = Allowances(history, name)
        self.requests = sorted(history.requests, key=lambda each: each.began)
        self.attempts: dict[int, list[Request]] = defaultdict(list)
        for request in self.requests:
            if request.set_name == name and request.write is not None:
                self.attempts[request.write].append(request)
        self.sightings = sightings_of(history, name)
        self.series = series_of(self.sightings, len(self.attempts))

        # The model: for each revision that was seen, the writes that it is known to have, and how
        # many it has in all.
        self.writes_at: dict[int | None, int] = {}
        self.size_at: dict[int | None, int] = {}
        for series in self.series:
            known = accumulate((each.has for each in series), or_)
            self.writes_at.update(zip((each.revision for each in series), known))
            if whole := next((each for each in series if each.is_whole), None):
                empty_at = (whole.revision or 0) - whole.has.bit_count()
                self.size_at.update({s.revision: (s.revision or 0) - empty_at for s in series})

    def check(self) -> Violations:
        yield from self.check_origins()
        for series in self.series:
            yield from self.check_contents(series)
            yield from self.check_revisions(series)
        yield from self.check_skips()
        yield from self.check_prefixes()
        yield from self.check_real_time()
        for attempts in self.attempts.values():
            yield from self.check_retries(attempts)
            yield from self.check_if_revision(attempts)
        yield from self.check_copies()
        yield from self.check_set_elsewhere()

    def check_origins(self) -> Violations:
        """Only a write that has been sent, and not refused, is ever seen."""
        possible = sorted(
            (each.began, write)
            for write, attempts in self.attempts.items()
            for each in attempts
            if each.outcome in ACKNOWLEDGED + UNDECIDED
        )
        sent = list(accumulate((only(write) for _, write in possible), or_, initial=0))
        for seen in self.sightings:
            if extra := seen.has & ~sent[bisect_left(possible, (seen.request.ended, 0))]:
                text = f"{self.name} has {summary_of(extra)}, refused or not yet sent"
                attempts = self.attempts.get(extra.bit_length() - 1, [])
                yield Violation("origin", text, [*attempts, seen.request])

    def check_contents(self, series: list[Sighting]) -> Violations:
        """A revision has one content: that of the one before, and one more write."""
        for seen in series:
            if missing := self.writes_at[seen.revision] & seen.lacks:
                witness = next(each for each in series if each.has & missing)
                text = f"{self.name} lacks {summary_of(missing)}, of this or an earlier revision"
                yield Violation("content", text, [witness.request, seen.request])
            elif seen.is_whole and seen.has.bit_count() != self.size_at[seen.revision]:
                witness = next(each for each in series if each.is_whole)
                text = f"{self.name} did not gain one write for each revision"
                yield Violation("content", text, [witness.request, seen.request])

    def check_revisions(self, series: list[Sighting]) -> Violations:
        """A revision is acknowledged to one write, which no earlier revision has."""
        earlier = 0
        for revision, group in groupby(series, key=lambda each: each.revision):
            writers = [each for each in group if each.write is not None]
            requests = [each.request for each in writers]
            if len({each.write for each in writers}) > 1:
                yield Violation("revision", "two writes made one revision", requests)
            elif writers and (again := earlier & only(writers[0].write)):
                witness = next(each for each in series if each.has & again)
                text = "a write was there before the revision that it made"
                yield Violation("revision", text, [witness.request, *requests])
            earlier = self.writes_at[revision]

    def check_skips(self) -> Violations:
        for before, after in zip(self.series, self.series[1:]):
            first = min((each.request for each in after), key=lambda each: each.ended)
            if not self.allowances.may_skip(first):
                text = f"{self.name} skipped ahead, with no fault to cause it"
                yield Violation("skip", text, [before[-1].request, first])

    def check_prefixes(self) -> Violations:
        """Whatever has a write has all before it, so only the latest writes are ever lost. One
        that was retried says nothing, since it may have been lost and applied anew."""
        contents = {each.has: each for each in self.sightings if each.is_whole}
        for series in self.series:
            writers = [
                (only(each.write), each)
                for each in reversed(series)
                if each.write is not None and len(self.attempts[each.write]) == 1
            ]
            for content, seen in contents.items():
                last = next((writer for write, writer in writers if content & write), None)
                if last and (missing := self.writes_at[last.revision] & ~content):
                    text = f"{self.name} has a write without {summary_of(missing)}, from before it"
                    yield Violation("prefix", text, [last.request, seen.request])

    def check_real_time(self) -> Violations:
        """A request sees all that was answered before it began. A watch may be early or late."""
        ordered = [each for each in self.sightings if each.request.kind != "event"]
        groups: dict[tuple[int, float], list[Sighting]] = defaultdict(list)
        for seen in ordered:
            kept_until = self.allowances.kept_until(seen.request, seen.write is not None)
            groups[seen.request.daemon, kept_until].append(seen)
        pasts = {key: Past(group) for key, group in groups.items()}
        for seen in ordered:
            may_lag = seen.may_lag and self.allowances.may_lag(seen.request)
            for (daemon, kept_until), past in pasts.items():
                if may_lag and daemon != seen.request.daemon:
                    continue
                if violation := self.compare(seen, past, seen.request.ended < kept_until):
                    yield violation
                    break

    def compare(self, seen: Sighting, past: Past, is_kept: bool) -> Violation | None:
        if is_kept and (witness := past.first_with_any(seen.lacks, seen.began)):
            text = f"{self.name} lacks {summary_of(witness.has & seen.lacks)}, seen earlier"
            return Violation("real time", text, [witness.request, seen.request])
        # Only a durable set goes back to an old revision after a loss, until its next write.
        is_write = seen.write is not None
        if seen.revision is not None and (is_kept or is_write or not self.is_durable):
            if witness := past.first_above(seen.revision - is_write, seen.began):
                text = f"the revision of {self.name} went back"
                return Violation("real time", text, [witness.request, seen.request])
        return None

    def check_retries(self, attempts: list[Request]) -> Violations:
        """Once a write has been applied, each retry gets its revision, unless it has been lost."""
        for index, attempt in enumerate(attempts):
            if attempt.outcome not in ACKNOWLEDGED + REFUSALS:
                continue
            acknowledged = (each for each in attempts[:index] if each.is_acknowledged)
            known = (each for each in acknowledged if self.allowances.must_know(attempt, each))
            if applied := next(known, None):
                if not attempt.is_acknowledged or attempt.revision != applied.revision:
                    yield Violation("retry", "a retry did not get the first reply", attempts)
            elif self.is_refused_by_itself(attempt):
                if not self.allowances.may_forget_key(attempts[0], attempt):
                    yield Violation("retry", "a write was kept without its key", attempts)

    def is_refused_by_itself(self, attempt: Request) -> bool:
        if attempt.outcome == "revision_conflict":
            return bool(self.writes_at[attempt.revision] & only(attempt.write))
        return attempt.outcome == REPEATED

    def check_if_revision(self, attempts: list[Request]) -> Violations:
        for attempt in attempts:
            named = attempt.if_revision
            if attempt.outcome == "revision_conflict" and named in (None, attempt.revision):
                yield Violation("if_revision", "it held, and the write was refused", [attempt])
            if named is not None and attempt.is_acknowledged and not self.follows(attempt, named):
                yield Violation("if_revision", "the write followed another revision", [attempt])

    def follows(self, write: Request, revision: int) -> bool:
        if write.revision == revision + 1:
            return True
        has_failed_over = any(each.began < write.ended for each in self.allowances.failovers)
        is_skip = any(series[0].revision == write.revision for series in self.series[1:])
        before, after = self.size_at.get(revision), self.size_at.get(write.revision)
        return has_failed_over and is_skip and (not before or not after or after == before + 1)

    def check_copies(self) -> Violations:
        """A set holds what its last merge said that it had copied."""
        merges = [each[0] for each in self.attempts.values() if each[0].kind == "merge"]
        merges.sort(key=lambda each: -(each.revision or math.inf))
        for seen in self.sightings:
            if seen.request.set_name == self.name and seen.request.copy is not None:
                last = next((each for each in merges if seen.has & only(each.write)), None)
                if last is None and seen.request.copy:
                    yield Violation("copy", "a set has a copy without a merge", [seen.request])
                elif last and last.outcome == OK and seen.request.copy != last.source_content:
                    text = "a set does not have what its last merge copied"
                    yield Violation("copy", text, [last, seen.request])

    def check_set_elsewhere(self) -> Violations:
        for request in self.requests:
            if request.outcome == "set_elsewhere" and request.source == self.name:
                if self.is_durable or not self.allowances.may_be_elsewhere(request):
                    yield Violation("holder", f"no other daemon held {self.name}", [request])


def check_request(history: History, request: Request) -> Violations:
    if request.outcome not in OUTCOMES or (
        request.outcome == "set_elsewhere" and request.source is None
    ):
        yield Violation("outcome", "no fault explains this reply", [request])
    if request.outcome in ("unavailable", "outcome_unknown") and request.kind != "event":
        if not may_go_unanswered(history, request):
            yield Violation("availability", "a healthy cluster failed a request", [request])
    if request.outcome == OK and (request.revision or 0) < (request.min_revision or 0):
        yield Violation("min_revision", "a read was answered below it", [request])


def check_final_reads(history: History, name: str) -> Violations:
    reads = [
        each
        for each in history.requests
        if (each.kind, each.set_name, each.outcome) == ("final read", name, OK)
    ]
    if len({(each.content, each.copy) for each in reads}) > 1:
        yield Violation("final read", f"the daemons differ on {name}", reads)


def check(history: History) -> list[Violation]:
    """Every broken promise, the earliest first."""
    violations = [found for each in history.requests for found in check_request(history, each)]
    for name in history.is_durable:
        violations += SetChecker(history, name).check()
        violations += check_final_reads(history, name)
    return sorted(violations, key=lambda each: each.requests[-1].ended)
