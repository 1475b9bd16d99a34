"""The rows that compare aabbd's rate with a peer's."""

import math
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from ..support.processes import Failure
from .processes import run
from .comparison import Contender, Comparison
from .replay import Script
from .servers import postgis, redis
from .context import Context
from .world import TICK_MOVES, TICK_SEGMENTS, Box, Vector, box_around, bulk_body, center_of, rounded

CONNECTIONS = 32
POSTGIS_CONNECTIONS = 4  # a process each, so more only take turns on the core
DEPTH = 16
CHECKED_REQUESTS = 1000
TICK_CONNECTIONS = (1, 4)

# In metres, for about ten hits each.
OVERLAP_HALF_SIDE = 3.75
SPHERE_RADIUS = 4.5
MAP_RADIUS = 100.0

SEGMENT_TARGET = 0.85
PIPELINED_TARGET = 2.5
TICK_TARGET = 4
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


def tick_in(context: Context, set_name: str, durable: bool) -> list[Comparison]:
    context.daemon.load(set_name, context.bulk, durable)
    script = context.script(set_name, "batch", context.world.ticks())
    hits = next(context.client.replies(script, 1)).count(b'"id"') / TICK_SEGMENTS

    def over(connections: int) -> Contender:
        return Contender(
            f"tick, {'synced to SQLite' if durable else 'durable:false'}, {connections} at a time",
            lambda: context.client.rate(script, context.seconds, connections, 1)
            * (TICK_MOVES + TICK_SEGMENTS),
            hits,
        )

    return [Comparison(over(count), nginx(context), TICK_TARGET) for count in TICK_CONNECTIONS]


def tick(context: Context) -> list[Comparison]:
    return tick_in(context, "match", durable=False)


def durable_tick(context: Context) -> list[Comparison]:
    return tick_in(context, "stored", durable=True)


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


def wrk(context: Context) -> list[Comparison]:
    """The rows against nginx again, by a client that is not ours and the scripts for users."""

    def by_wrk(name: str, port: int, script: str, connections: int, *arguments: str) -> Contender:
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

    context.daemon.load("arena", context.bulk, durable=False)
    port, side = context.daemon.port, context.world.side
    peer = by_wrk(
        "nginx",
        context.segments_to_nginx.port,
        "query.lua",
        CONNECTIONS,
        "set=world",
        f"bounds=0,0,0,{side},{side},{side}",
    )
    single = by_wrk("segment", port, "query.lua", CONNECTIONS, "set=world")
    piped = by_wrk(
        f"segment, pipelined by {DEPTH}",
        port,
        "query.lua",
        CONNECTIONS,
        "set=world",
        f"depth={DEPTH}",
    )
    ticks = by_wrk(
        "tick, durable:false, the same movers", port, "tick.lua", max(TICK_CONNECTIONS), "set=arena"
    )
    return [
        Comparison(single, peer, SEGMENT_TARGET),
        Comparison(piped, peer, PIPELINED_TARGET),
        Comparison(ticks, peer, TICK_TARGET),
    ]


ROWS: dict[str, Callable[[Context], list[Comparison]]] = {
    "segment": segment,
    "pipelined": pipelined,
    "tick": tick,
    "durable-tick": durable_tick,
    "sphere": sphere,
    "point": point,
    "overlap": overlap,
    "nearest": nearest,
    "wrk": wrk,
}
