"""A valid body for each op, watch and formula, with a random choice of its members."""

from collections.abc import Callable

from .document import Json, Word
from .values import Values

Body = Callable[[Values], Json]

ITEM_FIELDS = ("id", "box", "layers", "data", "set")
CORNERS = [
    f"{x}_{y}_{z}" for z in ("near", "far") for y in ("top", "bottom") for x in ("left", "right")
]


def limit(v: Values) -> Json:
    return v.pick(1, 2, 3, 10, 100_000)


def fields(v: Values, *own: str) -> Json:
    return v.several(lambda: v.word(*ITEM_FIELDS, *own, *own), 0, 8)


def read_options(v: Values) -> Json:
    return v.optional(at=v.kept_revision, min_revision=lambda: v.pick(0, v.state.revision))


def filters(v: Values) -> Json:
    return v.optional(mask=v.bits, exclude=lambda: v.ids(v.any_id))


def scope(v: Values) -> Json:
    return filters(v) | v.optional(also=lambda: v.several(v.set_name))


def query_options(v: Values, *own_fields: str) -> Json:
    options = v.optional(
        limit=lambda: limit(v),
        fields=lambda: fields(v, *own_fields),
        result=lambda: v.word("hits", "count", "any"),
    )
    return options | scope(v) | read_options(v)


def since(v: Values) -> Json:
    earlier, later = sorted((v.kept_revision(), v.kept_revision()))
    return read_options(v) | {"since": earlier} | v.pick({"at": later}, {"at": None})


def region_changes_options(v: Values) -> Json:
    uncut = v.absent("limit", "after", "result", "also")
    return filters(v) | v.optional(fields=lambda: fields(v)) | uncut


def list_options(v: Values) -> Json:
    if v.chance(0.3):
        return region_changes_options(v) | since(v)
    options = query_options(v) | v.absent("since")
    has_other_sets = options.get("also")
    return options | v.optional(after=lambda: "" if has_other_sets else v.pick("", v.any_id()))


def contained(v: Values) -> Json:
    return v.one_of(point=v.point, box=lambda: v.box((0, 0.1, 1)))


def region(v: Values) -> Json:
    return v.one_of(
        box=v.large_box, sphere=lambda: v.sphere(v.point), planes=lambda: v.several(v.plane)
    )


def region_with_touching(v: Values) -> Json:
    shape = region(v)
    return shape | v.optional(touching=v.flag if shape.get("box") else lambda: True)


def pairing(v: Values) -> Json:
    options = v.optional(mask=v.bits, other_mask=v.bits, max_distance=v.distance)
    return options | v.optional(touching=lambda: bool(options.get("max_distance")) or v.flag())


def pairs(v: Values) -> Json:
    if v.chance(0.3):
        return pairing(v) | since(v)
    return pairing(v) | read_options(v) | v.optional(limit=lambda: limit(v))


def segment(v: Values) -> Json:
    ends = {"from": v.point(), "to": v.point()}
    options = query_options(v, "t", "point", "normal", "t_exit", "distance", "inside")
    return ends | options | v.optional(skip_inside=v.flag, touching=v.flag)


def furthest(v: Values) -> Json:
    return {"point": v.point()} | query_options(v, "distance", "point")


def hull(v: Values) -> Json:
    without_region = v.optional(touching=lambda: True) | v.absent("box", "sphere", "planes")
    subject = v.pick(
        region_with_touching(v) | v.absent("ids"),
        without_region | {"ids": v.ids(v.any_id)},
        without_region | v.absent("ids"),
    )
    return subject | v.optional(mask=v.bits) | read_options(v)


def mover(v: Values) -> Json:
    who = v.one_of(id=v.id, box=lambda: v.box((0.5, 1, 2)))
    return who | {"by": v.vector()} | v.optional(skin=lambda: v.pick(0, 1e-4, 0.01, 0.2))


