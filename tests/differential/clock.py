"""The wall clock of both daemons, which moves only when it is told to. See set_clock.c."""

import mmap
from pathlib import Path

START_MS = 1_900_000_000_000
YEAR_MS = 365 * 24 * 3600 * 1000


class Clock:
    def __init__(self, library: Path, folder: Path) -> None:
        path = folder / "clock"
        path.write_bytes(bytes(8))
        with path.open("r+b") as file:
            self._microseconds = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self.advance(START_MS)
        self.variables = {
            "LD_PRELOAD": str(library),
            "CLOCK_FILE": str(path),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def advance(self, milliseconds: int = 1000) -> None:
        self._microseconds[0] += 1000 * milliseconds
