"""The three ways to send a tick, and how to read the hits out of each one's reply.

Each asks for the default fields of a segment, but a packed one gets its ids as numbers.
"""

import json
import struct
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from .world import Tick, compact

PACKED = "application/vnd.aabbd.packed"
PACKED_HEADERS = f"Content-Type: {PACKED}\r\nAccept: {PACKED}\r\n"
PACKED_FIELDS = ["id_number", "t", "point", "normal"]
JSON_FIELDS = ["id", "t", "point", "normal"]
LETTERS = {"u32": "I", "f64": "d"}

Json = dict[str, Any]
# Counts, ids, t, points and normals, each with all its numbers end to end.
Hits = tuple[list[int], list[float], list[float], list[float], list[float]]


class Form(NamedTuple):
    name: str
    body: Callable[[Tick], bytes]
    hits: Callable[[bytes], Hits]
    headers: str = ""


def steps_body(tick: Tick) -> bytes:
    moves = [{"id": name, "by": by} for name, by in zip(tick.ids, tick.nudges)]
    casts = [{"op": "segment", "from": a, "to": b} for a, b in zip(tick.starts, tick.ends)]
    return compact({"ops": [{"op": "move", "moves": moves}, *casts]})


def batch_of_rows(ids: object, nudges: object, starts: object, ends: object, **rest: Any) -> Json:
    move = {"op": "move", "each": {"id": ids, "by": nudges}}
    return {"ops": [move, {"op": "segment", "each": {"from": starts, "to": ends}, **rest}]}


def rows_body(tick: Tick) -> bytes:
    return compact(batch_of_rows(*tick))


def packed_body(tick: Tick) -> bytes:
    """Its vectors are doubles, and so exactly those of the other forms."""
    data = bytearray()

    def column(kind: str, numbers: Sequence[float]) -> Json:
        offset = len(data)
        data.extend(struct.pack(f"<{len(numbers)}{LETTERS[kind]}", *numbers))
        data.extend(bytes(-len(data) % 8))
        return {"type": kind, "offset": offset, "count": len(numbers)}

    vectors = [column("f64", list(chain(*each))) for each in (tick.nudges, tick.starts, tick.ends)]
    text = compact(batch_of_rows(column("u32", tick.ids), *vectors, fields=PACKED_FIELDS))
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def json_hits(counts: list[int], columns: Json) -> Hits:
    ids, ts = list(map(float, columns["id"])), columns["t"]
    return counts, ids, ts, list(chain(*columns["point"])), list(chain(*columns["normal"]))


def steps_hits(reply: bytes) -> Hits:
    lists = [result["hits"] for result in json.loads(reply)["results"][1:]]
    columns = {name: [hit[name] for hit in chain(*lists)] for name in JSON_FIELDS}
    return json_hits(list(map(len, lists)), columns)


def rows_hits(reply: bytes) -> Hits:
    result = json.loads(reply)["results"][1]
    return json_hits(result["counts"], result["columns"])


def packed_hits(reply: bytes) -> Hits:
    start = 8 + struct.unpack_from("<Q", reply)[0]
    result = json.loads(reply[8:start])["results"][1]

    def numbers(column: Json) -> list[Any]:
        layout = f"<{column['count']}{LETTERS[column['type']]}"
        return list(struct.unpack_from(layout, reply, start + column["offset"]))

    ids, ts, points, normals = map(numbers, map(result["columns"].get, PACKED_FIELDS))
    return numbers(result["counts"]), ids, ts, points, normals


STEPS = Form("separate steps", steps_body, steps_hits)
JSON_ROWS = Form("JSON rows", rows_body, rows_hits)
PACKED_ROWS = Form("packed rows", packed_body, packed_hits, PACKED_HEADERS)
