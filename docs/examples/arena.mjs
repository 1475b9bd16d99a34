// A game server at 30 Hz, with no geometry of its own. Bots fight in the level of `make run`, in
// the set "arena", which it replaces. Each tick is one batch: spawns, a lift, every player's move,
// their hitboxes, shots judged in the world that the shooter saw, and who crossed a trigger.
//
//   node arena.mjs [--url URL] [--ticks N]      AABBD_URL and AABBD_TOKEN are read too
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

/** @typedef {{id: string, spawn: number[], at: number[], goal: number[], health: number}} Player */
/** @typedef {{time: number, places: number[][]}} View What the players were sent at a tick. */
/** @typedef {{op: object, done?: (result: any) => void}} Step An op, and what its result means. */

const [SOLID, PLAYER, TRIGGER, HITBOX] = [1, 2, 4, 8];
const HZ = 30;
const SPEED = 6 / HZ;
const FALL = 9 / HZ;
const [STEP, TREAD] = [0.3, 0.4];
const EYES = [0, 0.7, 0];
const HITBOXES = [
  { part: "head", size: [0.4, 0.4, 0.4], offset: EYES, damage: 2 },
  { part: "body", size: [0.6, 1.4, 0.6], offset: [0, -0.2, 0], damage: 1 },
];
const HEALTH = 8;
const LAG_TICKS = 6;
const RELOAD_TICKS = 24;
const LIFT_TICKS = 80;

const { values: flags } = parseArgs({
  options: { url: { type: "string" }, ticks: { type: "string" } },
});
const url = flags.url ?? process.env.AABBD_URL ?? "http://127.0.0.1:7411";
const ticks = Number(flags.ticks ?? Infinity);
const token = process.env.AABBD_TOKEN;

/** Two players share each spawn point. With no health, all spawn in the first tick.
 * @type {Player[]} */
const players = [[0, 1, -17], [17, 1, 0], [0, 1, 17], [-17, 1, 0]].flatMap((spawn, team) =>
  [0, 1].map((seat) => (
    { id: `player/${2 * team + seat}`, spawn, at: spawn, goal: [0, 0], health: 0 }
  )),
);

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
async function call(method, path, body) {
  const reply = await fetch(new URL(`/v1/sets/arena${path}`, url), {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : undefined,
    body: JSON.stringify(body),
  });
  const answer = /** @type {any} */ (await reply.json());
  if (!reply.ok) throw new Error(`${answer.code}: ${answer.detail}`);
  return answer;
}

/** Puts a player on the free ground that is nearest to their spawn point.
 * @type {(player: Player) => Step[]} */
function respawn(player) {
  const { id } = player;
  console.log(`${id} spawns`);
  Object.assign(player, { at: player.spawn, goal: [0, 0], health: HEALTH });
  const items = [
    { id, center: player.spawn, size: [0.6, 1.8, 0.6], layers: PLAYER },
    ...HITBOXES.map(({ part, size, damage }) => (
      { id: `${id}/${part}`, center: player.spawn, size, layers: HITBOX, data: { of: id, damage } }
    )),
  ];
  const place = { max_distance: 2, down: [0, -1, 0], mask: SOLID | PLAYER };
  return [{ op: { op: "put", items } }, { op: { op: "fit", id, ...place, apply: true } }];
}

/** The top of the hill rises by a metre and sinks again.
 * @type {(tick: number) => Step} */
function lift(tick) {
  const by = [0, (tick % LIFT_TICKS < LIFT_TICKS / 2 ? 2 : -2) / LIFT_TICKS, 0];
  return { op: { op: "push", id: "lift", by, up: [0, 1, 0], pushes: PLAYER, mask: SOLID } };
}

/** Each player heads for the hill, and then for one place after another.
 * @type {(tick: number) => Step} */
