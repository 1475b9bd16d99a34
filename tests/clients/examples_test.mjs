// The examples as a user runs them, judged by the world that they leave.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import test from "node:test";

import { startDaemon } from "../support/daemon.mjs";
import { run } from "../support/processes.mjs";

const TOKEN = { AABBD_TOKEN: "writer" };
const ARENA = [process.execPath, "docs/examples/arena.mjs"];
const CROWD = ["python3", "docs/examples/crowd.py"];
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
    const body = await json(request);
    const headers = { Authorization: request.headers.authorization };
    const answer = await daemon.call(request.method, request.url, body, headers);
    const reply = await answer.json();
    if (body.ops) batches.push({ ...body, ...reply });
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
  assert.deepEqual(steps.filter(({ error }) => error), []);
  const slides = steps.filter(({ op }) => op === "slide");
  assertClear(slides.map(({ id, box }) => ({ id, ...box })), level.filter((b) => b.layers === 1));

  const hits = steps.filter((step) => step.hits?.[0]?.id.startsWith("player/"));
  assert.equal(stdout.match(/ hits /g).length, hits.length);
  const isOwedToRewind = ({ revision, hits: [{ id, point }] }) => {
    const { box } = slides.find((slide) => slide.revision === revision && slide.id === id);
    return overlap(box, { min: point, max: point }) < 0;
  };
  assert.ok(hits.some(isOwedToRewind), "no shot hit a place that its victim had left");

  assert.match(stdout, /leaves zone\/spawn/);
  assert.match(stdout, /enters zone\/hill/);
  assert.match(stdout, /respawns/);
  const after = await boxesOf(daemon, "demo");
  assert.deepEqual(after.filter((box) => !box.expires_at_ms), level);
  assert.equal(after.length, level.length + 8);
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

test("the examples name what stops them", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKEN);
  const flags = ["--url", daemon.url, "--ticks", "1"];
  await assert.rejects(run([...ARENA, ...flags], TOKEN), { code: 1, stderr: /no_such_set/ });
  for (const example of [ARENA, CROWD]) {
    await assert.rejects(run([...example, ...flags]), { code: 1, stderr: /unauthorized/ });
  }
});
