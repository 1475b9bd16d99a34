"""What each reply says about a set, in one form for all kinds of request."""

from dataclasses import dataclass

from .history import OK, REPEATED, History, Request, content_of


@dataclass(eq=False)
class Sighting:
    """At some moment the set had the writes `has`, and none of `lacks`."""

    request: Request
    began: float  # for a retry, when the first attempt did
    revision: int | None = None
    has: int = 0
    lacks: int = 0
    write: int | None = None  # the one that made this revision, if this acknowledges it
    may_lag: bool = True  # on a daemon that is frozen or cut off

    @property
    def is_whole(self) -> bool:
        return self.has | self.lacks == -1


def only(write: int | None) -> int:
    return content_of([] if write is None else [write])


def sighting_of_write(request: Request, first: Request, is_durable: bool) -> Sighting | None:
    seen = Sighting(request, request.began, request.revision, may_lag=not is_durable)
    if request.is_acknowledged:
        seen.began, seen.write = first.began, request.write
        seen.has, seen.lacks = only(request.write) | only(request.needs), only(request.forbids)
    elif request.outcome == "expectation_failed":
        seen.has, seen.lacks = only(request.forbids), only(request.needs)
    elif request.outcome == REPEATED:
        seen.has = only(request.write)
    elif request.outcome != "revision_conflict":
        return None
    return seen


def sightings_of(history: History, set_name: str) -> list[Sighting]:
    is_durable = history.is_durable[set_name]
    sightings = []
    first_attempts: dict[int, Request] = {}
    for request in sorted(history.requests, key=lambda each: each.began):
        seen = None
        if request.source == set_name and request.source_content is not None:
            content = request.source_content
            may_lag = request.write is None or not is_durable
            seen = Sighting(request, request.began, None, content, ~content, may_lag=may_lag)
        elif request.set_name == set_name:
            if request.write is not None:
                first = first_attempts.setdefault(request.write, request)
                seen = sighting_of_write(request, first, is_durable)
            elif request.outcome == OK:
                seen = Sighting(request, request.began, request.revision)
            if seen and request.content is not None:
                seen.has |= request.content
                seen.lacks |= ~request.content
        if seen:
            sightings.append(seen)
    return sightings


def series_of(sightings: list[Sighting], write_count: int) -> list[list[Sighting]]:
    """Those with a revision, in its order, and split wherever more revisions are missing than
    there were writes. A set that skips ahead goes to the time in microseconds, which is far more.
    """
    series: list[list[Sighting]] = []
    previous = None
    numbered = [(each.revision, each) for each in sightings if each.revision is not None]
    for revision, seen in sorted(numbered, key=lambda pair: pair[0]):
        if previous is None or revision - previous > write_count:
            series.append([])
        series[-1].append(seen)
        previous = revision
    return series