function walk(tick) {
  const ways = players.map(({ at, goal }) => [goal[0] - at[0], goal[1] - at[2]]);
  const by = ways.map(([dx, dz]) => {
    const scale = SPEED / Math.max(Math.hypot(dx, dz), SPEED);
    return [dx * scale, -FALL, dz * scale];
  });
  const gait = { step: [0, STEP, 0], tread: TREAD, snap: [0, -STEP * (1 + SPEED / TREAD), 0] };
  const each = { id: players.map(({ id }) => id), by };
  return {
    op: { op: "slide", each, ...gait, mask: SOLID, apply: true },
    done({ boxes, counts, columns }) {
      players.forEach((player, row) => {
        player.at = [0, 1, 2].map((axis) => (boxes[row].min[axis] + boxes[row].max[axis]) / 2);
        /** @type {number[][]} */
        const normals = columns.normal.splice(0, counts[row]);
        if (normals.some(([, y]) => y === 0) || Math.hypot(...ways[row]) < 0.5) {
          player.goal = [14 * Math.cos(tick + row), 14 * Math.sin(tick + row)];
        }
      });
    },
  };
}

/** @returns {Step} */
function placeHitboxes() {
  const moves = players.flatMap(({ id }) =>
    HITBOXES.map(({ part, offset }) => ({ id: `${id}/${part}`, center: { id, offset } })),
  );
  return { op: { op: "move", moves } };
}

/** Aims at a rival's head as a client would draw it, halfway between two views.
 * @type {(player: Player, rival: number, views: View[]) => Step} */
function shoot({ id }, rival, [earlier, later]) {
  const [a, b] = [earlier.places[rival], later.places[rival]];
  const to = EYES.map((offset, axis) => (a[axis] + b[axis]) / 2 + offset);
  const ray = { from: { id, offset: EYES }, to, mask: SOLID | HITBOX, where_not: { of: id } };
  const seen = { at_time_ms: (earlier.time + later.time) / 2, max_jump: 2 };
  return {
    op: { op: "segment", ...ray, ...seen, fields: ["id", "data"], optional: true },
    done({ hits: [hit] = [] }) {
      const victim = players.find((player) => player.id === hit?.data?.of);
      if (!victim) return;
      victim.health -= hit.data.damage;
      console.log(`${id} hits ${hit.id}`);
    },
  };
}

/** @type {(since: number) => Step} */
function triggers(since) {
  return {
    op: { op: "pairs", mask: PLAYER, other_mask: TRIGGER, since, optional: true },
    done({ entered = [], exited = [] }) {
      for (const { a, b } of entered) console.log(`${a} enters ${b}`);
      for (const { a, b } of exited) console.log(`${a} leaves ${b}`);
    },
  };
}

/** The level is copied in because the viewer shows one set. A real match would name it in `also`.
 * @returns {Promise<number>} the revision */
async function createMatch() {
  // A set from an earlier run has to go, since its clock cannot be set back.
  await call("DELETE", "").catch((error) => {
    if (!error.message.startsWith("no_such_set")) throw error;
  });
  await call("PUT", "", { durable: false, clock: "manual", history: HZ });
  await call("POST", "/merge_sets", { from: ["demo"] });
  const items = [{ id: "lift", min: [-1, 0, -1], max: [1, 1, 1], layers: SOLID }];
  return (await call("POST", "/put", { items })).revision;
}

async function play() {
  if (!(ticks > 0)) throw new Error("--ticks takes a number above 0");
  let revision = await createMatch();
  console.log(`playing in the set "arena": watch it at ${new URL("/#set=arena", url)}`);

  /** @type {View[]} */
  let views = [];
  for (let tick = 0; tick < ticks; tick++) {
    const nextTick = sleep(1000 / HZ);
    const time = (tick * 1000) / HZ;
    const steps = players.filter(({ health }) => health <= 0).flatMap(respawn);
    steps.push(lift(tick), walk(tick), placeHitboxes());
    players.forEach((player, index) => {
      const isLoaded = views.length > 1 && (tick + 3 * index) % RELOAD_TICKS === 0;
      if (isLoaded) steps.push(shoot(player, (index + 3) % players.length, views));
    });
    steps.push(triggers(revision));

    const reply = await call("POST", "/batch", { time_ms: time, ops: steps.map(({ op }) => op) });
    steps.forEach(({ done }, index) => done?.(reply.results[index]));
    views = [...views.slice(-LAG_TICKS), { time, places: players.map(({ at }) => at) }];
    revision = reply.revision;
    await nextTick;
  }
}

play().catch((error) => {
  console.error(`${url}: ${error.cause?.message ?? error.message}`);
  process.exitCode = 1;
});
