"""Valid values, in each form that the API takes. Most lie on a small grid, so that boxes touch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from .clock import START_MS, YEAR_MS
from .document import Json, Raw, Word

Maker = Callable[[], Json]

HISTORY = 6
IDS = [
    *(f"{kind}{number}" for kind in ("a", "b/", "wall.") for number in range(7)),
    *map(str, (0, 1, 2, 7, 10, -3, 2**53 - 1)),
    *("é", "箱", "📦", 'say "\\"', "a b%~?#", "...", ".a", "A0", "007", "x" * 200, "y" * 256),
]
ODD_COORDINATES = (0.1, 1 / 3, -2.7, 1e-7, 5e-324, 0.30000000000000004, -0.0, Raw("-0"), 123456.789)
DATA: Sequence[Json] = (
    *(0, -1.5, True, False, "", "text", [], {}, [1, [2, [None]]], 2**53 - 1),
    *({"hp": 40}, {"hp": 40, "tags": ["a", "b"], "at": {"x": 1e-9}}),
    *map(Raw, (r'"\u0000\n\/\u00e9\ud83d\udce6"', r'{"\u0000":1,"a":1,"a":2}', "[1.50,1E2,-0]")),
)


@dataclass
class SetState:
    """What a valid request may name."""

    name: str
    others: Sequence[str] = ()
    ids: list[str] = field(default_factory=list)
    revision: int = 0
    oldest_revision: int = 0

    def advance_to(self, revision: int) -> None:
        self.revision = revision
        self.oldest_revision = max(self.oldest_revision, revision - HISTORY)


class Values:
    def __init__(self, random: Random, state: SetState) -> None:
        self.random = random
        self.state = state

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Json) -> Json:
        return self.random.choice(choices)

    def word(self, *choices: str) -> Word:
        return Word(self.random.choice(choices))

    def several(self, make: Maker, least: int = 0, most: int = 4) -> list[Json]:
        return [make() for _ in range(self.random.randint(least, most))]

    def required_list(self, make: Maker) -> Json:
        return self.pick(None, []) if self.chance(0.1) else self.several(make, 1)

    def absent(self, *names: str) -> Json:
        return {name: None for name in names if self.chance(0.08)}

    def optional(self, **members: Maker) -> Json:
        given = {name: make() for name, make in members.items() if self.chance(0.35)}
        return self.absent(*members) | given

    def one_of(self, **members: Maker) -> Json:
        name = self.pick(*members)
        return self.absent(*members) | {name: members[name]()}

    def flag(self) -> bool:
        return self.chance(0.5)

    def coordinate(self) -> Json:
        if self.chance(0.06):
            return self.pick(*ODD_COORDINATES)
        return self.random.randint(-4, 4) + self.pick(0, 0, 0, 0.5)

    def distance(self) -> Json:
        return self.pick(0, 0.5, 1, 2, 3, 4.25, 6, 20, 1e300)

    def spelled(self, axes: list[Json]) -> Json:
        return dict(zip("xyz", axes)) if self.chance(0.3) else axes

    def vector(self) -> Json:
        return self.spelled(self.several(self.coordinate, 3, 3))

    def point(self) -> Json:
        if self.chance(0.7):
            vector = self.vector()
            return vector | self.absent("id", "offset") if isinstance(vector, dict) else vector
        return {"id": self.id()} | self.optional(offset=self.vector) | self.absent(*"xyz")

    def box(self, sizes: Sequence[float] = (0, 0.1, 1, 1, 2, 3, 5, 8)) -> Json:
        size = [self.pick(*sizes) for _ in range(3)]
        low = [self.random.randint(-3, 3) - side // 2 for side in size]
        corners = [self.spelled(low), self.spelled([a + b for a, b in zip(low, size)])]
        form = self.pick(
            dict(zip(("min", "max"), corners)),
            dict(zip(("min", "max"), corners)),
            {"center": self.vector(), "size": self.spelled(size)},
            {"center": self.vector(), "half_extent": self.spelled([side / 2 for side in size])},
            {"points": [*self.several(self.vector, 0, 1), *reversed(corners)]},
        )
        unused = self.pick("min", "max", "center", "size", "half_extent", "points")
        return self.absent(unused) | form

    def large_box(self) -> Json:
        return self.box((0, 3, 6, 9, 12, 16))

    def box_or_empty(self) -> Json:
        return self.pick(None, {"points": []}, {"points": None}) if self.chance(0.2) else self.box()

    def sphere(self, center: Maker) -> Json:
        return {"center": center(), "radius": self.distance()}

    def plane(self) -> Json:
        normal = [self.pick(1, -1, 0.25, 3), self.coordinate(), self.pick(0, 0, 1)]
        self.random.shuffle(normal)
        return {"normal": self.spelled(normal), "offset": self.pick(self.coordinate(), -1e300)}

    def matrix(self) -> Json:
        cells = [self.coordinate() if self.chance(0.6) else 0 for _ in range(15)]
        return [0 if index % 4 == 3 else cell for index, cell in enumerate(cells)] + [1]

    def bits(self) -> int:
        return int(self.pick(0, 1, 1, 1, 2, 3, 3, 6, -1, -2, 2**31, -(2**31), 2**32 - 1))

    def spelled_id(self, text: str) -> Json:
        if text == "0":
            return self.pick(text, 0, Raw("-0"))
        return int(text) if text.lstrip("-").isdigit() and text != "007" and self.flag() else text

    def any_id(self) -> Json:
        return self.spelled_id(self.pick(*IDS))

    def id(self) -> Json:
        """Of a box that exists, if any does."""
        return self.spelled_id(self.pick(*self.state.ids or IDS))

    def ids(self, make: Maker, least: int = 0) -> list[Json]:
        """Unsorted, and often with a repeat."""
        ids = self.several(make, least, 6)
        return ids + ids[:1] if self.chance(0.3) else ids

    def set_name(self) -> Json:
        return self.pick(self.state.name, *self.state.others, *self.state.others)

    def kept_revision(self) -> int:
        return self.random.randint(self.state.oldest_revision, self.state.revision)

    def ttl(self) -> Json:
        return self.pick(YEAR_MS, 2 * YEAR_MS + 1, 10**15)

    def deadline(self) -> Json:
        return self.pick(START_MS + YEAR_MS, 2**53 - 1)

    def data(self) -> Json:
        return self.pick(*DATA)

    def item(self, item_id: str | None = None) -> Json:
        item = {"id": self.spelled_id(item_id) if item_id else self.any_id(), **self.box()}
        if self.chance(0.2):
            item |= self.one_of(ttl_ms=self.ttl, expires_at_ms=self.deadline)
        return item | self.optional(layers=self.bits, data=self.data, revision=self.data)
