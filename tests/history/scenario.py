"""Runs one scenario under tests/cluster/postgres.sh, and checks its history.

    python3 -m tests.history.scenario BINARY NAME SEED FOLDER

The folder gets the daemons' logs, history.txt, and counts.json with what was exercised.
"""

import json
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from ..support.processes import Failure
from . import coverage
from .allowances import settled
from .checker import check
from .cluster import Database, start_members
from .faults import SCENARIOS, Faults, Scenario
from .history import History
from .recorder import Recorder
from .workload import SETS, Workload

CALM_SECONDS = 1
SHOWN_PER_RULE = 3


def exercise(scenario: Scenario, workload: Workload, faults: Faults) -> None:
    workload.start()
    time.sleep(CALM_SECONDS)
    scenario.inflict(faults)
    recorder = workload.recorder
    time.sleep(max(0, max(map(settled, recorder.history.faults)) - recorder.now()))
    workload.stop_clients()
    workload.read_everywhere()
    workload.await_watchers()
    # A daemon that starts afresh shows what is stored.
    faults.restart(0)
    workload.read_everywhere()


def record(history: History, binary: Path, scenario: Scenario, seed: str, folder: Path) -> None:
    database = Database()
    if scenario.standby_is_synchronous is not None:
        database.add_standby(scenario.standby_is_synchronous)
    with ExitStack() as stack:
        members = start_members(stack, binary, database, folder, seed)
        workload = Workload(Recorder(history, members), seed)
        stack.callback(workload.stopping.set)
        stack.callback(workload.has_ended.set)
        try:
            exercise(scenario, workload, Faults(workload, database))
        finally:
            if workload.errors:
                raise workload.errors[0]


def complaints_about(history: History) -> list[str]:
    complaints = []
    counts: Counter[str] = Counter()
    for violation in check(history):
        counts[violation.rule] += 1
        if counts[violation.rule] <= SHOWN_PER_RULE:
            complaints.append(str(violation))
    if counts:
        complaints += map(str, history.faults)
        complaints.append(f"violations: {dict(counts)}")
    return complaints


def run(binary: Path, name: str, seed: str, folder: Path) -> list[str]:
    """Returns what went wrong."""
    scenario = SCENARIOS[name]
    history = History({plan.name: plan.is_durable for plan in SETS})
    complaints = []
    try:
        record(history, binary, scenario, f"{seed} {name}", folder)
    except Failure as failure:
        complaints.append(str(failure))
    (folder / "history.txt").write_text(str(history))
    if complaints:
        return complaints_about(history) + complaints
    counts = coverage.count(history)
    (folder / "counts.json").write_text(json.dumps(counts))
    minimums = {**coverage.MINIMUMS, **dict.fromkeys(scenario.shows, 1)}
    return complaints_about(history) + coverage.shortfalls(counts, minimums)


if __name__ == "__main__":
    found = run(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
    sys.exit("\n".join(found) or None)
