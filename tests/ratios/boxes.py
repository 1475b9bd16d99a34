"""Arrays of boxes. A box is a row of six numbers: its min, and then its max."""

import gzip
import json
from pathlib import Path

import numpy as np

from .context import Array, Context

ALL_LAYERS = 0xFFFFFFFF


def centers(boxes: Array) -> Array:
    return np.array(boxes[..., :3] / 2 + boxes[..., 3:] / 2)


def moved(boxes: Array, by: Array) -> Array:
    return np.array(boxes + np.concatenate([by, by], axis=-1))


def boxes_around(middles: Array, size: Array) -> Array:
    return np.concatenate([middles - size / 2, middles + size / 2], axis=-1)


def exported_boxes(context: Context, set_name: str, mask: int = ALL_LAYERS) -> Array:
    items = map(json.loads, context.export(set_name).splitlines())
    return np.array([item["min"] + item["max"] for item in items if item["layers"] & mask], float)


def read_boxes(context: Context, path: Path, mask: int = ALL_LAYERS) -> Array:
    """The daemon reads the file, so it may have any form that a bulk body may."""
    content = path.read_bytes()
    context.load("file", gzip.decompress(content) if path.suffix == ".gz" else content)
    boxes = exported_boxes(context, "file", mask)
    context.drop("file")
    return boxes
