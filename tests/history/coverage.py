"""Counts what a history has exercised, so that one in which little happened does not pass."""

from collections import Counter
from collections.abc import Iterator

from .history import NO_REPLY, OK, UNDECIDED, History, Request
from .sightings import only, series_of, sightings_of

# For each scenario. A run on an idle machine has many times as much.
MINIMUMS = {
    **{f"{kind}, durable": 10 for kind in ("read", "batch", "event")},
    **{f"{kind}, not durable": 10 for kind in ("read", "batch", "event")},
    "handover": 3,
    "final read, durable": 18,
    "final read, not durable": 18,
}
# For all scenarios together.
TOTAL_MINIMUMS = {
    **{
        f"{kind}, {durability}": 5
        for kind in ("put", "bulk", "also", "merge", "min_revision", "if_revision", "expect")
        for durability in ("durable", "not durable")
    },
    "revision_conflict": 5,
    "expectation_failed": 5,
    "set_elsewhere": 5,
    "also, of a set that is not durable": 5,
    "merge, of a set that is not durable": 3,
    "replay on another daemon, durable": 5,
    "replay on another daemon, not durable": 3,
    "handover": 50,
}


def features_of(request: Request, history: History) -> Iterator[str]:
    if request.outcome != NO_REPLY:
        yield "reply"
    if request.outcome != OK:
        if request.kind != "event":
            yield request.outcome
        if request.write is not None and request.outcome in UNDECIDED:
            yield "undecided write"
        return
    durability = "durable" if history.is_durable[request.set_name] else "not durable"
    yield f"{request.kind}, {durability}"
    for name in ("min_revision", "if_revision"):
        if getattr(request, name) is not None:
            yield f"{name}, {durability}"
    if request.needs is not None or request.forbids is not None:
        yield f"expect, {durability}"
    if request.source and not history.is_durable[request.source]:
        yield f"{request.kind}, of a set that is not durable"


def events_of(set_name: str, history: History) -> Iterator[str]:
    is_durable = history.is_durable[set_name]
    requests = [each for each in history.requests if each.set_name == set_name]
    all_series = series_of(sightings_of(history, set_name), len(requests))
    final = next((each.has for each in reversed(all_series[-1]) if each.is_whole), -1)
    if not is_durable:
        yield from ["takeover"] * (len(all_series) - 1)
    for series in all_series:
        writers = [each for each in series if each.write is not None]
        for before, after in zip(writers, writers[1:]):
            if before.request.daemon == after.request.daemon:
                continue
            if before.write == after.write:
                yield f"replay on another daemon, {'durable' if is_durable else 'not durable'}"
            elif not is_durable:
                yield "handover"
        for writer in writers:
            if only(writer.write) & ~final:
                yield "lost durable write" if is_durable else "lost write"


def count(history: History) -> Counter[str]:
    counts = Counter(fault.kind.value for fault in history.faults)
    for request in history.requests:
        counts.update(features_of(request, history))
    for name in history.is_durable:
        counts.update(events_of(name, history))
    return counts


def shortfalls(counts: Counter[str], minimums: dict[str, int]) -> list[str]:
    return [
        f"{name}: {counts[name]} of at least {minimum}"
        for name, minimum in minimums.items()
        if counts[name] < minimum
    ]
