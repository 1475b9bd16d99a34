// The examples as a user runs them, judged by the world that they leave.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import test from "node:test";

import { startDaemon } from "../support/daemon.mjs";
import { run } from "../support/processes.mjs";

const TOKEN = { AABBD_TOKEN: "writer" };
const ARENA = [process.execPath, "docs/examples/arena.mjs"];
const CROWD = ["python3", "docs/examples/crowd.py"];
const SWARM = [process.execPath, "docs/examples/swarm.mjs"];
const { stdout: python } = await run(["sh", "tools/packages.sh", "python", "numpy"]);
const LIDAR = [python.trim(), "-B", "docs/examples/lidar.py"];
const DEMO = ["--memory", "--load", `demo=${process.env.BUILD}/demo.jsonl`];
const TICKS = 120;
const SKIN = 1e-4;

const AXES = [0, 1, 2];
const overlap = (a, b) =>
  Math.min(...AXES.map((axis) => Math.min(a.max[axis] - b.min[axis], b.max[axis] - a.min[axis])));

async function boxesOf(daemon, set) {
  const lines = await (await daemon.call("GET", `/v1/sets/${set}/boxes`)).text();
  return lines.trim().split("\n").map((line) => JSON.parse(line));
}

function assertClear(movers, obstacles) {
  for (const mover of movers) {
    const inside = obstacles.find((box) => box !== mover && overlap(mover, box) > SKIN);
    assert.equal(inside, undefined, `${mover.id} is in ${inside?.id}`);
  }
}

/** Stands before the daemon, and keeps each batch with its reply. */
async function startRecorder(t, daemon) {
  const batches = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "DELETE" ? undefined : await json(request);
    const headers = { Authorization: request.headers.authorization };
    const answer = await daemon.call(request.method, request.url, body, headers);
    const reply = await answer.json();
    if (body?.ops) batches.push({ ...body, ...reply });
    response.writeHead(answer.status).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { batches, url: `http://127.0.0.1:${server.address().port}` };
}

test("the arena plays a match on the demo level", async (t) => {
  const daemon = await startDaemon(t, DEMO, TOKEN);
  const level = await boxesOf(daemon, "demo");
  const { url, batches } = await startRecorder(t, daemon);
  const { stdout } = await run([...ARENA, "--url", url, "--ticks", `${TICKS}`], TOKEN);
  assert.equal(batches.length, TICKS);

  const steps = batches.flatMap(({ ops, results, revision }) =>
    ops.map((op, index) => ({ ...op, ...results[index], revision })),
  );
  const stepsOf = (name) => steps.filter(({ op }) => op === name);
  assert.deepEqual(steps.filter(({ error }) => error), []);

  const spawned = stepsOf("fit").map(({ id, box }) => ({ id, ...box }));
  assertClear(spawned.slice(0, 8), spawned.slice(0, 8));
  assert.ok(spawned.length > 8, "nobody was shot down and spawned again");

  const solids = level.filter(({ layers }) => layers === 1);
  const lifts = stepsOf("push");
  const walkers = stepsOf("slide").flatMap(({ each, boxes, revision }, tick) => {
    const row = boxes.map((box, index) => ({ id: each.id[index], revision, ...box }));
    assertClear(row, [...solids, { id: "lift", ...lifts[tick].box }]);
    return row;
  });
  assert.ok(lifts.some(({ pushed }) => pushed.length > 0), "nobody rode the lift");

  const shots = stepsOf("segment").filter(({ hits }) => hits[0]?.data);
  assert.equal(stdout.match(/ hits /g).length, shots.length);
  assert.ok(shots.every(({ from, hits }) => hits[0].data.of !== from.id));
  const isOwedToRewind = ({ revision, to, hits: [{ id, data }] }) => {
    const victim = walkers.find((box) => box.revision === revision && box.id === data.of);
    return id.endsWith("/head") && overlap(victim, { min: to, max: to }) < -0.5;
  };
  assert.ok(shots.some(isOwedToRewind), "no shot hit a place that its victim had left");

  assert.match(stdout, /leaves zone\/spawn/);
  assert.match(stdout, /enters zone\/hill/);
  assert.deepEqual(await boxesOf(daemon, "demo"), level);
  const after = await boxesOf(daemon, "arena");
  const hitboxes = after.filter(({ layers }) => layers === 8);
  assert.equal(hitboxes.length, 16);
  for (const hitbox of hitboxes) {
    assert.ok(overlap(hitbox, after.find(({ id }) => id === hitbox.data.of)) > 0.3, hitbox.id);
  }

  // A second match replaces the first, whose clock is ahead of it.
  await run([...ARENA, "--url", daemon.url, "--ticks", "1"], TOKEN);
  assert.equal((await daemon.json("GET", "/v1/sets/arena")).time_ms, 0);
});

