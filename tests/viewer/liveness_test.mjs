// The page shows "Live", and an answer, only while they are true.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { startProxy } from "./proxy.mjs";
import { eventually, Page } from "./page.mjs";
import { answers, ask, browser, daemon, DEMO, isGrey } from "./session.mjs";
import { looks, ON_CRATE, ON_DECK, openSet, owner, page } from "./session.mjs";
import { restartDaemon, ROOM, stopDaemon, UNIT, write } from "./session.mjs";

// In time it gives up waiting, and tries again.
const WAITING = /^Waiting for the daemon|^The daemon does not answer|^Reconnecting/;
const IN_HILL = [{ id: "zone/hill" }];

async function fillPanels() {
  await page.clickAt(ON_CRATE);
  await page.shows("box-id", "crate/north/3");
  await ask("point", { point: "0, 2, 0" });
  await answers(IN_HILL);
}

test("withdraws its answers while the daemon is stopped, and brings them back", async () => {
  await openSet("demo");
  await fillPanels();
  await stopDaemon();
  await page.shows("status", /^Reconnecting · 281 boxes/);
  await page.shows("answer", "");
  await page.clickAt(ON_DECK);
  await page.shows("box-note", "The daemon does not answer.");
  await restartDaemon(DEMO);
  await page.shows("status", /^Live/);
  await page.shows("box-id", "platform/se/deck");
  await answers(IN_HILL);
  for (const id of ["box-note", "query-error", "cause"]) await page.shows(id, "");
});

test("shows that it waits for a frozen daemon, and no old answer by a new command", async () => {
  await openSet("demo");
  await fillPanels();
  daemon.signal("SIGSTOP");
  owner.after(() => daemon.signal("SIGCONT"));
  await page.type("query-point", "0, 20, 0");
  await page.shows("curl", /0,20,0/);
  assert.equal(await page.text("answer"), "");
  assert.match(await page.text("query-error"), WAITING);
  await page.shows("status", WAITING);
  await page.shows("box-note", WAITING);
  daemon.signal("SIGCONT");
  await page.shows("status", /^Live/);
  await page.shows("box-id", "crate/north/3");
  await answers([]);
});

test("is not live while only its watch hangs, and opens another", async () => {
  const proxy = await startProxy(owner, daemon.url);
  await openSet("room", ROOM, proxy.url);
  proxy.hang("/watch");
  await write("DELETE", "room/boxes/roof");
  await page.shows("status", "Catching up · 3 boxes");
  proxy.mend();
  await page.shows("status", /^Live · 2 boxes/);
});

test("withdraws an answer when the set has changed and only the query hangs", async () => {
  const proxy = await startProxy(owner, daemon.url);
  await openSet("room", ROOM, proxy.url);
  await ask("point", { point: "0, 1.5, 0" });
  await page.shows("answer", /roof/);
  proxy.hang("/containing");
  await write("DELETE", "room/boxes/roof");
  await page.shows("query-error", WAITING);
  assert.equal(await page.text("answer"), "");
  proxy.cut();
  await page.shows("hit-count", "no hits");
});

test("follows a clock that moves no box, and does not fetch the set again", async () => {
  await write("PUT", "match", { clock: "manual" });
  await openSet("match", ROOM);
  const fetches = () => page.urls.filter((url) => /\/(watch|boxes)$/.test(url)).length;
  let time_ms = 0;
  // A machine that stalls can make one round look like a hung watch.
  await eventually(async () => {
    const before = fetches();
    const { revision } = await daemon.json("POST", "/v1/sets/match/batch", { time_ms: ++time_ms });
    await page.shows("status", `Live · 3 boxes · revision ${revision}`);
    assert.equal(fetches(), before);
  });
});

