"""JSON values, and the many texts that the daemon must take for the same value."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

Json = Any


class Word(str):
    """One of a fixed list of names, in which letter case and underscores do not matter."""


@dataclass(frozen=True)
class Raw:
    """Text that is sent as it is."""

    text: str


@dataclass(frozen=True)
class Repeated:
    """A key that lets an object hold a second member of this name."""

    name: str


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


NAME_STYLES: Sequence[Callable[[str], str]] = (
    str,
    str.upper,
    str.title,
    camel_case,
    lambda name: camel_case(f"_{name}"),
    lambda name: name.replace("_", ""),
    lambda name: f"_{name.replace('_', '__')}_",
)


class Speller:
    """Writes half of all documents plainly, and varies whatever may vary in the others."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def encode(self, value: Json) -> bytes:
        return self._text(value, self._random.random() < 0.5).encode(errors="surrogateescape")

    def _text(self, value: Json, varies: bool) -> str:
        if isinstance(value, Raw):
            return value.text
        if isinstance(value, dict):
            return self._object(value, varies)
        if isinstance(value, list):
            return f"[{','.join([self._text(each, varies) for each in value])}]"
        if isinstance(value, Word):
            return self._name(value, varies)
        if type(value) is int:
            form = self._random.choice(("{}", "{}", "{}.0", "{}e0", " {}E+00 ")) if varies else "{}"
            return form.format(value)
        return json.dumps(value, ensure_ascii=varies)

    def _object(self, value: Json, varies: bool) -> str:
        members = [
            f"{self._name(key.name if isinstance(key, Repeated) else key, varies)}:"
            f"{self._text(child, varies)}"
            for key, child in value.items()
        ]
        if varies:
            self._random.shuffle(members)
        return "{" + (", " if varies else ",").join(members) + "}"

    def _name(self, name: str, varies: bool) -> str:
        if not varies:
            return json.dumps(name)
        text = json.dumps(self._random.choice(NAME_STYLES)(name))
        return text.replace("i", "\\u0069") if self._random.random() < 0.05 else text
