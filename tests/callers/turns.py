"""Puts one question to every contender in turn, round after round, and compares their medians."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..load import report
from ..load.processes import processor_seconds
from ..support.processes import Failure
from .context import Daemon
from .scene import Arrays


class Answer(NamedTuple):
    arrays: Arrays  # "id" has the hits, and -1 for a miss
    seconds: float
    caller_seconds: float  # of processor time


class Contender(NamedTuple):
    name: str
    answer: Callable[[Arrays], Answer]
    daemon: Daemon | None = None


class Peer(NamedTuple):
    contender: Contender
    agrees: Callable[[Arrays, Arrays, Arrays], bool]  # takes a question, our answer and its own
    target: float | None  # how many times as fast aabbd should be


class Row(NamedTuple):
    title: str
    question: Callable[[], Arrays]
    ours: Contender
    peers: list[Peer]
    repeats: int = 1  # how many times a question holds the work that the title names


class Sample(NamedTuple):
    seconds: float
    caller_seconds: float
    daemon_seconds: float


def timed(work: Callable[[Arrays], Arrays]) -> Callable[[Arrays], Answer]:
    def answer(question: Arrays) -> Answer:
        began, used = time.perf_counter(), time.process_time()
        arrays = work(question)
        return Answer(arrays, time.perf_counter() - began, time.process_time() - used)

    return answer


def daemon_seconds(contender: Contender) -> float:
    return processor_seconds(contender.daemon.pid) if contender.daemon else 0


def play_round(row: Row, backwards: bool) -> list[Sample]:
    """A daemon's time is read around the whole round, to count what it does in the background."""
    contenders = [row.ours, *(peer.contender for peer in row.peers)]
    step = -1 if backwards else 1
    question = row.question()
    before = list(map(daemon_seconds, contenders))
    answers = [each.answer(question) for each in contenders[::step]][::step]
    if not (answers[0].arrays["id"] >= 0).any():
        raise Failure(f"{row.title}: aabbd found nothing")
    for peer, answer in zip(row.peers, answers[1:]):
        if not peer.agrees(question, answers[0].arrays, answer.arrays):
            raise Failure(f"{row.title}: {peer.contender.name} gave another answer")
    return [
        Sample(*(span / row.repeats for span in (*answer[1:], daemon_seconds(each) - used)))
        for each, answer, used in zip(contenders, answers, before)
    ]


def describe(contender: Contender, samples: Sequence[Sample]) -> list[str]:
    middle = Sample(*report.medians(samples))
    spans = (middle.seconds, min(samples).seconds, max(samples).seconds, *middle[1:])
    return [contender.name, *(f"{1000 * span:.2f}" if span else "" for span in spans)]


def run(row: Row, rounds: int) -> None:
    play_round(row, False)  # to warm up
    ours, *theirs = zip(*(play_round(row, number % 2 == 0) for number in range(rounds)))
    lines = [[*describe(row.ours, ours), "", "", ""]]
    for peer, samples in zip(row.peers, theirs):
        ratio = report.medians(samples)[0] / report.medians(ours)[0]
        verdict = report.at_least(ratio, peer.target) if peer.target else [f"{ratio:.2f}", "", ""]
        lines.append([*describe(peer.contender, samples), *verdict])
    report.table(
        f"{row.title}: milliseconds in all, and of each side's processor time",
        ["", "median", "least", "most", "caller", "daemon", "ratio", "target", ""],
        lines,
    )
