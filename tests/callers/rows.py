"""The comparisons: who takes part, what they are asked, and how their answers must agree."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

import numpy as np

from packed import Client

from ..load.processes import CLIENT_CORE, SERVER_CORE
from ..load.world import TICK_MOVES, TICK_SEGMENTS
from . import checks, node, ours, peers
from .context import Context, Daemon
from .scene import Arrays, Scene
from .turns import Contender, Peer, Row, timed

QUERIES = 16_384
LARGE_QUERIES = 262_144
TICKS_A_TURN = 20

OPEN3D_TARGET = 1.5
SCIPY_TARGET = 1.3
RTREE_TARGET = 10
RAPIER_TARGET = 15
TWO_CORES_TARGET = 1.6


def by_numpy(
    daemon: Daemon, ask: Callable[[Client, Arrays], Arrays], name: str = "aabbd"
) -> Contender:
    return Contender(name, timed(partial(ask, daemon.client)), daemon)


def rays_from_outside(scene: Scene, daemon: Daemon, count: int) -> Arrays:
    """A ray that starts in a box hits it at once, but hits its triangles only on the way out."""
    points = scene.points(count + count // 8)
    op = {"each": {"point": points}, "result": "any"}
    outside = points[daemon.client.call("world", "containing", op)["counts"] == 0]
    return {"rays": scene.rays(outside[:count])}


def open3d(context: Context) -> Peer:
    contender = Contender("Open3D", timed(peers.open3d_first_hits(context.scene)))
    return Peer(contender, partial(checks.same_first_hits, context.scene), OPEN3D_TARGET)


def first_hits(context: Context) -> Row:
    daemon = context.start_daemon()
    return Row(
        f"{QUERIES:,} first hits from NumPy",
        lambda: rays_from_outside(context.scene, daemon, QUERIES),
        by_numpy(daemon, ours.first_hits),
        [open3d(context)] if context.peers else [],
    )


def scipy(context: Context) -> Peer:
    """It knows only the centers. aabbd is timed among the boxes, so a second daemon has the
    centers as points, for the check."""
    scene, checker = context.scene, context.start_daemon()
    checker.load(np.hstack([scene.centers, scene.centers]))

    def agree(question: Arrays, our: Arrays, their: Arrays) -> bool:
        points, among_centers = question["points"], ours.nearest(checker.client, question)
        return (
            checks.same_distances(among_centers["distance"], their["distance"])
            and checks.none_nearer(scene.centers, 0 * scene.halves, points, among_centers, their)
            and checks.none_nearer(scene.centers, scene.halves, points, our, their)
        )

    contender = Contender("SciPy, on the centers", timed(peers.scipy_nearest(scene)))
    return Peer(contender, agree, SCIPY_TARGET)


def nearest(context: Context) -> Row:
    return Row(
        f"{QUERIES:,} nearest from NumPy",
        lambda: {"points": context.scene.points(QUERIES)},
        by_numpy(context.start_daemon(), ours.nearest),
        [scipy(context)] if context.peers else [],
    )


def rtree(context: Context) -> Peer:
    contender = Contender("rtree", timed(peers.rtree_overlaps(context.scene)))
    return Peer(contender, checks.same_overlaps, RTREE_TARGET)


def overlaps(context: Context) -> Row:
    return Row(
        f"{QUERIES:,} overlaps from NumPy",
        lambda: {"areas": context.scene.areas(QUERIES)},
        by_numpy(context.start_daemon(), ours.overlaps),
        [rtree(context)] if context.peers else [],
    )


def rapier(context: Context, stepper: str, target: float | None = None) -> Peer:
    answer = node.start(context, "rapier", context.peers, stepper)
    agree = partial(checks.same_ticks, deepcopy(context.scene))
    return Peer(Contender(f"Rapier, by its {stepper}'s step", answer), agree, target)


def tick(context: Context) -> Row:
    daemon = context.start_daemon()
    steppers = {"pipeline": RAPIER_TARGET, "world": None} if context.peers else {}
    return Row(
        f"A tick of {TICK_MOVES:,} moves and {TICK_SEGMENTS:,} segments from Node.js",
        lambda: context.scene.ticks(TICKS_A_TURN),
        Contender("aabbd", node.start(context, "aabbd", daemon.url), daemon),
        [rapier(context, stepper, target) for stepper, target in steppers.items()],
        TICKS_A_TURN,
    )


def two_cores(context: Context) -> Row:
    one, two = context.start_daemon(), context.start_daemon(f"{CLIENT_CORE},{SERVER_CORE}")
    return Row(
        f"{LARGE_QUERIES:,} first hits from NumPy",
        lambda: rays_from_outside(context.scene, one, LARGE_QUERIES),
        by_numpy(two, ours.first_hits, "aabbd on two cores"),
        [Peer(by_numpy(one, ours.first_hits, "aabbd on one"), checks.identical, TWO_CORES_TARGET)],
    )


ROWS: dict[str, Callable[[Context], Row]] = {
    "first-hits": first_hits,
    "nearest": nearest,
    "overlaps": overlaps,
    "tick": tick,
    "two-cores": two_cores,
}
