"""What can be put in the place of a value, or added to an object, to make a body faulty."""

from .document import Json, Raw, Word
from .values import SetState

UNIT_BOX: Json = {"min": [0, 0, 0], "max": [1, 1, 1]}
IDENTITY = [int(index % 5 == 0) for index in range(16)]

ANY_TYPE: list[Json] = [None, True, False, 3, "text", [], {}, [None], Raw("1e999")]
NUMBERS: list[Json] = [
    *(-1, 0, 0.5, 8, 65_537, 100_001, 2**32, -(2**31) - 1),
    *(10**15, -(10**15), 10**15 + 1, 2**53, -(2**53), "1"),
]
TEXTS: list[Json] = [
    *("", ".", "..", "missing", "-x", "a b", "tab\t", "nul\0", "\x7f", "\x85", 1.5, 2**53),
    *("n" * 128, "n" * 129, "n" * 256, "n" * 257, "é" * 129, Raw('"\udcff"'), Raw(r'"\ud800"')),
]
LISTS: list[Json] = [[0, 0, 0], [1, 1, 0], [-1, -1, -1], [1e15, 1e15, 1e15], UNIT_BOX]
OBJECTS: list[Json] = [[1, 2, 3], {"points": []}, {"points": None}, {"id": "missing"}]

# Further replacements, by the name of the member that they replace or are an element of.
BY_NAME: dict[str, list[Json]] = {
    "op": [Word("batch"), Word("watch"), Word("describe")],
    "how": [Word("describe"), Word("segment")],
    "fields": list(map(Word, ("t", "t_exit", "distance", "point", "normal", "inside")))
    + [Word("id_number")],
    "data": ["d" * 16_382, "d" * 16_383, [1.25] * 4000, Raw("[" * 64 + "]" * 64), {"a": [2**53]}],
    "skin": [0.25, 4],
    "matrix": [[*IDENTITY[:12], 1e15, 0, 0, 1], [1e15 * cell for cell in IDENTITY[:15]] + [1]],
}

# The greatest length of each list that has one.
MAX_LENGTHS = {"planes": 64, "also": 64, "exclude": 10_000}

# Adding `since` to several of these would be several faults. Each is added to `since` instead.
NOT_WITH_SINCE = ("limit", "after", "result", "also")

# With these a box would expire at some moment while the next requests run.
NOT_REPEATABLE: dict[str, list[Json]] = {"expires_at_ms": [3, 8, 65_537, 100_001, 2**32]}


def revision_faults(name: str, state: SetState) -> list[Json]:
    if name in ("at", "since"):
        return [state.oldest_revision - 1, state.revision, state.revision + 1, 2**53 - 1]
    return []


def replacements(name: str, value: Json, state: SetState) -> list[Json]:
    """For the member of this name, or for an element of it."""
    if isinstance(value, list):
        similar = LISTS
    elif isinstance(value, dict):
        similar = OBJECTS
    else:
        similar = TEXTS if isinstance(value, str) else NUMBERS
    candidates = ANY_TYPE + similar + BY_NAME.get(name, []) + revision_faults(name, state)
    return [each for each in candidates if each not in NOT_REPEATABLE.get(name, [])]


def additions(state: SetState) -> dict[str, Json]:
    """Every member of the API with a value that suits it, and a few names that nothing takes.

    Adding one shows whether an object allows it, and whether it goes with the members there.
    """
    vector_names = "min max center size half_extent point to by offset normal direction".split()
    return {
        **dict.fromkeys(vector_names, [1, 1, 1]),
        **dict.fromkeys(("box", "other", "within"), UNIT_BOX),
        **dict.fromkeys("x y z radius max_distance mask other_mask layers limit".split(), 1),
        **dict.fromkeys(("corner", "history", "data", "revision"), 1),
        **dict.fromkeys(("tread", "pushes", "time_ms", "at_time_ms", "max_jump"), 1),
        **dict.fromkeys(("snap", "down", "up"), [0, -1, 0]),
        **dict.fromkeys(("where", "where_not"), {"a": [None, 1]}),
        **dict.fromkeys(("id", "self_id", "into", "after", "id_prefix", "add_prefix"), "a1"),
        **dict.fromkeys(("ids", "exclude"), ["a1"]),
        **dict.fromkeys(("planes", "items", "moves", "ops", "fields"), []),
        **dict.fromkeys(("at", "since", "min_revision"), state.revision),
        **dict.fromkeys(("ttl_ms", "expires_at_ms"), 10**14),
        **dict.fromkeys(("skip_inside", "apply", "optional", "durable", "skip_failed"), True),
        "stop": True,
        "grid": [4, 4, 4],
        "visible": {"from": [0, 9, 0]},
        "other_set": state.others[0] if state.others else state.name,
        "clock": Word("wall"),
        **dict.fromkeys(("unknown", "a/b~c", "", "é\0", "k" * 300, "k" * 2000), 1),
        "from": [1, 1, 1],
        "each": {"self_id": ["a1", None]},
        "points": [[1, 1, 1]],
        "sphere": {"center": [0, 0, 0], "radius": 2},
        "plane": {"normal": [0, 1, 0], "offset": 0},
        "matrix": IDENTITY,
        "step": [0, 1, 0],
        "skin": 0,
        "touching": False,
        "also": [state.name],
        "op": Word("hull"),
        "how": Word("clamp"),
        "result": Word("count"),
        "expect": Word("some"),
        "on_conflict": Word("keep"),
    }
