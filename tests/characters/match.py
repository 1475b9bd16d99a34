"""The row of a match's tick. The match is played once from Python, which steers and aims by the
replies and checks them. Each turn then replays its requests, and must get the same replies."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from packed import Json, unpack

from ..load import replay
from ..load.servers import aabbd, nginx
from ..load.throughput import CONNECTIONS
from ..load.world import compact
from ..ratios.boxes import boxes_around, centers
from ..ratios.context import Array, Context, require
from ..ratios.turns import Comparison, Contender, Sample
from .level import LEVEL, PLAYER, SKIN, SOLID, TICK_MS, UP, Level, is_at_wall, is_grounded

SET = "match"
PLAYERS = 64
LAG_MS = (20, 150)
OPENING_TICKS = 10  # without shots, until there is a past to shoot into
TARGET = 40

IDS = np.arange(PLAYERS)
TEAMS = IDS % 2
TEAM_LAYERS = np.array([4, 8])  # of their hitboxes
# The head, chest and legs, in heights: how far above the player's center each is, and its size.
HITBOX_RISES = np.array([0.4, 0.125, -0.275])
HITBOX_SIZES = np.array([[0.2, 0.2, 0.2], [0.45, 0.35, 0.45], [0.35, 0.45, 0.35]])
OWNERS, PARTS = np.divmod(np.arange(3 * PLAYERS), 3)
HITBOX_IDS = PLAYERS + np.arange(3 * PLAYERS)


class Match:
    def __init__(self, context: Context, level: Level) -> None:
        self.context, self.level = context, level
        self.places = [level.players(PLAYERS)]  # after each tick
        self.moves = level.headings(PLAYERS) * level.stride
        self.ticks: list[Json] = []
        self.replies: list[Json] = []
        self.grounded_count = self.hit_count = 0
        rises = np.round(HITBOX_RISES[PARTS] * level.height, 3).tolist()
        anchors = [{"id": i, "offset": [0, rise, 0]} for i, rise in zip(OWNERS.tolist(), rises)]
        self.follow: Json = {"op": "move", "each": {"id": HITBOX_IDS, "center": anchors}}

    def hitboxes(self, middles: Array, parts: Array) -> Array:
        rises = np.round(HITBOX_RISES[parts] * self.level.height, 3)
        return boxes_around(middles + UP * rises[:, None], HITBOX_SIZES[parts] * self.level.height)

    def drawn_centers(self, ids: Array, times_ms: Array) -> Array:
        ticks, shares = np.divmod(times_ms / TICK_MS, 1)
        before, after = (
            centers(np.array([self.places[int(tick)][i] for tick, i in zip(each, ids)]))
            for each in (ticks, ticks + 1)
        )
        return np.array(before + shares[:, None] * (after - before))

    def create_set(self) -> None:
        self.context.create(SET, clock="manual", history=16)
        players = self.places[0]
        self.context.call(SET, "put", {"each": {"id": IDS, "box": players}, "layers": PLAYER})
        boxes = self.hitboxes(centers(players)[OWNERS], PARTS)
        each = {"id": HITBOX_IDS, "box": boxes, "layers": TEAM_LAYERS[TEAMS[OWNERS]]}
        self.context.call(SET, "put", {"each": each})

    def shots(self, now_ms: float) -> Json:
        """Each player fires through the nearest enemy, as that was drawn a moment ago."""
        eyes = self.level.eyes(self.places[-1])
        distances = np.linalg.norm(eyes[:, None] - eyes, axis=2)
        enemies = np.where(TEAMS[:, None] == TEAMS, np.inf, distances).argmin(axis=1)
        times_ms = now_ms - self.level.random.uniform(*LAG_MS, PLAYERS)
        by = 2 * (self.drawn_centers(enemies, times_ms) - eyes)
        masks = SOLID | TEAM_LAYERS[1 - TEAMS]
        each = {"from": eyes, "by": by, "mask": masks, "at_time_ms": times_ms}
        return {"op": "segment", "each": each, "also": [LEVEL], "fields": ["id_number", "t"]}

    def check_hits(self, shots: Json, reply: Json) -> None:
        """A hit on a hitbox must lie on it, where the slides' replies say that it was drawn."""
        on_hitbox = ~np.isnan(reply["columns"]["id_number"])
        if not on_hitbox.any():
            return
        rows = np.flatnonzero(reply["counts"])[on_hitbox]
        struck = reply["columns"]["id_number"][on_hitbox].astype(int) - PLAYERS
        ts = reply["columns"]["t"][on_hitbox]
        points = shots["from"][rows] + ts[:, None] * shots["by"][rows]
        middles = self.drawn_centers(OWNERS[struck], shots["at_time_ms"][rows])
        boxes = self.hitboxes(middles, PARTS[struck])
        outside = np.maximum(boxes[:, :3] - points, points - boxes[:, 3:]).max(axis=1)
        require((np.where(ts > 0, np.abs(outside), outside) <= SKIN).all(), "a hit is off its box")
        self.hit_count += len(rows)

    def steer(self, slides: Json) -> None:
        """Players turn at a wall, and before they would walk off the edge of a high place."""
        grounded, level = is_grounded(slides), self.level
        self.grounded_count += grounded.sum()
        self.moves[grounded, 1] = 0
        ahead = {"from": centers(slides["boxes"]) + 2 * self.moves}
        probe = {"each": ahead, "by": [0, -2 * level.height, 0], "result": "any"}
        at_edge = grounded & (self.context.call(LEVEL, "segment", probe)["counts"] == 0)
        turning = is_at_wall(slides) & grounded
        self.moves[turning] = level.headings(turning.sum()) * level.stride
        self.moves[at_edge & ~turning] *= -1

    def play_tick(self) -> None:
        now_ms = len(self.places) * TICK_MS
        self.moves[:, 1] -= self.level.fall
        slides = {
            "op": "slide",
            "each": {"id": IDS, "by": self.moves.copy()},
            **self.level.walking,
            "apply": True,
            "mask": SOLID | PLAYER,
            "also": [LEVEL],
            "fields": ["normal"],
        }
        shots = [self.shots(now_ms)] if len(self.ticks) >= OPENING_TICKS else []
        batch = {"time_ms": now_ms, "ops": [slides, self.follow, *shots]}
        reply = self.context.call(SET, "batch", batch)
        self.ticks.append(batch)
        self.replies.append(reply)
        slid, _, *hits = reply["results"]
        self.places.append(slid["boxes"])
        self.steer(slid)
        if shots:
            self.check_hits(shots[0]["each"], hits[0])

    def play(self) -> None:
        self.create_set()
        for _ in range(OPENING_TICKS + self.context.requests):
            self.play_tick()
        self.context.drop(SET)
        require(self.hit_count > 0, "no shot hit a player")
        require(self.grounded_count > PLAYERS * len(self.ticks) / 2, "most players are in the air")
        stuck = self.level.is_stuck(self.context, np.concatenate(self.places))
        require(not stuck.any(), "a player was in a wall")


