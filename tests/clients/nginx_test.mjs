// deploy/nginx.conf in a real nginx, and what becomes of a plain proxy_pass.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { startDaemon } from "../support/daemon.mjs";
import { PLAIN, SHIPPED, startNginx } from "../support/nginx.mjs";

const BOX = { min: [0, 0, 0], max: [1, 1, 1] };
const BOXES = "/v1/sets/s/boxes";
const WATCH = JSON.stringify({ op: "intersecting", box: BOX });
// A reply that a proxy holds back would otherwise be awaited for ever.
const PATIENCE = { timeout: 30_000 };

const lineOf = (id, data) => `${JSON.stringify({ id, ...BOX, data })}\n`;

/** Lines of about 4 KB. */
const linesOf = (count) =>
  Array.from({ length: count }, (_, id) => lineOf(id, "x".repeat(4000))).join("");

// More than the sockets on the way can hold.
const LARGE_COUNT = 8000;
const LARGE = linesOf(LARGE_COUNT);

async function replyTo(sent) {
  const [reply] = await once(sent, "response");
  return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
}

/** Starts a daemon with an empty set `s`, and nginx. Unlike fetch, node:http can set the Host. */
async function startBoth(t, { site = SHIPPED, env = {} } = {}) {
  const daemon = await startDaemon(t, ["--memory"], env);
  await daemon.json("PUT", "/v1/sets/s", { history: 4 });
  const url = await startNginx(t, daemon.url, site);
  const begin = (method, path, headers) => request(url + path, { method, headers, agent: false });
  const call = (method, path, body, headers) => replyTo(begin(method, path, headers).end(body));
  const json = async (...parts) => JSON.parse((await call(...parts)).body);
  return { daemon, origin: new URL(url).origin, begin, call, json };
}

/** Gives a function that reads a stream until what has arrived holds a text. */
function readerOf(reply) {
  const pieces = reply.setEncoding("utf8")[Symbol.asyncIterator]();
  let arrived = "";
  return async (awaited) => {
    while (!arrived.includes(awaited)) {
      const { value, done } = await pieces.next();
      assert.ok(!done, `the stream ended without ${awaited}`);
      arrived += value;
    }
  };
}

test("ids keep their escapes, and queries their parameters", PATIENCE, async (t) => {
  const { daemon, json } = await startBoth(t);
  const ids = ["door/1", "a//b/", "../up", "50%", "%2F", "a b+c", "why?#&=;", "café", "a\\b", "$1"];
  for (const id of ids) {
    const path = `${BOXES}/${encodeURIComponent(id)}`;
    await json("PUT", path, JSON.stringify(BOX));
    assert.equal((await daemon.json("GET", path)).id, id);
    assert.equal((await json("GET", path)).id, id);
  }
  const { revision } = await json("GET", "/v1/sets/s");
  const removeAt = (at) => json("DELETE", `${BOXES}/door%2F1?if_revision=${at}`);
  assert.equal((await removeAt(revision - 1)).code, "revision_conflict");
  assert.equal((await removeAt(revision)).revision, revision + 1);
});

test("a watch gets each event as it happens, and resumes", PATIENCE, async (t) => {
  const { begin, json } = await startBoth(t);
  const watch = async (headers) =>
    (await once(begin("POST", "/v1/sets/s/watch", headers).end(WATCH), "response"))[0];
  const live = await watch();
  const readUntil = readerOf(live);
  await readUntil("event: snapshot");
  const { revision } = await json("POST", BOXES, lineOf("first"));
  await readUntil('"first"');
  live.destroy();

  await json("POST", BOXES, lineOf("missed"));
  const resumed = await watch({ "Last-Event-ID": revision });
  const readResumed = readerOf(resumed);
  await readResumed("event: change");
  await readResumed('"missed"');
  resumed.destroy();
});

test("large uploads pass, whole, streamed or gzipped, and export again", PATIENCE, async (t) => {
  const { daemon, begin, call, json } = await startBoth(t);
  assert.equal((await json("PUT", BOXES, LARGE)).count, LARGE_COUNT);
  const gzipped = gzipSync(linesOf(10));
  assert.equal((await json("PUT", BOXES, gzipped, { "Content-Encoding": "gzip" })).count, 10);
  const streamed = begin("PUT", BOXES);
  streamed.write(LARGE);
  assert.equal((await replyTo(streamed.end(lineOf("last")))).status, 200);

  const exported = await call("GET", BOXES);
  assert.equal(exported.headers["aabbd-count"], `${LARGE_COUNT + 1}`);
  assert.ok(exported.body === (await (await daemon.call("GET", BOXES)).text()));
});

