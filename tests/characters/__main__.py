"""Measures the operations that move characters and judge shots, each against a simpler one.

An error or a wrong answer fails; a missed target does not.
"""

import argparse
from pathlib import Path

from ..load.command_line import between
from ..ratios import command, turns
from . import interpolation, match, movement, visibility
from .level import Level

ROWS = {
    "slide": movement.slide,
    "at-time": interpolation.at_time,
    "visible": visibility.visible,
    "fit": movement.fit,
    "match": match.tick,
}


def new_parser() -> argparse.ArgumentParser:
    parser = command.new_parser("characters", __doc__, list(ROWS), requests=200)
    add = parser.add_argument
    add("levels", type=Path, nargs="+", help="bulk files, plain or gzip, with Y up")
    add("--height", type=between(float, 0.1, 1e6), default=1.75, help="of a player (1.75)")
    return parser


def measure(options: argparse.Namespace) -> None:
    for path in options.levels:
        with command.new_context(options) as context:
            level = Level(context, path, options.height)
            print(f"\n{path.name}: {len(level.boxes):,} boxes", flush=True)
            for name in options.rows:
                level.reseed()
                for comparison in ROWS[name](context, level):
                    turns.run(comparison, options.rounds)


command.run(new_parser(), measure)