def step(v: Values) -> Json:
    return v.spelled(v.pick([0, 0.5, 0], [0, 2, 0], [0, 0, 1], [-1, 0, 0], [0, 0, 0]))


def slide(v: Values) -> Json:
    body = mover(v) | scope(v) | v.optional(step=lambda: step(v))
    return body | v.optional(apply=lambda: body.get("id") is not None and v.chance(0.8))


def id_prefix(v: Values) -> Json:
    return v.pick("a", "b/", "wall.1", ".", "..", 1, -3, "é", "new:")


def delete(v: Values) -> Json:
    if v.chance(0.1):
        return {"ids": None} | v.absent("id_prefix", "within")
    return v.one_of(ids=lambda: v.ids(v.any_id), id_prefix=lambda: id_prefix(v), within=v.large_box)


def one_move(v: Values) -> Json:
    way = v.one_of(by=v.vector, center=v.vector, box=v.box)
    return {"id": v.id()} | way | v.optional(ttl_ms=v.ttl)


def edit(v: Values) -> Json:
    how = v.pick(*BOX_FORMULAS)
    unused = v.absent("by", "matrix", "point")
    return {"id": v.id(), "how": Word(how)} | unused | BOX_FORMULAS[how](v)


def merge(v: Values) -> Json:
    ids = v.ids(v.id, least=1)
    return {"ids": ids, "into": v.pick(v.pick(*ids), v.pick("merged", 99))}


def merge_sets(v: Values) -> Json:
    return {"from": v.required_list(v.set_name)} | v.optional(
        add_prefix=lambda: v.pick("", id_prefix(v)),
        matrix=v.matrix,
        on_conflict=lambda: v.word("error", "keep", "replace", "grow"),
    )


def coalesce(v: Values) -> Json:
    everything = [v.spelled_id(each) for each in reversed(v.state.ids)]
    subject = v.one_of(mask=v.bits, ids=lambda: v.pick(everything, v.ids(v.id)))
    return v.pick(subject, subject, v.absent("mask", "ids"))


def axis_vector(v: Values) -> Json:
    return v.spelled(v.pick([0, -1, 0], [0, 2, 0], [0, 0, -0.5], [1, 0, 0]))


def fit(v: Values) -> Json:
    body = v.one_of(id=v.id, box=lambda: v.box((0.5, 1, 2))) | {"max_distance": v.distance()}
    body |= scope(v) | v.optional(down=lambda: axis_vector(v), skin=lambda: v.pick(0, 0.01))
    return body | v.optional(apply=lambda: body.get("id") is not None and v.flag())


def push(v: Values) -> Json:
    body = v.one_of(id=v.id, ids=lambda: v.ids(v.id, least=1))
    body |= {"by": v.vector(), "pushes": v.bits()} | scope(v)
    return body | v.optional(up=lambda: axis_vector(v), skin=lambda: v.pick(0, 0.01))


def patch(v: Values) -> Json:
    return {"id": v.id()} | v.optional(layers=v.bits, data=v.data, ttl_ms=v.ttl)


def other(v: Values) -> Json:
    return {"other": v.box_or_empty()}


def other_or_point(v: Values) -> Json:
    return v.one_of(other=v.box_or_empty, point=v.vector)


def vectors(*names: str) -> Body:
    return lambda v: {name: v.vector() for name in names}


def set_options(v: Values) -> Json:
    return v.optional(durable=v.flag, history=lambda: v.pick(0, 1, 8, 65536))


