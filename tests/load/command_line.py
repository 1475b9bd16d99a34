"""How a benchmark reads its options, and how it is stopped."""

import argparse
import signal
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from ..support.processes import Failure

STOP_SIGNALS = (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM)

Number = TypeVar("Number", int, float)


def between(kind: Callable[[str], Number], least: Number, most: Number) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return kind(text)

    return number


def add_rows(parser: argparse.ArgumentParser, rows: list[str]) -> None:
    def row_names(text: str) -> list[str]:
        names = list(dict.fromkeys(text.split(",")))
        for name in names:
            if name not in rows:
                raise argparse.ArgumentTypeError(f'"{name}" is none of {", ".join(rows)}')
        return names

    parser.add_argument(
        "--rows",
        type=row_names,
        default=rows,
        help=f"some of {', '.join(rows)}, joined by commas (all)",
    )


def add_large(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--large",
        type=between(int, 10_000, 10_000_000),
        default=1_000_000,
        help="boxes in the large set (1000000)",
    )


def add_deadline(parser: argparse.ArgumentParser, seconds: int) -> None:
    parser.add_argument(
        "--deadline",
        type=between(int, 1, 86_400),
        default=seconds,
        help=f"seconds before the run gives up ({seconds})",
    )


def on_stop_signal(number: int, _frame: FrameType | None) -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # a second one would cut the cleanup short
    raise Failure("the deadline has passed" if number == signal.SIGALRM else "stopped")


def fail_when_stopped(deadline_seconds: int) -> None:
    """A signal or the deadline then raises Failure, so that the servers are cleaned up."""
    for each in STOP_SIGNALS:
        signal.signal(each, on_stop_signal)
    signal.alarm(deadline_seconds)
