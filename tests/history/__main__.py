"""Records what concurrent clients of three daemons see through faults, and checks the history."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from ..support.processes import Failure
from . import coverage
from .faults import SCENARIOS


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.history", description=__doc__)
    add = parser.add_argument
    add("binary", type=Path, help="the daemon under test")
    add("--seed", type=int, default=0, help="(0)")
    add("--seconds", type=float, default=0, help="go on with the next seeds for this long (0)")
    add("--only", choices=SCENARIOS, action="append", help="run this scenario; repeatable")
    add("--jobs", type=int, default=2, help="how many scenarios run at once (2)")
    add("--counts", action="store_true", help="list what was exercised")
    return parser.parse_args()


def run_scenario(binary: Path, seed: int, name: str) -> Counter[str]:
    """Each has a database of its own, since a failover uses one up."""
    folder = Path(tempfile.mkdtemp(prefix="aabbd-history-"))
    command = ["sh", "tests/cluster/postgres.sh", "with", sys.executable, "-B", "-m"]
    command += ["tests.history.scenario", str(binary.resolve()), name, str(seed), str(folder)]
    if subprocess.run(command).returncode != 0:
        raise Failure(f"--only {name} --seed {seed} failed; its history and logs are in {folder}")
    counts: Counter[str] = Counter(json.loads((folder / "counts.json").read_text()))
    shutil.rmtree(folder)
    print(f"history: {name}, seed {seed}: {counts['reply']} replies agree", flush=True)
    return counts


def main() -> None:
    options = read_options()
    deadline = time.monotonic() + options.seconds
    totals: Counter[str] = Counter()
    for seed in count(options.seed):
        with ThreadPoolExecutor(options.jobs) as pool:
            run = partial(run_scenario, options.binary, seed)
            totals = sum(pool.map(run, options.only or SCENARIOS), totals)
        if time.monotonic() > deadline:
            break
    if options.counts:
        print("\n".join(f"{number:8} {name}" for name, number in sorted(totals.items())))
    if not options.only and (shortfalls := coverage.shortfalls(totals, coverage.TOTAL_MINIMUMS)):
        raise Failure(f"too little was exercised: {'; '.join(shortfalls)}")


try:
    main()
except (Failure, OSError) as error:
    sys.exit(f"history: {error}")