READS: dict[str, Body] = {
    "containing": lambda v: contained(v) | list_options(v),
    "within": lambda v: region(v) | list_options(v),
    "intersecting": lambda v: region_with_touching(v) | list_options(v),
    "segment": segment,
    "nearest": lambda v: furthest(v) | v.optional(max_distance=v.distance),
    "furthest": furthest,
    "sweep": lambda v: mover(v) | query_options(v, "t", "normal"),
    "get": lambda v: {"ids": v.required_list(v.any_id)} | read_options(v),
    "hull": hull,
    "pairs": pairs,
}
WRITES: dict[str, Body] = {
    "put": lambda v: {"items": v.required_list(v.item)},
    "delete": delete,
    "move": lambda v: {"moves": v.required_list(lambda: one_move(v))},
    "slide": slide,
    "edit": edit,
    "merge": merge,
    "merge_sets": merge_sets,
    "coalesce": coalesce,
    "fit": fit,
    "push": push,
    "carve": lambda v: {"box": v.box((0.5, 1, 3))} | filters(v),
    "patch": patch,
    "restore": lambda v: {"at": v.kept_revision()},
}
OPS = READS | WRITES

# One row of each op that takes `each`, and the members that may be columns.
ROWS: dict[str, Body] = {
    **{op: READS[op] for op in READS if op not in ("get", "hull", "pairs")},
    "slide": slide,
    "fit": fit,
    "move": one_move,
    "put": lambda v: {"id": v.any_id(), "box": v.box()} | v.optional(layers=v.bits),
}
COLUMNS = "point from to by center box sphere id max_distance mask at layers ttl_ms".split()

WATCHES: dict[str, Body] = {
    "containing": lambda v: contained(v) | region_changes_options(v),
    "within": lambda v: region(v) | region_changes_options(v),
    "intersecting": lambda v: region_with_touching(v) | region_changes_options(v),
    "pairs": pairing,
}

# The arguments other than `box`. `edit` takes the first group too.
BOX_FORMULAS: dict[str, Body] = {
    "translate": vectors("by"),
    "scale": vectors("by"),
    "scale_from_center": vectors("by"),
    "transform": lambda v: {"matrix": v.matrix()},
    "include": other_or_point,
    "intersection": other,
    "clamp": other,
}
FORMULAS: dict[str, Body] = BOX_FORMULAS | {
    "describe": vectors(),
    "corner": lambda v: {"corner": v.pick(v.word(*CORNERS), v.random.randrange(8))},
    "closest_point": vectors("point"),
    "furthest_point": vectors("point"),
    "support_point": vectors("direction"),
    "distance": vectors("point"),
    "contains": other_or_point,
    "within": other,
    "equals": other,
    "intersects": lambda v: v.one_of(other=v.box_or_empty, sphere=lambda: v.sphere(v.vector)),
    "plane_side": lambda v: {"plane": v.plane()},
    "segment": vectors("from", "to"),
}


def with_rows(v: Values, op: str) -> Json:
    """The first row is a lone body's, and the others take what further bodies have."""
    lone = [ROWS[op](v) for _ in range(v.pick(1, 2, 5))]
    first = {name: value for name, value in lone[0].items() if name not in ("since", "after")}
    names = [name for name in first if name in COLUMNS and first[name] is not None]
    each = {name: [body.get(name) or first[name] for body in lone] for name in names}
    common = {name: value for name, value in first.items() if name not in (*names, *COLUMNS)}
    return common | {"each": each} | v.optional(skip_failed=v.flag)


def batch_step(v: Values, op: str) -> Json:
    options = v.optional(optional=v.flag)
    if op in (*READS, "fit", "push"):
        options |= v.optional(expect=lambda: v.word("none", "some", "some"))
    return {"op": Word(op)} | OPS[op](v) | options


def batch(v: Values, steps: Json) -> Json:
    return {"ops": steps} | v.optional(min_revision=lambda: v.pick(0, v.state.revision))


def watch(v: Values, op: str) -> Json:
    options = v.absent("at", "since") | v.optional(min_revision=v.kept_revision)
    return {"op": Word(op)} | WATCHES[op](v) | options


def formula(v: Values, name: str) -> Json:
    body = {"box": v.box_or_empty()} | FORMULAS[name](v)
    return body | {"other": body["box"]} if body.get("other") and v.chance(0.2) else body
