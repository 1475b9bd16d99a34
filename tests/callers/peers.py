"""The libraries of Python, each built for the scene with the settings that made it fastest.

Each is imported only when it is needed, so that aabbd can be measured without them.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from .scene import Arrays, Scene

Library = Callable[[Arrays], Arrays]

# The corners of a box, as which side of its center each is on, and two triangles for each face.
CORNERS = np.array(list(product((-1, 1), repeat=3)), np.float32)
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = np.array([corners for a, b, c, d in FACES for corners in ((a, b, c), (a, c, d))])


def open3d_first_hits(scene: Scene) -> Library:
    """All the boxes are one mesh."""
    import open3d

    tensor = open3d.core.Tensor.from_numpy
    vertices = scene.centers[:, None] + scene.halves[:, None] * CORNERS
    triangles = len(CORNERS) * np.arange(scene.count)[:, None, None] + TRIANGLES
    world = open3d.t.geometry.RaycastingScene(nthreads=1)
    world.add_triangles(
        tensor(vertices.reshape(-1, 3)), tensor(triangles.reshape(-1, 3).astype(np.uint32))
    )

    def first_hits(question: Arrays) -> Arrays:
        hits = world.cast_rays(tensor(question["rays"]), nthreads=1)
        ts, ids = hits["t_hit"].numpy(), hits["primitive_ids"].numpy() // len(TRIANGLES)
        return {"id": np.where(ts < np.inf, ids.astype(np.int32), -1), "t": ts}

    return first_hits


def scipy_nearest(scene: Scene) -> Library:
    from scipy.spatial import cKDTree

    tree = cKDTree(scene.centers, leafsize=32, balanced_tree=False)

    def nearest(question: Arrays) -> Arrays:
        distances, ids = tree.query(question["points"], workers=1)
        return {"id": ids, "distance": distances}

    return nearest


def rtree_overlaps(scene: Scene) -> Library:
    from rtree.index import Index, Property

    settings = Property(
        dimension=3,
        leaf_capacity=16,
        index_capacity=16,
        fill_factor=0.99,
        near_minimum_overlap_factor=4,
    )
    lows, highs = np.hsplit(scene.boxes().astype(np.float64), 2)
    tree = Index((np.arange(scene.count), lows.copy(), highs.copy()), properties=settings)

    def overlaps(question: Arrays) -> Arrays:
        ids, counts = tree.intersection_v(*np.hsplit(question["areas"], 2))
        return {"id": ids, "counts": counts}

    return overlaps
