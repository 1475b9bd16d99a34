"""The row of `restore`: the same undo in a large set and in a small one."""

from collections.abc import Iterator
from statistics import median

from packed import Json, unpack

from ..ratios.context import Context, require
from ..ratios.turns import Comparison, Contender, Sample
from .worlds import Scattered, new_random

SMALL = 10_000
CHANGES = 100
TARGET = 3


class Undoer:
    """Changes a set and restores it, again and again."""

    def __init__(self, context: Context, set_name: str, world: Scattered) -> None:
        self.context, self.set_name, self.world = context, set_name, world
        self.random = new_random()
        self.revision = context.load(set_name, world.bulk, history=CHANGES + 1)["revision"]
        self.changed: list[int] = []  # in this turn

    def change(self, number: int, index: int) -> tuple[str, Json]:
        """Half are moves, a quarter deletes, and a quarter puts of a new box."""
        if number % 2:
            return "move", {"moves": [{"id": index, "by": [0.5, 0, 0.5]}]}
        if number % 4:
            return "delete", {"ids": [index]}
        center = self.world.boxes[index, 3:].tolist()
        return "put", {"items": [{"id": f"new{index}", "center": center, "size": [1, 1, 1]}]}

    def calls(self) -> Iterator[tuple[str, Json]]:
        """The changes, a revision each; their undoing; and a request that does nothing."""
        for _ in range(self.context.requests):
            indices = self.random.choice(len(self.world.boxes), CHANGES, replace=False).tolist()
            self.changed += indices
            yield from map(self.change, range(CHANGES), indices)
            yield "batch", {"ops": [{"op": "restore", "at": self.revision}]}
            yield "batch", {"ops": []}
            self.revision += CHANGES + 1

    def check_boxes(self) -> None:
        indices = sorted(set(self.changed))
        ids = [*indices, *(f"new{index}" for index in indices)]
        items = self.context.call(self.set_name, "get", {"ids": ids})["items"]
        found = {item["id"]: item["min"] + item["max"] for item in items if item}
        expected = dict(zip(map(str, indices), self.world.boxes[indices].tolist()))
        require(found == expected, "a restore did not bring the boxes back")

    def take_turn(self) -> Sample:
        self.changed.clear()
        period = CHANGES + 2
        script = self.context.script(self.set_name, self.calls())
        waits, bodies = self.context.send(script, period * self.context.requests)
        counts = {unpack(body)["results"][0]["count"] for body in bodies[CHANGES::period]}
        require(counts == {CHANGES}, f"a restore across {CHANGES} changes counted {counts}")
        self.check_boxes()
        return Sample(median(waits[CHANGES::period]) - median(waits[CHANGES + 1 :: period]))

    def contender(self) -> Contender:
        return Contender(f"in {len(self.world.boxes):,} boxes", self.take_turn)


def restore(context: Context, world: Scattered) -> Iterator[Comparison]:
    yield Comparison(
        f"A restore across {CHANGES} changes, less an empty request",
        Undoer(context, "large", world).contender(),
        [Undoer(context, "small", Scattered(SMALL)).contender()],
        TARGET,
    )
    context.drop("large")
    context.drop("small")