test("the daemon refuses an upload while it is still being sent", PATIENCE, async (t) => {
  const { begin } = await startBoth(t);
  const endless = begin("PUT", BOXES);
  endless.write(`id,x,y,z\n${linesOf(100)}`);
  assert.match((await replyTo(endless)).body, /looks like CSV/);
  endless.destroy();
});

test("an upload that is cut off changes nothing", PATIENCE, async (t) => {
  const { daemon, begin, json } = await startBoth(t);
  const holdsUpload = async () => {
    const metrics = await (await daemon.call("GET", "/metrics")).text();
    return metrics.match(/^aabbd_memory_used_bytes (\d+)/m)[1] > LARGE.length / 2;
  };
  const cut = begin("PUT", BOXES).on("error", () => {});
  cut.write(LARGE);
  while (!(await holdsUpload())) await sleep(20);
  cut.destroy();
  while (await holdsUpload()) await sleep(20);
  assert.equal((await json("GET", "/v1/sets/s")).count, 0);
});

for (const [name, site] of Object.entries({ SHIPPED, PLAIN })) {
  test(`${name}: an export that is cut off is an error`, PATIENCE, async (t) => {
    // nginx could otherwise copy the whole export to a file before the daemon is killed.
    const { daemon, begin } = await startBoth(t, { site: `proxy_max_temp_file_size 0; ${site}` });
    await daemon.json("PUT", BOXES, LARGE);
    const [reply] = await once(begin("GET", BOXES).end(), "response");
    assert.equal(reply.statusCode, 200);
    await daemon.stop("SIGKILL");
    await assert.rejects(text(reply), { code: "ECONNRESET" });
  });

  test(`${name}: a browser gets the viewer's files`, PATIENCE, async (t) => {
    const { origin, call } = await startBoth(t, { site });
    const files = [...(await call("GET", "/")).body.matchAll(/"(viewer\/[^"]+)"/g)];
    assert.ok(files.some(([, file]) => file.endsWith(".js")));
    for (const [, file] of files) {
      assert.equal((await call("GET", `/${file}`, "", { Origin: origin })).status, 200, file);
    }
  });
}

test("the viewer's requests pass, and those of other sites do not", PATIENCE, async (t) => {
  const { origin, call } = await startBoth(t);
  const ask = async (headers) => (await call("POST", "/v1/sets/s/hull", "{}", headers)).status;
  assert.equal((await call("GET", "")).headers.location, "/geo/");
  assert.equal(await ask({ Origin: origin }), 200);
  assert.equal(await ask({ Origin: "http://other.example" }), 403);
  assert.equal(await ask({ Origin: "http://rebound.example", Host: "rebound.example" }), 403);
});

test("a public name needs a token, and the refusal says so", PATIENCE, async (t) => {
  const page = { Origin: "https://maps.example", Host: "maps.example" };
  const open = await startBoth(t);
  assert.match((await open.json("GET", "/v1/sets", "", page)).detail, /--token-file/);
  const { call } = await startBoth(t, { env: { AABBD_TOKEN: "secret" } });
  const ask = async (headers) => (await call("POST", "/v1/sets/s/hull", "{}", headers)).status;
  assert.equal(await ask(page), 401);
  assert.equal(await ask({ ...page, Authorization: "Bearer secret" }), 200);
});

test("a plain proxy_pass is told what to set, and that mends it", PATIENCE, async (t) => {
  const askAsViewer = async (site) => {
    const { origin, json } = await startBoth(t, { site });
    return json("POST", "/v1/sets/s/hull", "{}", { Origin: origin });
  };
  const refusal = await askAsViewer(PLAIN);
  assert.equal(refusal.code, "forbidden");
  const [, directive] = refusal.detail.match(/nginx: (.*)\)/);
  assert.ok("revision" in (await askAsViewer(`${directive}; ${PLAIN}`)));
});