test("the crowd crosses the square, and nobody walks through anything", async (t) => {
  const daemon = await startDaemon(t, DEMO, TOKEN);
  await run([...CROWD, "--ticks", "0"], { ...TOKEN, AABBD_URL: daemon.url });
  const before = await boxesOf(daemon, "crowd");
  const { revision } = await daemon.json("GET", "/v1/sets/crowd");
  const ticks = 2 * TICKS;
  await run([...CROWD, "--url", daemon.url, "--ticks", `${ticks}`], TOKEN);
  assert.equal((await daemon.json("GET", "/v1/sets/crowd")).revision, revision + 1 + ticks);

  const after = await boxesOf(daemon, "crowd");
  const walkers = after.filter(({ layers }) => layers === 2);
  assert.ok(walkers.length >= 100);
  assertClear(walkers, after);
  for (const { id, min } of walkers) {
    const start = before.find((box) => box.id === id).min;
    assert.ok(Math.hypot(min[0] - start[0], min[2] - start[2]) > 8, `${id} is stuck`);
  }
});

/** Also listens on a Unix socket, whose URL is `socket`. */
async function startWithSocket(t, flags) {
  const folder = await mkdtemp(join(tmpdir(), "aabbd-"));
  const socket = `unix:${folder}/socket`;
  const daemon = await startDaemon(t, [...flags, "--listen", socket], TOKEN);
  t.after(() => rm(folder, { recursive: true }));
  return { ...daemon, socket };
}

test("the lidar sees what lone segments do, over either kind of socket", async (t) => {
  const daemon = await startWithSocket(t, DEMO);
  const ops = Array.from({ length: 32 * 512 }, (_, ray) => {
    const tilt = ((-25 + (40 * Math.floor(ray / 512)) / 31) * Math.PI) / 180;
    const bearing = (2 * Math.PI * (ray % 512)) / 512;
    const [along, up] = [50 * Math.cos(tilt), 50 * Math.sin(tilt)];
    const by = [along * Math.cos(bearing), up, along * Math.sin(bearing)];
    return { op: "segment", from: [0.37, 3, 10.11], by, mask: 1, fields: ["point", "distance"] };
  });
  const { results } = await daemon.json("POST", "/v1/sets/demo/batch", { ops });
  const hits = results.flatMap((result) => result.hits);
  assert.ok(hits.length > 1000 && hits.length < ops.length);

  for (const url of [daemon.url, daemon.socket]) {
    const { stdout, stderr } = await run([...LIDAR, "--url", url], TOKEN);
    const cloud = stdout.trim().split("\n").map((line) => line.split(" "));
    assert.equal(cloud.length, hits.length);
    hits.forEach(({ point }, row) => {
      assert.ok(AXES.every((axis) => Math.abs(point[axis] - cloud[row][axis]) < SKIN), `${row}`);
    });
    const [range, beam, step] = stderr.match(/[\d.]+/g).map(Number);
    assert.equal(range, Number(Math.min(...hits.map(({ distance }) => distance)).toFixed(3)));
    assert.equal(range, Number(results[512 * beam + step].hits[0].distance.toFixed(3)));
  }
});

test("the swarm flies, and its walls turn it back, over either kind of socket", async (t) => {
  const daemon = await startWithSocket(t, ["--memory"]);
  for (const url of [daemon.url, daemon.socket]) {
    await run([...SWARM, "--url", url, "--ticks", "30"], TOKEN);
    const drones = (await boxesOf(daemon, "swarm")).filter(({ id }) => !id.startsWith("wall/"));
    assert.equal(drones.length, 1000);
    // They start within 14 m of the middle, and the walls are at 14.5 m.
    const reach = ({ min, max }) => Math.max(...AXES.map((i) => Math.abs(min[i] + max[i]) / 2));
    assert.ok(drones.every((drone) => reach(drone) < 14.5));
    assert.ok(drones.some((drone) => reach(drone) > 14.01));
  }
});

test("the examples name what stops them", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKEN);
  const flags = ["--url", daemon.url, "--ticks", "1"];
  await assert.rejects(run([...ARENA, ...flags], TOKEN), { code: 1, stderr: /no_such_set/ });
  for (const example of [ARENA, CROWD, SWARM]) {
    await assert.rejects(run([...example, ...flags]), { code: 1, stderr: /unauthorized/ });
  }
  const lidar = [...LIDAR, "--url", daemon.url];
  await assert.rejects(run(lidar, TOKEN), { code: 1, stderr: /no_such_set/ });
});
