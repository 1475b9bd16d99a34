"""The rows that compare aabbd's rate with a peer's."""

import math
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from ..support.processes import Failure
from .processes import run
from .race import Contender, Duel
from .replay import Script
from .servers import postgis, redis
from .stage import Stage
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
    stage: Stage, name: str, script: Script, connections: int = CONNECTIONS, depth: int = 1
) -> Contender:
    hits = mean(map(len, stage.client.hits(script, CHECKED_REQUESTS)))
    return Contender(
        name, lambda: stage.client.rate(script, stage.seconds, connections, depth), hits
    )


def require_same_answers(stage: Stage, ours: Script, theirs: Script, leeway: float = 0) -> None:
    """`leeway` is the share of hits that may differ."""
    answers = list(
        zip(stage.client.hits(ours, CHECKED_REQUESTS), stage.client.hits(theirs, CHECKED_REQUESTS))
    )
    hits = sum(len(our) for our, _ in answers)
    differences = sum(len(our ^ their) for our, their in answers)
    if hits == 0 or differences > leeway * hits:
        raise Failure(
            f"aabbd has {hits} hits, and the {theirs.protocol} peer differs in {differences}"
        )


def nginx(stage: Stage) -> Contender:
    return contender(stage, "nginx", stage.segments_to_nginx)._replace(hits=None)


def segment(stage: Stage) -> list[Duel]:
    return [Duel(contender(stage, "segment", stage.segments), nginx(stage), SEGMENT_TARGET)]


def pipelined(stage: Stage) -> list[Duel]:
    ours = contender(stage, f"segment, pipelined by {DEPTH}", stage.segments, depth=DEPTH)
    return [Duel(ours, nginx(stage), PIPELINED_TARGET)]


def tick_in(stage: Stage, set_name: str, durable: bool) -> list[Duel]:
    stage.daemon.load(set_name, stage.bulk, durable)
    script = stage.script(set_name, "batch", stage.world.ticks())
    hits = next(stage.client.replies(script, 1)).count(b'"id"') / TICK_SEGMENTS

    def over(connections: int) -> Contender:
        return Contender(
            f"tick, {'synced to SQLite' if durable else 'durable:false'}, {connections} at a time",
            lambda: stage.client.rate(script, stage.seconds, connections, 1)
            * (TICK_MOVES + TICK_SEGMENTS),
            hits,
        )

    return [Duel(over(connections), nginx(stage), TICK_TARGET) for connections in TICK_CONNECTIONS]


def tick(stage: Stage) -> list[Duel]:
    return tick_in(stage, "match", durable=False)


def durable_tick(stage: Stage) -> list[Duel]:
    return tick_in(stage, "stored", durable=True)


def load_points(stage: Stage, set_name: str, points: Iterable[Vector]) -> None:
    stage.daemon.load(set_name, bulk_body(Box(at, at) for at in points), durable=True)


def spheres(stage: Stage, set_name: str, centers: Iterable[Vector], radius: float) -> Script:
    return stage.script(
        set_name, "intersecting", ({"sphere": {"center": at, "radius": radius}} for at in centers)
    )


def sphere(stage: Stage) -> list[Duel]:
    """Redis has only points on a map, so aabbd searches those too, as well as the boxes."""
    scale = math.sqrt(stage.world.count * math.pi * MAP_RADIUS**2 / 10) / stage.world.side

    def on_map(at: Vector) -> Vector:
        return rounded((at[0] * scale, at[1] * scale, 0))

    points = [redis.as_stored(on_map(center_of(box))) for box in stage.boxes]
    centers = list(stage.world.points("spheres", stage.request_count))
    load_points(stage, "map", points)
    ours = spheres(stage, "map", map(on_map, centers), MAP_RADIUS)
    port = stage.cleanup.enter_context(redis.start(stage.scratch, points))
    theirs = Script(
        "redis", port, stage.client.save(redis.search(on_map(at), MAP_RADIUS) for at in centers)
    )
    # A point within a millimetre or so of the rim may fall on either side.
    require_same_answers(stage, ours, theirs, leeway=0.001)
    peer = contender(stage, "Redis GEOSEARCH", theirs)
    among_boxes = spheres(stage, "world", centers, SPHERE_RADIUS)
    return [
        Duel(contender(stage, "sphere, among the same points", ours), peer, REDIS_TARGET),
        Duel(contender(stage, "sphere, among the boxes", among_boxes), peer, REDIS_TARGET),
    ]


def against_postgis(
    stage: Stage, name: str, ours: Script, statement: str, shapes: Iterable[bytes]
) -> list[Duel]:
    executions = [postgis.execute(shape) for shape in shapes]
    # A backend's first execution loads PostGIS and plans, which is not to be timed.
    greeting = stage.client.save([*postgis.greeting(statement), executions[0]])
    theirs = Script("postgres", stage.postgis_port, stage.client.save(executions), greeting)
    require_same_answers(stage, ours, theirs)
    peer = contender(stage, f"PostGIS {name}", theirs, POSTGIS_CONNECTIONS)
    return [Duel(contender(stage, name, ours), peer, POSTGIS_TARGET)]


def point(stage: Stage) -> list[Duel]:
    """Every other point is the center of a box, since few of the rest are in any."""
    anywhere = stage.world.points("points", stage.request_count // 2)
    points = [at for box, other in zip(stage.boxes, anywhere) for at in (center_of(box), other)]
    ours = stage.script("world", "containing", ({"point": at} for at in points))
    return against_postgis(stage, "point", ours, postgis.MEETING, map(postgis.point, points))


def overlap(stage: Stage) -> list[Duel]:
    areas = [
        box_around(at, (OVERLAP_HALF_SIDE,) * 3)
        for at in stage.world.points("areas", stage.request_count)
    ]
    ours = stage.script(
        "world", "intersecting", ({"box": {"min": area.low, "max": area.high}} for area in areas)
    )
    return against_postgis(stage, "overlap", ours, postgis.MEETING, map(postgis.diagonal, areas))


def nearest(stage: Stage) -> list[Duel]:
    load_points(stage, "centers", map(center_of, stage.boxes))
    points = list(stage.world.points("nearest", stage.request_count))
    ours = stage.script("centers", "nearest", ({"point": at} for at in points))
    return against_postgis(stage, "nearest", ours, postgis.NEAREST, map(postgis.point, points))


def wrk(stage: Stage) -> list[Duel]:
    """The rows against nginx again, by a client that is not ours and the scripts for users."""

    def by_wrk(name: str, port: int, script: str, connections: int, *arguments: str) -> Contender:
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{math.ceil(stage.seconds)}s",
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
            lambda: float(re.findall(pattern, run(command, seconds=stage.seconds))[-1]),
        )

    stage.daemon.load("arena", stage.bulk, durable=False)
    port, side = stage.daemon.port, stage.world.side
    peer = by_wrk(
        "nginx",
        stage.segments_to_nginx.port,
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
        Duel(single, peer, SEGMENT_TARGET),
        Duel(piped, peer, PIPELINED_TARGET),
        Duel(ticks, peer, TICK_TARGET),
    ]


ROWS: dict[str, Callable[[Stage], list[Duel]]] = {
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