test("says why its watch is refused, and keeps its answers true meanwhile", async () => {
  await openSet("demo");
  await page.follow("#set=none");
  await restartDaemon([...DEMO, "--max-watches", "1"]);
  const other = await daemon.call("POST", "/v1/sets/demo/watch", { op: "within", planes: [] });
  await page.follow("#set=demo");
  await page.shows("cause", /the limit \(--max-watches\)/);
  await page.shows("status", "Not live · 281 boxes");
  await fillPanels();
  await write("POST", "demo/delete", { ids: ["zone/hill", "crate/north/3"] });
  await answers([]);
  await page.shows("box-note", /no longer has/);
  await other.body.cancel();
  await page.shows("status", /^Live · 279 boxes/);
});

test("says that a set is too large to join while it changes, and joins in a pause", async () => {
  await restartDaemon([...DEMO, "--max-reply", "16K"]);
  let isChanging = true;
  const proxy = await startProxy(owner, daemon.url, async (path) => {
    if (isChanging && path.endsWith("/watch")) await write("PUT", "demo/boxes/new", UNIT);
  });
  await page.visit(`${proxy.url}/#set=demo`);
  await page.shows("cause", /too large to join while it changes/);
  isChanging = false;
  await page.shows("status", /^Live · 282 boxes/);
});

test("answers in each of six tabs, and is live in those that were used last", async () => {
  await openSet("room", ROOM);
  const others = [];
  while (others.length < 5) {
    const other = await Page.open(browser, 200, 200);
    owner.after(() => other.send("Page.close").catch(() => {}));
    others.push(other);
    await other.visit(`${daemon.url}/#set=room&query=point&point=0,1.5,0`);
    await other.shows("status", /^Live/);
    await other.shows("answer", /roof/);
  }
  await page.shows("status", "Paused · 3 boxes");
  await write("DELETE", "room/boxes/roof");
  for (const other of others) await other.shows("hit-count", "no hits");
  await page.send("Page.bringToFront");
  await ask("point", { point: "0, 0.25, 0" });
  await answers([{ id: "player" }]);
  await page.shows("status", /^Live · 2 boxes/);
  await others[1].shows("status", /^Paused/);
  await others[4].send("Page.close");
  await others[1].shows("status", /^Live/);
  assert.deepEqual(others.flatMap(({ errors }) => errors), []);
});

test("withdraws its answers when the set is dropped", async () => {
  await openSet("demo");
  await fillPanels();
  await write("DELETE", "demo");
  await page.shows("status", "No such set");
  await page.shows("query-error", 'there is no set "demo"');
  await page.shows("box-note", 'there is no set "demo"');
  assert.equal(await page.text("answer"), "");
});

// A restarted daemon keeps no revision that the page knows, so it can only send a snapshot.
test("catches up by a snapshot, or by an export if that is too large", async () => {
  const exports = () => page.urls.filter((url) => url.endsWith("/demo/boxes")).length;
  await openSet("demo");
  const exported = exports();
  for (const [flags, more] of [[[], 0], [["--max-reply", "16K"], 1]]) {
    await write("POST", "demo/delete", { id_prefix: "floor/" });
    await page.shows("status", /^Live · 18\d boxes/);
    await restartDaemon([...DEMO, ...flags]);
    await page.shows("status", /^Live · 281 boxes/);
    assert.equal(exports(), exported + more);
  }
});

test("reconnects, and explains a missing or empty set", async () => {
  await openSet("room", [{ id: "floor", ...UNIT }]);
  await stopDaemon();
  await page.shows("status", /^Reconnecting · 1 box/);
  await restartDaemon([]);
  await page.shows("notice-title", "There is no set “room”");
  await write("PUT", "room");
  await page.shows("notice-title", "“room” is empty");
  const command = await page.text("notice-command");
  execFileSync("sh", ["-c", command], { env: { PATH: process.env.PATH }, stdio: "pipe" });
  await page.shows("status", /^Live · 1 box /);
  await looks([0.5, 1, 0.5], isGrey);
});

test("says that there are no sets", async () => {
  await write("DELETE", "demo");
  await page.visit(`${daemon.url}/`);
  await page.shows("notice-title", "No sets yet");
});
