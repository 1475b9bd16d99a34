"""Measures digging, undo, choosing by data and clearance, each against a baseline.

An error or a wrong answer fails; a missed target does not.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from ..load.command_line import between
from ..ratios import command, turns
from ..ratios.boxes import read_boxes
from ..ratios.context import Context
from . import clearance, digging, pairs, restore, where
from .worlds import Scattered, Voxels, World, hills

AnyWorld = TypeVar("AnyWorld", bound=World)
Row = Callable[[Context, AnyWorld], Iterator[turns.Comparison]]

VOXEL_ROWS: dict[str, Row[Voxels]] = {
    "carve": digging.carve,
    "dig": digging.dig,
    "nearest": clearance.nearest,
}
SCATTERED_ROWS: dict[str, Row[Scattered]] = {
    "restore": restore.restore,
    "where": where.where,
    "nearest": clearance.nearest,
    "pairs": pairs.pairs,
}
VOXELS_FOR_EACH_DIG = 15  # in the hills


def new_parser() -> argparse.ArgumentParser:
    parser = command.new_parser("editing", __doc__, list(VOXEL_ROWS | SCATTERED_ROWS), requests=20)
    add = parser.add_argument
    add("scenes", type=Path, nargs="*", help="bulk files of voxels, plain or gzip (hills)")
    add("--digs", type=between(int, 100, 100_000), default=10_000, help="(10000)")
    add("--chunk", type=between(int, 2, 32), default=16, help="voxels along its side (16)")
    return parser


def run_rows(
    options: argparse.Namespace,
    rows: Mapping[str, Row[AnyWorld]],
    context: Context,
    world: AnyWorld,
) -> None:
    print(f"\n== {world.name}: {len(world.boxes):,} boxes", flush=True)
    for name in options.rows:
        if name in rows:
            for comparison in rows[name](context, world):
                turns.run(comparison, options.rounds)


def voxel_worlds(options: argparse.Namespace, context: Context) -> Iterator[Voxels]:
    for path in options.scenes:
        yield Voxels(path.name, read_boxes(context, path), options.chunk, options.digs)
    if not options.scenes:
        boxes = hills(VOXELS_FOR_EACH_DIG * options.digs)
        yield Voxels("hills", boxes, options.chunk, options.digs)


def measure(options: argparse.Namespace) -> None:
    with command.new_context(options) as context:
        if VOXEL_ROWS.keys() & options.rows:
            for world in voxel_worlds(options, context):
                run_rows(options, VOXEL_ROWS, context, world)
        if SCATTERED_ROWS.keys() & options.rows:
            run_rows(options, SCATTERED_ROWS, context, Scattered(options.large))


command.run(new_parser(), measure)
