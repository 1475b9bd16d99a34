"""How findings are summed up and printed."""

from collections.abc import Iterable, Sequence
from statistics import median


def medians(samples: Iterable[Sequence[float]]) -> list[float]:
    """Of each column."""
    return [median(column) for column in zip(*samples)]


def table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(heading, *rows)]
    print(f"\n{title}")
    for first, *rest in (heading, *rows):
        print(
            "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip(),
            flush=True,
        )


def at_least(value: float, target: float) -> list[str]:
    """The cells for the value, its target and the verdict, like the next."""
    return [f"{value:.2f}", f">= {target:g}", "met" if value >= target else "MISSED"]


def at_most(value: float, target: float, unit: str = "") -> list[str]:
    return [f"{value:.2f}{unit}", f"<= {target:g}{unit}", "met" if value <= target else "MISSED"]
