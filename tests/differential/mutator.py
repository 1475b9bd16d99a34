"""Damages one node of a valid body. The result is usually, but not always, a faulty body."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from . import faults
from .document import Json, Repeated
from .values import SetState

Path = tuple[str | int, ...]


class Node(NamedTuple):
    path: Path
    value: Json

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step for step in self.path if isinstance(step, str))

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else ""


def nodes(value: Json, path: Path = ()) -> Iterator[Node]:
    """Leaves out the nodes within `data` and `revision`, which take any value, and nulls, since
    a faulty value for a member that must be absent would be two faults."""
    if value is not None:
        yield Node(path, value)
    if isinstance(value, (dict, list)) and path[-1:] not in (("data",), ("revision",)):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from nodes(child, (*path, step))


def replaced(value: Json, path: Path, new: Json) -> Json:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


def resized(node: Node) -> dict[str, Json]:
    elements = node.value
    changes = {"shorter": elements[:-1], "longer": elements + elements[:1]}
    if elements and node.name in faults.MAX_LENGTHS and node.path[-1] == node.name:
        longest = elements[:1] * faults.MAX_LENGTHS[node.name]
        changes |= {"longest": longest, "too long": longest + elements[:1]}
    return changes


def with_value_replaced(node: Node, state: SetState) -> dict[str, Json]:
    replacements = faults.replacements(node.name, node.value, state)
    changes = {f"{type(node.value)} {index}": new for index, new in enumerate(replacements)}
    return changes | resized(node) if isinstance(node.value, list) else changes


def with_own_members_changed(members: Json) -> dict[str, Json]:
    changes = {}
    for name, value in members.items():
        changes[f"without {name}"] = {key: members[key] for key in members if key != name}
        changes[f"{name} twice"] = members | {Repeated(name): value}
    return changes


def with_member_added(members: Json, state: SetState) -> dict[str, Json]:
    additions = faults.additions(state).items()
    changes = {name: members | {name: new} for name, new in additions if members.get(name) is None}
    if any(members.get(name) is not None for name in faults.NOT_WITH_SINCE):
        changes.pop("since", None)
    return changes | {"null": members | {"unknown": None}}


class Mutator:
    """Prefers the nodes and the changes that it has tried least, so that few runs miss any."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._tried: Counter[Hashable] = Counter()
        self._known_names: defaultdict[Hashable, set[str]] = defaultdict(set)

    def damage(self, route: str, body: Json, state: SetState) -> Json:
        everything = list(nodes(body))
        objects = [node for node in everything if isinstance(node.value, dict)]
        for node in objects:
            self._known_names[route, node.name].update(node.value)
        kind = self._random.choice(("value",) * 4 + ("own", "any", "any", "known", "known"))
        node = self._choose_node(f"{route} {kind}", everything if kind == "value" else objects)
        if kind in ("any", "known") and self._random.random() < 0.6:
            node = everything[0]
        changes = self._changes(kind, route, node, state) or with_member_added(node.value, state)
        labels = list(changes)
        place = node.name or route, kind
        label = labels[self._least_tried([(place, label) for label in labels])]
        return replaced(body, node.path, changes[label])

    def _changes(self, kind: str, route: str, node: Node, state: SetState) -> dict[str, Json]:
        """A known member is one that this object has had before, so it may clash with another."""
        if kind == "value":
            return with_value_replaced(node, state)
        if kind == "own":
            return with_own_members_changed(node.value)
        added = with_member_added(node.value, state)
        known = self._known_names[route, node.name]
        return {name: added[name] for name in added if kind == "any" or name in known}

    def _choose_node(self, route: str, candidates: Sequence[Node]) -> Node:
        """The axes of a vector count as one place, as do the elements of a list."""
        places = [
            (route, len(node.path), *(name for name in node.names if len(name) > 1))
            for node in candidates
        ]
        return candidates[self._least_tried(places)]

    def _least_tried(self, keys: Sequence[Hashable]) -> int:
        counts = [self._tried[key] for key in keys]
        least = min(counts)
        index = self._random.choice([at for at, count in enumerate(counts) if count == least])
        self._tried[keys[index]] += 1
        return index
