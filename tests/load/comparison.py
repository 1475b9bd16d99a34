"""Measures contenders in turn, round after round, and compares their medians."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from . import report
from .processes import CLIENT_CORE, SERVER_CORE, await_idle
from .context import Context


class Contender(NamedTuple):
    name: str  # those with one name are one contender
    measure: Callable[[], float]  # operations a second
    hits: float | None = None  # a query


class Comparison(NamedTuple):
    ours: Contender
    peer: Contender
    target: float


class Sample(NamedTuple):
    rate: float
    server_busy: float
    client_busy: float


def core_ticks(core: int) -> tuple[int, int]:
    """Those spent working, and all."""
    fields = Path("/proc/stat").read_text().partition(f"\ncpu{core} ")[2].split()[:8]
    user, nice, system, idle, disk, interrupts, soft_interrupts, stolen = map(int, fields)
    busy = user + nice + system + interrupts + soft_interrupts
    return busy, busy + idle + disk + stolen


def busy_share(core: int, before: tuple[int, int]) -> float:
    busy, total = core_ticks(core)
    return (busy - before[0]) / max(total - before[1], 1)


def take_sample(context: Context, contender: Contender) -> Sample:
    await_idle(context.daemon.server)
    server, client = core_ticks(SERVER_CORE), core_ticks(CLIENT_CORE)
    rate = contender.measure()
    return Sample(rate, busy_share(SERVER_CORE, server), busy_share(CLIENT_CORE, client))


def run(context: Context, comparisons: Sequence[Comparison]) -> None:
    contenders = list(
        {each.name: each for pair in comparisons for each in (pair.peer, pair.ours)}.values()
    )
    samples: dict[str, list[Sample]] = {each.name: [] for each in contenders}
    for number in range(context.rounds):
        for each in reversed(contenders) if number % 2 else contenders:
            samples[each.name].append(take_sample(context, each))
    medians = {name: Sample(*report.medians(taken)) for name, taken in samples.items()}

    def describe(contender: Contender) -> list[str]:
        middle, rates = medians[contender.name], [sample.rate for sample in samples[contender.name]]
        return [
            contender.name,
            *(f"{rate:,.0f}" for rate in (middle.rate, min(rates), max(rates))),
            "" if contender.hits is None else f"{contender.hits:.3f}",
            f"{middle.server_busy:.0%}",
            f"{middle.client_busy:.0%}",
        ]

    def ratio_row(pair: Comparison) -> list[str]:
        ratio = medians[pair.ours.name].rate / medians[pair.peer.name].rate
        return [pair.ours.name, pair.peer.name, *report.at_least(ratio, pair.target)]

    report.table(
        "Operations a second, and how busy each core was",
        ["", "median", "least", "most", "hits", "server", "client"],
        list(map(describe, contenders)),
    )
    report.table(
        "Ratios of medians",
        ["", "against", "ratio", "target", ""],
        list(map(ratio_row, comparisons)),
    )
