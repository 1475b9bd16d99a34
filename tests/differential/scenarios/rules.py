"""Cases that chance seldom gives, because they need two members or a certain state."""

from ..bodies import WATCHES
from ..client import Client
from ..document import Json, Word
from ..faults import IDENTITY, UNIT_BOX

ORIGIN = [0, 0, 0]
SPHERE = {"center": ORIGIN, "radius": 1}
MOVER = {"box": UNIT_BOX, "by": [1, 0, 0]}
EDGE = {"id": "edge", "offset": [1e15, 0, 0]}
LONG_TEXT = "d" * 16_385

ITEMS: list[Json] = [
    *(UNIT_BOX | {"id": name} for name in ("a", "b", "c", "n" * 256)),
    {"id": "flat", "min": ORIGIN, "max": [1, 0, 1]},
    {"id": "zero", "min": [-0.0] * 3, "max": [-0.0] * 3},
    {"id": "edge", "min": [1e15 - 2, 0, 0], "max": [1e15, 1, 1]},
]

# A valid body for each op that takes a point, with that point left open.
WITH_POINT: tuple[tuple[str, str, Json], ...] = (
    ("containing", "point", {}),
    ("nearest", "point", {}),
    ("furthest", "point", {}),
    ("segment", "from", {"to": ORIGIN}),
    ("segment", "to", {"from": ORIGIN}),
)

# The lists are out of order, since a pointer must name the element as it was sent.
BODIES: list[tuple[str, Json]] = [
    ("slide", MOVER | {"apply": True}),
    ("slide", MOVER | {"step": [1, 1, 0]}),
    ("slide", {"id": "edge", "by": [8, 0, 0]}),
    ("slide", {"id": "edge", "by": [8, 0, 0], "apply": True}),
    *((op, {"id": "flat", "by": ORIGIN}) for op in ("sweep", "slide")),
    *((op, MOVER | {"skin": 0.5}) for op in ("sweep", "slide")),
    *((op, MOVER | {"also": ["z.after-1", "none", "Before"]}) for op in ("sweep", "slide")),
    ("pairs", {"touching": False, "max_distance": 1}),
    ("pairs", {"touching": False, "max_distance": 0}),
    *((op, {"touching": False, "sphere": SPHERE}) for op in ("intersecting", "hull")),
    *((op, {"touching": False, "planes": []}) for op in ("intersecting", "hull")),
    *((op, {"ids": ["zero"]}) for op in ("hull", "get")),
    ("hull", {"touching": False}),
    ("hull", {"touching": False, "ids": ["a"]}),
    ("hull", {"ids": ["a"], "box": UNIT_BOX}),
    *(
        ("within", {"planes": [], "after": after, "also": also})
        for after in ("", "a")
        for also in ([], ["main"], ["Before"])
    ),
    *(("within", {"planes": [], "after": "b", "result": Word(how)}) for how in ("count", "any")),
    *(("within", {"planes": [], "also": ["z.after-1", name, "main"]}) for name in ("A", "zz")),
    ("within", {"planes": [{"normal": [0, -0.0, 0], "offset": 0}]}),
    *(
        (op, body | {name: point})
        for op, name, body in WITH_POINT
        for point in (EDGE, {"id": "none"})
    ),
    *(
        (op, {"sphere": SPHERE | {"center": point}})
        for op in ("within", "intersecting", "hull")
        for point in (EDGE, {"id": "none"})
    ),
    ("coalesce", {"ids": ["a"], "mask": 1}),
    ("coalesce", {"ids": ["c", "none", "a", "none"]}),
    ("merge", {"ids": ["c", "none", "a"], "into": "a"}),
    ("merge", {"ids": ["none", "c", "none", "a"], "into": "new"}),
    ("merge", {"ids": ["c", "a"], "into": "b"}),
    ("merge", {"ids": [], "into": "new"}),
    ("merge_sets", {"from": ["z.after-1", "none"], "on_conflict": Word("keep")}),
    ("merge_sets", {"from": ["main"], "add_prefix": "p"}),
    ("merge_sets", {"from": ["main"], "matrix": [2, *IDENTITY[1:]], "on_conflict": Word("grow")}),
    ("merge_sets", {"from": ["Before", "Before"], "on_conflict": Word("error")}),
    ("delete", {"id_prefix": ""}),
    ("delete", {"id_prefix": None}),
    *(
        ("move", {"moves": [{"id": "a", "by": ORIGIN}, {"id": "edge", way: [1e15, 0, 0]}]})
        for way in ("by", "center")
    ),
    ("edit", {"id": "edge", "how": Word("scale"), "by": [2, 1, 1]}),
    ("edit", {"id": "edge", "how": Word("intersection"), "other": UNIT_BOX}),
    ("edit", {"id": "a", "how": Word("clamp"), "other": UNIT_BOX, "by": ORIGIN}),
    ("put", {"items": [UNIT_BOX | {"id": "a", "ttl_ms": 10**14, "expires_at_ms": 10**14}]}),
    ("put", {"items": [{"id": "a", "center": [1e15, 0, 0], "size": [2, 2, 2]}]}),
    *(
        ("put", {"items": [UNIT_BOX | {"id": "a", "data": data}]})
        for data in (LONG_TEXT, {LONG_TEXT: 1}, {"a": [1, -(2**53)]})
    ),
]


def revision_bodies(now: int) -> list[tuple[str, Json]]:
    revisions = ({"since": now, "at": now - 1}, {"since": 0, "at": now}, {"since": now + 1})
    cuts: Json = ({"limit": 1}, {"after": ""}, {"result": Word("hits")}, {"also": []})
    return [
        *((op, {"box": UNIT_BOX} | each) for op in ("containing", "within") for each in revisions),
        *(("pairs", each) for each in revisions),
        *(("intersecting", {"planes": [], "since": now, **cut}) for cut in cuts),
        ("pairs", {"since": now, "limit": 1}),
        *(("containing", {"point": EDGE, "since": since}) for since in (now - 1, now)),
    ]


def run(client: Client) -> None:
    with client.session.running(), client.filled_set() as v:
        revision = client.require("PUT", "/v1/sets/main/boxes", ITEMS)["revision"]
        for op, body in revision_bodies(revision) + BODIES:
            step = {"op": Word(op), **body}
            client.call("POST", f"/v1/sets/main/{op}", body)
            for optional in (False, True):
                steps = [{"op": "hull"}, step | {"optional": optional}, {"op": "pairs"}]
                client.call("POST", "/v1/sets/main/batch", {"ops": steps})
            if op in WATCHES and not body.keys() & {"since", "after"}:
                client.call("POST", "/v1/sets/main/watch", step)
        client.refresh(v.state)
