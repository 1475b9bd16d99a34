"""Fails if an include points up the layers, or if modules include each other in a cycle.

Usage: check_layers.py LAYERS, from the top of the tree. LAYERS is a file like tools/layers.txt. A
module is the files that differ only in their suffix, such as x.c and x.h.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SUFFIXES = {".c", ".cpp", ".h"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
# Where the compiler looks, after the folder of the including file.
INCLUDE_PATH = [Path("."), Path("core/include")]

Layers = dict[Path, int]  # the height of each, from 0 for the lowest


class Include(NamedTuple):
    source: Path
    line: int
    target: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.target}"


def read_layers(path: Path) -> Layers:
    lines = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    return {Path(word): height for height, line in enumerate(lines) for word in line}


def layer_of(file: Path, layers: Layers) -> Path | None:
    return next((folder for folder in file.parents if folder in layers), None)


def resolve(name: str, source: Path) -> Path | None:
    """The file that is included, or None if it is the system's."""
    candidates = (Path(os.path.normpath(root / name)) for root in [source.parent, *INCLUDE_PATH])
    return next((file for file in candidates if file.is_file()), None)


def find_includes(layers: Layers) -> Iterator[Include]:
    files = {file for folder in layers for file in folder.rglob("*") if file.suffix in SUFFIXES}
    for source in sorted(files):
        for number, line in enumerate(source.read_text().splitlines(), start=1):
            match = INCLUDE.match(line)
            target = resolve(match[1], source) if match else None
            if target:
                yield Include(source, number, target)


def find_missing_folders(layers: Layers) -> Iterator[str]:
    return (f"{folder}: is a layer, but no folder" for folder in layers if not folder.is_dir())


def find_upward_includes(includes: list[Include], layers: Layers) -> Iterator[str]:
    for include in includes:
        own, other = layer_of(include.source, layers), layer_of(include.target, layers)
        if other is None:
            yield f"{include}, which is in no layer"
        elif own is not None and other != own and layers[other] >= layers[own]:
            yield f"{include}, but {other} is not below {own}"


def find_cycle(includes: list[Include]) -> Iterator[str]:
    """The includes of one cycle among modules, if there is any."""
    needs: dict[Path, dict[Path, Include]] = {}
    for include in includes:
        module, needed = include.source.with_suffix(""), include.target.with_suffix("")
        if needed != module:
            needs.setdefault(module, {}).setdefault(needed, include)
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]  # each module is needed by the next
        for needed, module in zip(cycle, cycle[1:]):
            yield f"{needs[module][needed]}, in a cycle of {len(cycle) - 1} modules"


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    layers = read_layers(Path(sys.argv[1]))
    includes = list(find_includes(layers))
    faults = [
        *find_missing_folders(layers),
        *find_upward_includes(includes, layers),
        *find_cycle(includes),
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
