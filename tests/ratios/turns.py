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
    by_rate: bool = False  # the target is instead the share of the baseline's rate to keep


def describe(contender: Contender, samples: list[Sample]) -> list[str]:
    middle = Sample(*report.medians(samples))
    spans = (middle.seconds, min(samples).seconds, max(samples).seconds, middle.server_seconds)
    return [contender.name, *(f"{1e6 * span:,.1f}" if span else "" for span in spans)]


def judge(comparison: Comparison, ours: float, baseline: float) -> list[str]:
    if comparison.target is None:
        return [f"{ours / baseline:.2f}", "", ""]
    if comparison.by_rate:
        return report.at_least(baseline / ours, comparison.target)
    return report.at_most(ours / baseline, comparison.target)


def run(comparison: Comparison, rounds: int) -> None:
    contenders = [comparison.ours, *comparison.baselines]
    samples: dict[Contender, list[Sample]] = {each: [] for each in contenders}
    for number in range(rounds):
        for each in reversed(contenders) if number % 2 else contenders:
            samples[each].append(each.take_turn())
    ours, *baselines = (report.medians(samples[each])[0] for each in contenders)
    lines = [[*describe(each, samples[each]), "", "", ""] for each in contenders]
    lines[0][-3:] = judge(comparison, ours, min(baselines))
    report.table(
        comparison.title,
        ["microseconds a request", "median", "least", "most", "server", "ratio", "target", ""],
        lines,
    )
