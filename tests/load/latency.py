"""How long a segment waits for its reply when requests come at a fixed rate."""

import time
from dataclasses import astuple

from . import report
from .processes import await_idle
from .replay import Waits
from .context import Context
from .throughput import CONNECTIONS


def run(context: Context) -> None:
    scripts = [("aabbd", context.segments), ("nginx", context.segments_to_nginx)]
    samples: dict[str, list[Waits]] = {name: [] for name, _ in scripts}
    await_idle(context.daemon.server)
    for number in range(context.rounds):
        for name, script in reversed(scripts) if number % 2 else scripts:
            with context.client.pacing(script, context.rate, CONNECTIONS) as waits:
                time.sleep(context.seconds)
            samples[name].append(waits)
    medians = {name: report.medians(map(astuple, taken)) for name, taken in samples.items()}
    rows = [
        [name, *(f"{seconds * 1e6:,.0f}" for seconds in values)] for name, values in medians.items()
    ]
    rows.append(
        [
            "ratio",
            *(f"{ours / theirs:.2f}" for ours, theirs in zip(medians["aabbd"], medians["nginx"])),
        ]
    )
    report.table(
        f"Microseconds from when a segment was due to its reply, at {context.rate:,} a second",
        ["", "p50", "p99", "longest"],
        rows,
    )
