"""The checks of answers, which otherwise run only where the peers are installed."""

import unittest

import numpy as np

from . import checks
from .scene import Arrays, Scene


def three_boxes() -> Scene:
    """Cubes of 2 m, around 10, 20 and 30 on the x axis."""
    scene = Scene(3)
    scene.centers = np.array([[10, 0, 0], [20, 0, 0], [30, 0, 0]], np.float32)
    scene.halves = np.ones((3, 3), np.float32)
    return scene


def arrays(**columns: object) -> Arrays:
    return {name: np.array(column) for name, column in columns.items()}


FIRST, SECOND = arrays(id=[0], t=[0.09]), arrays(id=[1], t=[0.19])
MISS = arrays(id=[-1], t=[np.inf])


class Checks(unittest.TestCase):
    def agree_at(self, height: float, ours: Arrays, theirs: Arrays) -> bool:
        question = arrays(rays=[[0, height, 0, 100, 0, 0]])
        agree = checks.same_first_hits(three_boxes(), question, ours, theirs)
        self.assertEqual(agree, checks.same_first_hits(three_boxes(), question, theirs, ours))
        return agree

    def test_first_hits_may_differ_only_by_rounding(self) -> None:
        self.assertTrue(self.agree_at(0, FIRST, arrays(id=[0], t=[0.090001])))
        self.assertTrue(self.agree_at(1, FIRST, MISS))
        self.assertTrue(self.agree_at(2, MISS, MISS))
        self.assertFalse(self.agree_at(1.01, FIRST, MISS))
        for wrong in (MISS, SECOND, arrays(id=[1], t=[0.09]), arrays(id=[0], t=[0.0901])):
            self.assertFalse(self.agree_at(0, FIRST, wrong))

    def test_a_tick_is_judged_after_its_moves(self) -> None:
        ticks = arrays(id=[[0]], center=[[[10, 5, 0]]], by=[[[100, 0, 0]]])
        ticks["from"] = np.zeros((1, 1, 3))
        fresh, stale = arrays(id=[[1]], t=[[0.19]]), arrays(id=[[0]], t=[[0.09]])
        self.assertTrue(checks.same_ticks(three_boxes(), ticks, fresh, fresh))
        self.assertFalse(checks.same_ticks(three_boxes(), ticks, fresh, stale))

    def test_the_nearest_box_has_its_true_distance(self) -> None:
        def accepts(box: int, distance: float) -> bool:
            scene, ours = three_boxes(), arrays(id=[box], distance=[distance])
            return checks.none_nearer(scene.centers, scene.halves, np.zeros((1, 3)), ours, FIRST)

        self.assertTrue(accepts(0, 9))
        self.assertFalse(accepts(0, 10))
        self.assertFalse(accepts(1, 19))

    def test_overlaps_may_differ_only_in_order_within_a_row(self) -> None:
        def accepts(ids: list[int], counts: list[int]) -> bool:
            ours = arrays(id=[0, 1, 2], counts=[2, 1])
            return checks.same_overlaps({}, ours, arrays(id=ids, counts=counts))

        self.assertTrue(accepts([1, 0, 2], [2, 1]))
        self.assertFalse(accepts([0, 2, 1], [2, 1]))
        self.assertFalse(accepts([0, 1, 2], [1, 2]))
