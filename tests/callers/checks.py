"""Whether two contenders gave the same answer."""

import numpy as np

from .scene import Array, Arrays, Scene

MARGIN = 0.001  # in metres: more than a peer's 32-bit arithmetic can be wrong by


def identical(_question: Arrays, ours: Arrays, theirs: Arrays) -> bool:
    return all(np.array_equal(ours[name], theirs[name]) for name in theirs)


def entry(rays: Array, centers: Array, halves: Array) -> Array:
    """The t at which each segment enters its box, or infinity."""
    origins, ways = np.hsplit(rays.astype(np.float64), 2)
    with np.errstate(divide="ignore"):
        sides = np.array([centers - origins - halves, centers - origins + halves]) / ways
    enters = np.maximum(sides.min(axis=0).max(axis=1), 0)
    leaves = np.minimum(sides.max(axis=0).min(axis=1), 1)
    return np.where(enters <= leaves, enters, np.inf)


def same_first_hits(scene: Scene, question: Arrays, ours: Arrays, theirs: Arrays) -> bool:
    """Rounding may decide whether a segment grazes a box, or which of two it meets first. So each
    hit must lie on its box, and be no further than the other's, both to within the margin."""

    def entry_of(hits: Arrays, growth: float) -> Array:
        ids = hits["id"]
        ts = entry(question["rays"], scene.centers[ids], scene.halves[ids] + growth)
        return np.where(ids < 0, np.inf, ts)

    latest = np.minimum(entry_of(ours, -MARGIN), entry_of(theirs, -MARGIN))
    return all(
        ((entry_of(hits, MARGIN) <= hits["t"]) & (hits["t"] <= latest)).all()
        for hits in (ours, theirs)
    )


def same_ticks(scene: Scene, ticks: Arrays, ours: Arrays, theirs: Arrays) -> bool:
    """It moves the scene's boxes as the ticks did."""
    for tick, ids in enumerate(ticks["id"]):
        scene.centers[ids] = ticks["center"][tick]
        rays = np.hstack([ticks["from"][tick], ticks["by"][tick]])
        answers = ({name: hits[name][tick] for name in hits} for hits in (ours, theirs))
        if not same_first_hits(scene, {"rays": rays}, *answers):
            return False
    return True


def same_distances(ours: Array, theirs: Array) -> bool:
    return np.allclose(ours, theirs, rtol=1e-12, atol=0)


def none_nearer(centers: Array, halves: Array, points: Array, ours: Arrays, theirs: Arrays) -> bool:
    """Our distance must be that of the box that we name, and the box that the peer names must be
    no nearer."""

    def distances(ids: Array) -> Array:
        gaps = abs(points.astype(np.float64) - centers[ids]) - halves[ids]
        return np.array(np.linalg.norm(np.maximum(gaps, 0), axis=1))

    named = distances(ours["id"])
    return same_distances(ours["distance"], named) and all(named <= distances(theirs["id"]))


def same_overlaps(_question: Arrays, ours: Arrays, theirs: Arrays) -> bool:
    def in_order(hits: Arrays) -> Array:
        rows = np.repeat(np.arange(len(hits["counts"])), hits["counts"].astype(np.int64))
        return np.array(hits["id"][np.lexsort((hits["id"], rows))])

    same_counts = np.array_equal(ours["counts"], theirs["counts"])
    return same_counts and np.array_equal(in_order(ours), in_order(theirs))
