"""The rows that compare aabbd's rate with a peer's."""

import math
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import mean

from ..support.processes import Failure
from .processes import run
from .comparison import Contender, Comparison
from .replay import Script
from .servers import aabbd, postgis, redis
from .context import Context
from .tick_forms import JSON_ROWS, PACKED_ROWS, STEPS, Form, Hits
from .world import TICK_MOVES, TICK_SEGMENTS, Box, Tick, Vector
from .world import box_around, bulk_body, center_of, rounded

CONNECTIONS = 32
POSTGIS_CONNECTIONS = 4  # a process each, so more only take turns on the core
DEPTH = 16
CHECKED_REQUESTS = 1000
CHECKED_TICKS = 5
TICK_CONNECTIONS = (1, 4)

# In metres, for about ten hits each.
OVERLAP_HALF_SIDE = 3.75
SPHERE_RADIUS = 4.5
MAP_RADIUS = 100.0

SEGMENT_TARGET = 0.9
PIPELINED_TARGET = 2.5
TICK_TARGET = 4
ROWS_TICK_TARGET = 8
PACKED_TICK_TARGET = 12
DURABLE_PACKED_TICK_TARGET = 7
REDIS_TARGET = 2
POSTGIS_TARGET = 15


def contender(
    context: Context, name: str, script: Script, connections: int = CONNECTIONS, depth: int = 1
) -> Contender:
    hits = mean(map(len, context.client.hits(script, CHECKED_REQUESTS)))
    return Contender(
        name, lambda: context.client.rate(script, context.seconds, connections, depth), hits
    )


def require_same_answers(
    context: Context, ours: Script, theirs: Script, tolerance: float = 0
) -> None:
    """`tolerance` is the share of hits that may differ."""
    hits_of = context.client.hits
    answers = list(zip(hits_of(ours, CHECKED_REQUESTS), hits_of(theirs, CHECKED_REQUESTS)))
    hits = sum(len(our) for our, _ in answers)
    differences = sum(len(our ^ their) for our, their in answers)
    if hits == 0 or differences > tolerance * hits:
        raise Failure(
            f"aabbd has {hits} hits, and the {theirs.protocol} peer differs in {differences}"
        )


def nginx(context: Context) -> Contender:
    return contender(context, "nginx", context.segments_to_nginx)._replace(hits=None)


def segment(context: Context) -> list[Comparison]:
    ours = contender(context, "segment", context.segments)
    return [Comparison(ours, nginx(context), SEGMENT_TARGET)]


def pipelined(context: Context) -> list[Comparison]:
    ours = contender(context, f"segment, pipelined by {DEPTH}", context.segments, depth=DEPTH)
    return [Comparison(ours, nginx(context), PIPELINED_TARGET)]


def tick(form: Form, durable: bool, target: float, context: Context) -> list[Comparison]:
    """Before any timing, its first ticks must give exactly the hits that separate steps do."""
    set_name = f"{form.name.replace(' ', '-')}-{'stored' if durable else 'match'}"

    def script_of(chosen: Form, ticks: list[Tick]) -> Script:
        return context.script_of(
            aabbd.request(set_name, "batch", chosen.body(each), chosen.headers) for each in ticks
        )

    def first_hits(chosen: Form) -> list[Hits]:
        context.daemon.load(set_name, context.numbered_bulk, durable)
        first = script_of(chosen, context.ticks[:CHECKED_TICKS])
        replies = context.client.replies(first, CHECKED_TICKS)
        return [chosen.hits(reply.partition(b"\r\n\r\n")[2]) for reply in replies]

    answers = first_hits(form)
    hits = mean(count for counts, *_ in answers for count in counts)
    if hits == 0 or answers != first_hits(STEPS):
        raise Failure(f"a tick as {form.name} has no hits, or not those of {STEPS.name}")
    script = script_of(form, context.ticks)

    def over(connections: int) -> Contender:
        kept = "synced to SQLite" if durable else "durable:false"
        return Contender(
            f"tick as {form.name}, {kept}, {connections} at a time",
            lambda: context.client.rate(script, context.seconds, connections, 1)
            * (TICK_MOVES + TICK_SEGMENTS),
            hits,
        )

    return [Comparison(over(count), nginx(context), target) for count in TICK_CONNECTIONS]


def load_points(context: Context, set_name: str, points: Iterable[Vector]) -> None:
    context.daemon.load(set_name, bulk_body(Box(at, at) for at in points), durable=True)


def spheres(context: Context, set_name: str, centers: Iterable[Vector], radius: float) -> Script:
    return context.script(
        set_name, "intersecting", ({"sphere": {"center": at, "radius": radius}} for at in centers)
    )


def sphere(context: Context) -> list[Comparison]:
    """Redis has only points on a map, so aabbd searches those too, as well as the boxes."""
    scale = math.sqrt(context.world.count * math.pi * MAP_RADIUS**2 / 10) / context.world.side

    def on_map(at: Vector) -> Vector:
        return rounded((at[0] * scale, at[1] * scale, 0))

    points = [redis.as_stored(on_map(center_of(box))) for box in context.boxes]
    centers = list(context.world.points("spheres", context.request_count))
    load_points(context, "map", points)
    ours = spheres(context, "map", map(on_map, centers), MAP_RADIUS)
    port = context.cleanup.enter_context(redis.start(context.scratch, points))
    theirs = Script(
        "redis", port, context.client.save(redis.search(on_map(at), MAP_RADIUS) for at in centers)
    )
    # A point within a millimetre or so of the rim may fall on either side.
    require_same_answers(context, ours, theirs, tolerance=0.001)
    peer = contender(context, "Redis GEOSEARCH", theirs)
    among_boxes = spheres(context, "world", centers, SPHERE_RADIUS)
    return [
        Comparison(contender(context, "sphere, among the same points", ours), peer, REDIS_TARGET),
        Comparison(contender(context, "sphere, among the boxes", among_boxes), peer, REDIS_TARGET),
    ]


