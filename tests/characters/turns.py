"""Gives an operation and its baselines turns, round after round, and compares their medians."""

from collections.abc import Callable
from typing import NamedTuple

from ..load import report


class Sample(NamedTuple):
    """Of one request."""

    seconds: float
    server_seconds: float = 0  # of processor time, where it can be told apart


class Contender(NamedTuple):
    name: str
    take_turn: Callable[[], Sample]


class Comparison(NamedTuple):
    title: str
    ours: Contender
    baselines: list[Contender]  # the quickest counts
    target: float | None  # how many times as long ours may take


def describe(contender: Contender, samples: list[Sample]) -> list[str]:
    middle = Sample(*report.medians(samples))
    spans = (middle.seconds, min(samples).seconds, max(samples).seconds, middle.server_seconds)
    return [contender.name, *(f"{1e6 * span:,.1f}" if span else "" for span in spans)]


def run(comparison: Comparison, rounds: int) -> None:
    contenders = [comparison.ours, *comparison.baselines]
    samples: dict[Contender, list[Sample]] = {each: [] for each in contenders}
    for number in range(rounds):
        for each in reversed(contenders) if number % 2 else contenders:
            samples[each].append(each.take_turn())
    ours, *baselines = (report.medians(samples[each])[0] for each in contenders)
    ratio, target = ours / min(baselines), comparison.target
    lines = [[*describe(each, samples[each]), "", "", ""] for each in contenders]
    lines[0][-3:] = report.at_most(ratio, target) if target else [f"{ratio:.2f}", "", ""]
    report.table(
        comparison.title,
        ["microseconds a request", "median", "least", "most", "server", "ratio", "target", ""],
        lines,
    )
