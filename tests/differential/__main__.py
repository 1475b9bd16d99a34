"""Sends the same requests to two builds of aabbd, and fails if their replies differ."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from ..support.processes import Failure
from .client import Client
from .clock import Clock
from .findings import Findings
from .scenarios import SCENARIOS
from .session import Session, Side
from .wire import Request


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.differential", description=__doc__)
    add = parser.add_argument
    add("clock", type=Path, help="the library built from set_clock.c")
    add("ours", type=Path, help="the binary under test")
    add("other", type=Path, help="the binary that it must agree with")
    add("--seed", type=int, default=0, help="(0)")
    add("--rounds", type=int, default=12, help="each is about 1,300 requests (12)")
    add("--only", choices=SCENARIOS, action="append", help="run this scenario; repeatable")
    add("--details", action="store_true", help="also list where the wording of detail differs")
    add("--later-release", action="store_true", help="allow what the other refused to differ")
    add("--max-differences", type=int, default=10, help="stop after this many (10)")
    return parser.parse_args()


def require_full_reach(session: Session) -> None:
    with session.running():
        openapi = json.loads(session.send(Request("GET", "/openapi.json")).body)
    gaps = session.reach.gaps(openapi)
    if gaps:
        raise Failure(f"never answered with success: {', '.join(gaps)}")


def compare(options: argparse.Namespace, scratch: Path) -> None:
    findings = Findings(options.later_release, options.details, options.max_differences)
    other = Side(options.other.resolve(), scratch / "other")
    ours = Side(options.ours.resolve(), scratch / "ours")
    session = Session(other, ours, Clock(options.clock.resolve(), scratch), findings)
    for name in options.only or SCENARIOS:
        SCENARIOS[name](Client(session, f"{options.seed} {name}", options.rounds))
    if not options.only:
        require_full_reach(session)
    if findings.differences:
        raise Failure(f"{findings.differences} of {findings.comparisons} replies differ")
    print(f"differential: {findings.comparisons} replies agree")


def main() -> None:
    options = read_options()
    with tempfile.TemporaryDirectory(prefix="aabbd-differential-") as scratch:
        compare(options, Path(scratch))


try:
    main()
except (Failure, OSError) as error:
    sys.exit(f"differential: {error}")