def outcome(reply: Json) -> bytes:
    slides, _, hits = reply["results"]
    return b"".join(each.tobytes() for each in (slides["boxes"], *hits["columns"].values()))


def with_listed_moves(batch: Json) -> Json:
    slides, follow, shots = batch["ops"]
    rows = zip(follow["each"]["id"].tolist(), follow["each"]["center"])
    moves = [{"id": hitbox, "center": anchor} for hitbox, anchor in rows]
    return batch | {"ops": [slides, {"op": "move", "moves": moves}, shots]}


def replayed(context: Context, match: Match, ticks: list[Json]) -> Contender:
    script = context.script(SET, (("batch", each) for each in ticks))
    expected = list(map(outcome, match.replies[OPENING_TICKS:]))

    def take_turn() -> Sample:
        match.create_set()
        for each in match.ticks[:OPENING_TICKS]:
            context.call(SET, "batch", each)
        sample, bodies = context.measure(script)
        context.drop(SET)
        require([outcome(unpack(each)) for each in bodies] == expected, "a replay went otherwise")
        return sample

    return Contender("a tick", take_turn)


def fixed_replies(context: Context) -> list[Contender]:
    """nginx, given one small request and answering it as aabbd does: at its full rate, which is the
    baseline, and over one connection, like the tick."""
    question = compact({"point": [0, 0, 0]})
    reply = context.daemon.call("POST", f"{LEVEL}/nearest", question).decode()
    port = context.cleanup.enter_context(nginx.start(context.client.folder, reply))
    requests = context.client.save([aabbd.request(LEVEL, "nearest", question)])
    script = replay.Script("http", port, requests)
    seconds = context.requests / 1000

    def take_turn(connections: int) -> Sample:
        return Sample(1 / context.client.rate(script, seconds, connections, 1))

    return [
        Contender(f"nginx, over {CONNECTIONS} connections", partial(take_turn, CONNECTIONS)),
        Contender("nginx, over one", partial(take_turn, 1)),
    ]


def tick(context: Context, level: Level) -> Iterator[Comparison]:
    match = Match(context, level)
    match.play()
    share = match.hit_count / (PLAYERS * context.requests)
    ticks, baselines = match.ticks[OPENING_TICKS:], fixed_replies(context)
    title = f"A match of {PLAYERS} players, in which {share:.0%} of the shots hit one"
    yield Comparison(title, replayed(context, match, ticks), baselines, TARGET)
    yield Comparison(
        "The same, with a list of moves for the hitboxes in place of rows",
        replayed(context, match, list(map(with_listed_moves, ticks))),
        baselines,
        None,
    )
