"""Runs tools/check_layers.py on small trees, each with one fault planted."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "tools/check_layers.py"
LAYERS = "core  # lowest\napp/left app/right\napp\n"
SOUND_TREE = {
    "core/include/aabb/box.h": "#include <stdio.h>",
    "core/a.h": "#include <aabb/box.h>",
    "core/a.c": '#include "core/a.h"\n#include "core/b.h"',
    "core/b.h": "",
    "app/left/left.h": '#include "core/a.h"',
    "app/right/right.h": "",
    "app/main.h": '#include "app/left/left.h"\n#include "app/right/right.h"',
    "tests/helper.h": "",
}


def check(planted: dict[str, str], layers: str = LAYERS) -> tuple[int, list[str]]:
    """The exit status and the lines of the report."""
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**SOUND_TREE, **planted, "layers.txt": layers}.items():
            file = Path(root, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        command = [sys.executable, str(CHECKER), "layers.txt"]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    return result.returncode, sorted(result.stderr.splitlines())


class CheckLayersTest(unittest.TestCase):
    def test_a_sound_tree_passes(self) -> None:
        self.assertEqual(check({}), (0, []))

    def test_an_include_that_points_up_fails_however_it_is_written(self) -> None:
        fault = "core/c.c:2: includes app/main.h, but app is not below core"
        for line in '#include "app/main.h"', "# include <app/main.h>", '#include "../app/main.h"':
            self.assertEqual(check({"core/c.c": f"\n{line}"}), (1, [fault]))

    def test_folders_on_one_line_may_not_include_each_other(self) -> None:
        fault = "app/right/x.c:1: includes app/left/left.h, but app/left is not below app/right"
        self.assertEqual(check({"app/right/x.c": '#include "app/left/left.h"'}), (1, [fault]))

    def test_an_include_from_outside_the_layers_fails(self) -> None:
        fault = "app/main.c:1: includes tests/helper.h, which is in no layer"
        self.assertEqual(check({"app/main.c": '#include "tests/helper.h"'}), (1, [fault]))

    def test_a_cycle_through_source_files_fails(self) -> None:
        planted = {"core/b.c": '#include "core/c.h"', "core/c.h": '#include "core/a.h"'}
        faults = [
            "core/a.c:2: includes core/b.h, in a cycle of 3 modules",
            "core/b.c:1: includes core/c.h, in a cycle of 3 modules",
            "core/c.h:1: includes core/a.h, in a cycle of 3 modules",
        ]
        self.assertEqual(check(planted), (1, faults))

    def test_a_layer_that_has_gone_fails(self) -> None:
        self.assertEqual(check({}, LAYERS + "old\n"), (1, ["old: is a layer, but no folder"]))


if __name__ == "__main__":
    unittest.main()
