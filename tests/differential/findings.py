"""Compares two replies to one request, and prints what differs."""

import difflib
import os
import re

from ..support.processes import Failure
from . import comparable
from .wire import Reply, Request

MAX_LINE = 600
MAX_LINES = 60


def excerpt(text: str, start: int = 0) -> str:
    shown = text[start : start + MAX_LINE].encode(errors="backslashreplace").decode()
    return ("..." if start else "") + shown + ("..." if len(text) > start + MAX_LINE else "")


def print_request(request: Request) -> None:
    print(excerpt(f"{request.method} {request.target} {dict(request.headers) or ''}"))
    print(excerpt(request.body.decode(errors="backslashreplace")))


def print_lines(other: list[str], ours: list[str]) -> None:
    """Long lines are shown from just before their first difference."""
    shown: list[str] = []
    for kind, i, i_end, j, j_end in difflib.SequenceMatcher(None, other, ours).get_opcodes():
        if kind != "equal":
            same = len(os.path.commonprefix([other[i], ours[j]])) if kind == "replace" else 0
            start = max(0, same - MAX_LINE // 2)
            shown += [f"  other: {excerpt(line, start)}" for line in other[i:i_end]]
            shown += [f"  ours:  {excerpt(line, start)}" for line in ours[j:j_end]]
    print(*shown[:MAX_LINES], sep="\n")
    if len(shown) > MAX_LINES:
        print(f"  and {len(shown) - MAX_LINES} more lines")


class Findings:
    def __init__(self, later_release: bool, lists_details: bool, max_differences: int) -> None:
        self.later_release = later_release
        self.comparisons = 0
        self.differences = 0
        self._lists_details = lists_details
        self._max_differences = max_differences
        self._listed_details: set[str] = set()

    def compare(self, request: Request, other: Reply, ours: Reply) -> None:
        """Raises Failure at the last difference allowed, since one tends to cause the next."""
        self.comparisons += 1
        may_grow = self.later_release and comparable.is_description(request, other)
        expected = comparable.lines(request, other, names_only=may_grow)
        found = comparable.lines(request, ours, names_only=may_grow)
        if may_grow:
            expected, found = sorted(set(expected)), sorted(set(expected) & set(found))
        if self.later_release:
            found = comparable.without_new_cors_names(found, expected)
            found = comparable.without_new_charset(found, expected)
            if comparable.gains_length(other, ours):
                expected, found = map(comparable.without_framing, (expected, found))
        if expected != found:
            self._report(request, expected, found)
        elif self._lists_details:
            for pair in zip(comparable.details(other), comparable.details(ours)):
                self._list_detail(*pair)

    def _report(self, request: Request, expected: list[str], found: list[str]) -> None:
        self.differences += 1
        print(f"\nDifference {self.differences}, in comparison {self.comparisons}:")
        print_request(request)
        print_lines(expected, found)
        if self.differences == self._max_differences:
            raise Failure(f"stopped at difference {self.differences}")

    def _list_detail(self, other: str, ours: str) -> None:
        """Lists a change of wording once, whatever names and values it quotes."""
        wording = re.sub(r'\\".*?\\"|\d+|(?<=, not )[^\n]*', "", f"{other}\n{ours}")
        if other != ours and wording not in self._listed_details:
            self._listed_details.add(wording)
            print(f"\nWording of a detail:\n  other: {other}\n  ours:  {ours}")
