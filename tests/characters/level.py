"""A level, the players that suit its scale, and places in it where they can stand. Y is up."""

from pathlib import Path

import numpy as np

from packed import Json

from ..load.world import Box, bulk_body
from ..ratios.boxes import boxes_around, centers, read_boxes
from ..ratios.context import Array, Context, require

LEVEL = "level"  # the set's name
SOLID = 1  # its layer
PLAYER = 2
SKIN = 1e-4
TICK_MS = 1000 / 60
UP = np.array([0.0, 1, 0])
CANDIDATE_SPOTS = 8192


def bulk_of(boxes: Array) -> bytes:
    """No id is a number, so `id_number` tells these boxes from the players."""
    return bulk_body(Box(box[:3], box[3:]) for box in boxes.tolist())


def has_contact(reply: Json, chosen: Array) -> Array:
    """For each row of a slide, whether any of its contacts is among the chosen."""
    rows = np.arange(len(reply["counts"]))
    return np.isin(rows, np.repeat(rows, reply["counts"])[chosen])


def is_grounded(reply: Json) -> Array:
    return has_contact(reply, reply["columns"]["normal"][:, 1] > 0)


def is_at_wall(reply: Json) -> Array:
    return has_contact(reply, reply["columns"]["normal"][:, 1] == 0)


class Level:
    """Loads the file's solid boxes as the set LEVEL."""

    def __init__(self, context: Context, path: Path, height: float) -> None:
        self.height = height
        self.size = height * np.array([15 / 28, 1, 15 / 28])
        self.stride = height / 10  # in a tick
        self.fall = height / 250  # what gravity adds to a tick's move
        self.stepping: Json = {"step": [0, height * 9 / 28, 0]}
        self.walking = {**self.stepping, "tread": height / 7, "snap": [0, -height * 9 / 28, 0]}
        self.random = np.random.default_rng(1)
        self.boxes = read_boxes(context, path, SOLID)
        require(len(self.boxes), f"{path} has no box on layer {SOLID}")
        context.daemon.load(LEVEL, bulk_of(self.boxes), durable=False)
        self.spots = self.find_spots(context)

    def reseed(self) -> None:
        """So that a row has the same scene whichever rows ran before it."""
        self.random = np.random.default_rng(2)

    def find_spots(self, context: Context) -> Array:
        """Players on top of random boxes, where there is room for them."""
        floors = self.random.choice(self.boxes, CANDIDATE_SPOTS)
        feet = self.random.uniform(floors[:, :3], floors[:, 3:])
        feet[:, 1] = floors[:, 4]
        players = boxes_around(feet + UP * self.height / 2, self.size)
        spots = players[~self.is_stuck(context, players)]
        require(len(spots) >= 64, "the level has too little room for players of that --height")
        return np.array(spots)

    def is_stuck(self, context: Context, players: Array) -> Array:
        """Whether each is deeper than the skin in a box."""
        inner = players + np.repeat([SKIN, -SKIN], 3)
        body = {"each": {"box": inner}, "touching": False, "result": "any"}
        return np.array(context.call(LEVEL, "intersecting", body)["counts"], bool)

    def players(self, count: int) -> Array:
        return np.array(self.random.choice(self.spots, count, replace=count > len(self.spots)))

    def headings(self, count: int) -> Array:
        angles = self.random.uniform(0, 2 * np.pi, count)
        return np.column_stack([np.cos(angles), np.zeros(count), np.sin(angles)])

    def eyes(self, players: Array) -> Array:
        return np.array(centers(players) + UP * 0.4 * self.height)