def against_postgis(
    context: Context, name: str, ours: Script, statement: str, shapes: Iterable[bytes]
) -> list[Comparison]:
    executions = [postgis.execute(shape) for shape in shapes]
    # A backend's first execution loads PostGIS and plans, which is not to be timed.
    preamble = context.client.save([*postgis.preamble(statement), executions[0]])
    theirs = Script("postgres", context.postgis_port, context.client.save(executions), preamble)
    require_same_answers(context, ours, theirs)
    peer = contender(context, f"PostGIS {name}", theirs, POSTGIS_CONNECTIONS)
    return [Comparison(contender(context, name, ours), peer, POSTGIS_TARGET)]


def point(context: Context) -> list[Comparison]:
    """Every other point is the center of a box, since few of the rest are in any."""
    anywhere = context.world.points("points", context.request_count // 2)
    points = [at for box, other in zip(context.boxes, anywhere) for at in (center_of(box), other)]
    ours = context.script("world", "containing", ({"point": at} for at in points))
    return against_postgis(context, "point", ours, postgis.MEETING, map(postgis.point, points))


def overlap(context: Context) -> list[Comparison]:
    areas = [
        box_around(at, (OVERLAP_HALF_SIDE,) * 3)
        for at in context.world.points("areas", context.request_count)
    ]
    ours = context.script(
        "world", "intersecting", ({"box": {"min": area.low, "max": area.high}} for area in areas)
    )
    return against_postgis(context, "overlap", ours, postgis.MEETING, map(postgis.diagonal, areas))


def nearest(context: Context) -> list[Comparison]:
    load_points(context, "centers", map(center_of, context.boxes))
    points = list(context.world.points("nearest", context.request_count))
    ours = context.script("centers", "nearest", ({"point": at} for at in points))
    return against_postgis(context, "nearest", ours, postgis.NEAREST, map(postgis.point, points))


def by_wrk(
    context: Context, name: str, port: int, script: str, connections: int, *arguments: str
) -> Contender:
    """A client that is not ours, with the scripts for users."""
    command = [
        "wrk",
        "-t1",
        f"-c{connections}",
        f"-d{math.ceil(context.seconds)}s",
        "--timeout=30s",
        "-s",
        Path(__file__).parent / "wrk" / script,
        f"http://127.0.0.1:{port}",
        "--",
        *arguments,
    ]
    # Ticks report their operations after their requests.
    pattern = rb"(?:Requests|Operations)/sec: +([\d.]+)"
    return Contender(
        f"wrk: {name}",
        lambda: float(re.findall(pattern, run(command, seconds=context.seconds))[-1]),
    )


def queries_by_wrk(context: Context, name: str, port: int, *arguments: str) -> Contender:
    return by_wrk(context, name, port, "query.lua", CONNECTIONS, "set=world", *arguments)


def nginx_by_wrk(context: Context) -> Contender:
    side, port = context.world.side, context.segments_to_nginx.port
    return queries_by_wrk(context, "nginx", port, f"bounds=0,0,0,{side},{side},{side}")


def wrk_segment(context: Context) -> list[Comparison]:
    ours = queries_by_wrk(context, "segment", context.daemon.port)
    return [Comparison(ours, nginx_by_wrk(context), SEGMENT_TARGET)]


def wrk_pipelined(context: Context) -> list[Comparison]:
    name = f"segment, pipelined by {DEPTH}"
    ours = queries_by_wrk(context, name, context.daemon.port, f"depth={DEPTH}")
    return [Comparison(ours, nginx_by_wrk(context), PIPELINED_TARGET)]


def wrk_tick(context: Context) -> list[Comparison]:
    context.daemon.load("arena", context.bulk, durable=False)
    name, port = "tick, durable:false, the same movers", context.daemon.port
    ours = by_wrk(context, name, port, "tick.lua", max(TICK_CONNECTIONS), "set=arena")
    return [Comparison(ours, nginx_by_wrk(context), TICK_TARGET)]


ROWS: dict[str, Callable[[Context], list[Comparison]]] = {
    "segment": segment,
    "pipelined": pipelined,
    "tick": partial(tick, STEPS, False, TICK_TARGET),
    "durable-tick": partial(tick, STEPS, True, TICK_TARGET),
    "rows-tick": partial(tick, JSON_ROWS, False, ROWS_TICK_TARGET),
    "packed-tick": partial(tick, PACKED_ROWS, False, PACKED_TICK_TARGET),
    "durable-packed-tick": partial(tick, PACKED_ROWS, True, DURABLE_PACKED_TICK_TARGET),
    "sphere": sphere,
    "point": point,
    "overlap": overlap,
    "nearest": nearest,
    "wrk-segment": wrk_segment,
    "wrk-pipelined": wrk_pipelined,
    "wrk-tick": wrk_tick,
}
