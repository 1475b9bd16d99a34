// The viewer in headless Chromium, against the real daemon. The tests share one tab, in order.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { after, afterEach, before, describe, it } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { Browser } from "./browser.mjs";
import { eventually, Page } from "./page.mjs";

const DEMO = ["--load", `demo=${process.env.DEMO_LEVEL}`];
const ON_CRATE = [8, 2.5, -8];
const ON_DECK = [15.5, 3, 15.5];
const UNIT = { min: [0, 0, 0], max: [1, 1, 1] };

let browser, page, daemon;

// A daemon outlives the test that starts it, so it is stopped after the whole suite.
const cleanups = [];
const suite = { after: (cleanup) => cleanups.push(cleanup) };

async function serve(flags, env, listen) {
  daemon = await startDaemon(suite, ["--memory", ...flags], env, { listen });
}

const serveAtSameAddress = (flags) => serve(flags, {}, new URL(daemon.url).host);
const stopDaemon = async () => assert.equal(await daemon.stop(), 0);

async function write(method, path, body) {
  const reply = await daemon.call(method, `/v1/sets/${path}`, body);
  assert.ok(reply.ok, await reply.text());
}

const isGrey = ({ red, blue }) => red > 60 && blue > red;
const isOrange = ({ red, green, blue }) => red > green + 50 && green > blue + 30;
const isRed = ({ red, green, blue }) => red > green + 50 && blue > green;
const isYellow = ({ green, blue }) => green > blue + 100;
const isBackground = ({ blue }) => blue < 70;

function looks(point, isExpected) {
  return eventually(async () => {
    const colour = await page.colourAt(point);
    assert.ok(isExpected(colour), `${point} is ${JSON.stringify(colour)}`);
  });
}

async function openSet(name, items) {
  if (items) await write("PUT", `${name}/boxes`, items);
  await page.visit(`${daemon.url}/#set=${name}`);
  const title = `${name} · aabbd`;
  await eventually(async () => assert.equal(await page.run(() => document.title), title));
  await page.shows("status", /^Live/);
}

// The answer has these hits, and is what the command beside it prints in a shell.
function answers(hits, env = {}) {
  return eventually(async () => {
    const shown = JSON.parse(await page.text("answer"));
    assert.deepEqual(shown.hits, hits);
    const options = { env: { PATH: process.env.PATH, ...env }, stdio: "pipe" };
    const printed = execFileSync("sh", ["-c", await page.text("curl")], options);
    assert.deepEqual(JSON.parse(printed), shown);
  });
}

async function ask(tab, inputs) {
  await page.click(`tab-${tab}`);
  for (const [name, text] of Object.entries(inputs)) await page.type(`query-${name}`, text);
}

// Records the arguments of a WebGL method while `action` runs.
async function callsOf(method, action) {
  await page.settle();
  await page.run((_, name) => {
    const gl = document.getElementById("boxes").getContext("webgl2");
    window.calls = [];
    gl[name] = (...values) => {
      window.calls.push(values);
      WebGL2RenderingContext.prototype[name].apply(gl, values);
    };
  }, method);
  await action();
  await page.settle();
  return page.run(() => window.calls);
}

async function servesEveryFile() {
  for (const file of readdirSync("server/viewer")) {
    const reply = await fetch(`${daemon.url}/${file === "index.html" ? "" : `viewer/${file}`}`);
    assert.equal(await reply.text(), readFileSync(`server/viewer/${file}`, "utf8"), file);
  }
}

async function opensTheFirstSet() {
  await page.visit(daemon.url);
  await page.shows("status", /^Live · 281 boxes/);
  assert.equal(await page.run(() => location.hash), "#set=demo");
  await looks(ON_CRATE, isGrey);
}

async function picks() {
  await page.clickAt(ON_CRATE);
  await page.shows("box-id", "crate/north/3");
  await page.shows("box-min", "7.5, 1.5, -8.5");
  await page.clickAt([0, 3, 0]);
  await page.shows("box-id", "zone/hill");
  await page.clickAt([0, 1, 0]);
  await page.shows("box-id", "dais/3");
  await looks(ON_DECK, isGrey);
  await page.clickAt(ON_DECK);
  await looks(ON_DECK, isYellow);
  await page.clickAt([0, 25, 0]);
  await page.shows("box-note", /^Click a box/);
}

async function runsEachQuery() {
  await ask("point", { point: "0, 1, 0" });
  await answers([{ id: "dais/3" }, { id: "zone/hill" }]);
  await ask("segment", { from: "[15, 11, 15]", to: "15 -5 15" });
  await answers([{ id: "platform/se/deck", t: 0.5, point: [15, 3, 15], normal: [0, 1, 0] }]);
  await looks([17.5, 3, 14.5], isRed);
  await ask("nearest", { point: "8, 4.5, -8" });
  await answers([{ id: "crate/north/3", distance: 2, point: ON_CRATE }]);
  await looks([17.5, 3, 14.5], isGrey);
  await ask("sweep", { center: "8, 7, -8", size: "1, 1, 1", by: "0, -16, 0" });
  await answers([{ id: "crate/north/3", t: 0.25, normal: [0, 1, 0] }]);
}

async function explainsBadQueries() {
  await page.type("query-by", "1, 2");
  await page.shows("query-error", /“by” needs three numbers/);
  await page.type("query-by", "1e16, 0, 0");
  await page.shows("query-error", /^\/by\/0: .*1e15/);
  await page.shows("answer", "");
}

async function dragsAHandle() {
  await ask("point", { point: "0, 1, 0" });
  await page.drag(await page.pixelOf([0, 1, 0]), await page.pixelOf([0, 1, 17.5]));
  await answers([{ id: "zone/spawn/south" }]);
}

async function movesTheCamera() {
  const middle = { x: 300, y: 400 };
  const camera = () =>
    page.run(({ camera: { yaw, target, distance } }) => ({ yaw, target, distance }));
  const start = await camera();
  await page.drag(middle, { x: 340, y: 400 });
  const orbited = await camera();
  assert.ok(orbited.yaw < start.yaw);
  assert.deepEqual(orbited.target, start.target);

  const { x, y } = await page.pixelOf(start.target);
  await page.drag(middle, { x: 330, y: 380 }, { button: "right", buttons: 2 });
  assert.ok(Math.abs((await page.pixelOf(start.target)).x - (x + 30)) <= 1);
  assert.ok(Math.abs((await page.pixelOf(start.target)).y - (y - 20)) <= 1);

  await page.settle();
  await page.mouse("mouseWheel", await page.pixelOf(ON_DECK), { deltaX: 0, deltaY: -300 });
  await eventually(async () => assert.ok((await camera()).distance < 0.7 * start.distance));
  await page.clickAt(ON_DECK);
  await page.shows("box-id", "platform/se/deck");
}

async function seesInside() {
  await openSet("room", [
    { id: "floor", min: [-5, -1, -5], max: [5, 0, 5] },
    { id: "roof", min: [-5, 1, -5], max: [5, 2, 5] },
    { id: "player", min: [-1, 0, -1], max: [1, 0.5, 1], layers: 2 },
  ]);
  await looks([0, 0.5, 0], isGrey);
  await page.type("cut", "0.75");
  await looks([0, 0.5, 0], isOrange);
  await page.clickAt([0, 0.5, 0]);
  await page.shows("box-id", "player");
  await page.click("layer-2");
  await page.clickAt([0, 0.5, 0]);
  await page.shows("box-id", "floor");
  await page.click("layer-1");
  await looks([0, 0.5, 0], isBackground);
  await page.click("layer-1");
  await page.click("layer-2");
}

async function followsWrites() {
  await openSet("demo");
  const runner = { id: "runner", center: [12, 8, 0], size: [3, 3, 3], layers: 2 };
  await write("POST", "demo/put", { items: [runner] });
  await looks([12, 9.5, 0], isOrange);
  const uploads = await callsOf("texSubImage2D", async () => {
    await write("POST", "demo/move", { moves: [{ id: "runner", by: [-24, 0, 0] }] });
    await looks([-12, 9.5, 0], isOrange);
  });
  assert.deepEqual(uploads.map((values) => values.slice(4, 6)), [[2, 1]], "one box's texels");
  await looks([12, 9.5, 0], (colour) => !isOrange(colour));

  await page.clickAt([-12, 9.5, 0]);
  await ask("point", { point: "0, 20, 0" });
  await answers([]);
  await write("POST", "demo/batch", {
    ops: [
      { op: "delete", ids: ["crate/north/3"] },
      { op: "put", items: [{ ...runner, center: [0, 20, 0], data: 7 }] },
    ],
  });
  await page.shows("box-data", "7");
  await answers([{ id: "runner" }]);
  await page.shows("status", /^Live · 281 boxes/);
  await write("DELETE", "demo/boxes/runner");
  await page.shows("box-note", /no longer has “runner”/);
}

async function drawsOnlyOnChange() {
  await openSet("room");
  const frames = async () => {
    for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
  };
  assert.deepEqual(await callsOf("drawElementsInstanced", () => page.run(frames)), []);
}

// Floats are half a metre apart there, and the set's middle is far from these boxes too.
async function isExactFarAway() {
  const at = (x, y, z) => [373152 + x / 100, y / 100, -4843201 + z / 100];
  const filler = Array.from({ length: 2500 }, (_, i) => ({ id: `a${i}`, ...UNIT }));
  await openSet("far", [
    ...filler,
    { id: "left", min: at(0, 0, 0), max: at(1, 1, 1) },
    { id: "right", min: at(3, 0, 0), max: at(4, 1, 1), layers: 2 },
  ]);
  await page.run((view, box) => (view.camera.frame(box), view.redraw()), {
    min: at(0, 0, 0),
    max: at(4, 1, 1),
  });
  await looks(at(0.9, 1, 0.5), isGrey);
  await looks(at(1.2, 1, 0.1), isBackground);
  await looks(at(3.1, 1, 0.5), isOrange);
  await page.clickAt(at(3.1, 1, 0.5));
  await page.shows("box-id", "right");
}

async function keepsTextAsText() {
  const id = `<img src=x onerror=alert(1)>'; echo "$(echo no)" \`echo no\` \\ %2F/é,{"id":`;
  const data = { "</dd><script>alert(1)</script>": "<b>&amp;</b>" };
  await openSet("hostile", [
    { id, ...UNIT, data },
    { id: "<i>", min: [3, 0, 0], max: [4, 1, 1] },
  ]);
  await page.clickAt([0.5, 1, 0.5]);
  await page.shows("box-id", id);
  assert.deepEqual(JSON.parse(await page.text("box-data")), data);
  await ask("nearest", { point: "0, 0, 0" });
  await answers([{ id, distance: 0, point: [0, 0, 0] }]);
  await page.click("from-selected");
  await answers([{ id: "<i>", distance: 2.5, point: [3, 0.5, 0.5] }]);
  await page.visit(`${daemon.url}/#set=<b>x`);
  await page.shows("notice-title", "There is no set “<b>x”");
  await page.shows("status", "No such set");
  assert.equal(await page.run(() => document.querySelector("aside img, b, i, body script")), null);
}

// A restarted daemon keeps no revision that the page knows, so it can only send a snapshot.
async function catchesUp() {
  const exports = () => page.urls.filter((url) => url.endsWith("/demo/boxes")).length;
  await openSet("demo");
  const exported = exports();
  for (const [flags, more] of [[[], 0], [["--max-reply", "16K"], 1]]) {
    await write("POST", "demo/delete", { id_prefix: "floor/" });
    await page.shows("status", /^Live · 18\d boxes/);
    await stopDaemon();
    await serveAtSameAddress([...DEMO, ...flags]);
    await page.shows("status", /^Live · 281 boxes/);
    assert.equal(exports(), exported + more);
  }
}

async function outlivesTheDaemon() {
  await openSet("room", [{ id: "floor", ...UNIT }]);
  await stopDaemon();
  await page.shows("status", /^Reconnecting · 1 box/);
  await serveAtSameAddress([]);
  await page.shows("notice-title", "There is no set “room”");
  await write("PUT", "room");
  await page.shows("notice-title", "“room” is empty");
  const command = await page.text("notice-command");
  execFileSync("sh", ["-c", command], { env: { PATH: process.env.PATH }, stdio: "pipe" });
  await page.shows("status", /^Live · 1 box /);
  await looks([0.5, 1, 0.5], isGrey);
}

async function saysThatThereAreNoSets() {
  await write("DELETE", "room");
  await page.visit(`${daemon.url}/`);
  await page.shows("notice-title", "No sets yet");
}

async function asksForAToken() {
  const token = "only-for-reading-0123456789";
  await stopDaemon();
  const env = { AABBD_TOKEN: "for-writing-too-0123456789", AABBD_READ_TOKEN: token };
  await serve(DEMO, env);
  await page.visit(daemon.url);
  await page.shows("token-dialog", /needs a token/);
  await page.type("token", "wrong");
  await page.pressEnter();
  await page.shows("token-error", /refused/);
  await page.type("token", ` ${token} `);
  await page.pressEnter();
  await page.shows("status", /^Live · 281 boxes/);
  await ask("point", { point: "0, 2, 0" });
  await answers([{ id: "zone/hill" }], { AABBD_TOKEN: token });
  const markup = await page.run(() => location.href + document.documentElement.outerHTML);
  assert.ok(![markup, ...page.urls].some((text) => text.includes(token)));
}

async function isHeldByItsPolicy() {
  const addScript = () => (document.createElement("script").text = "0");
  await assert.rejects(page.run(addScript), /TrustedScript/);
  await page.run(() => document.body.setAttribute("style", "color: red"));
  await eventually(() => assert.match(page.errors.join(), /Content Security Policy/));
  page.errors.length = 0;
}

describe("the viewer", () => {
  before(async () => {
    browser = new Browser();
    await serve(DEMO);
    page = await Page.open(browser, 1000, 640);
  });
  after(async () => {
    await Promise.all([browser.close(), ...cleanups.map((cleanup) => cleanup())]);
    await stopDaemon();
  });
  afterEach(() => {
    assert.deepEqual(page.errors.splice(0), []);
    assert.deepEqual(page.urls.filter((url) => !url.startsWith("http://127.0.0.1:")), []);
  });

  it("has each of its files in the daemon, byte for byte", servesEveryFile);
  it("opens the first set and names it in the fragment", opensTheFirstSet);
  it("shows the box that is clicked", picks);
  it("draws each query's answer beside a command that gives the same", runsEachQuery);
  it("says what is wrong with a query", explainsBadQueries);
  it("asks again when a point is dragged", dragsAHandle);
  it("orbits, pans and zooms", movesTheCamera);
  it("neither draws nor picks what is cut or hidden", seesInside);
  it("follows writes, and uploads only what changed", followsWrites);
  it("draws nothing while nothing changes", drawsOnlyOnChange);
  it("places centimetre boxes thousands of kilometres out", isExactFarAway);
  it("keeps ids and data as text, in the page and in the shell", keepsTextAsText);
  it("catches up by a snapshot, or by an export if that is too large", catchesUp);
  it("reconnects, and explains a missing or empty set", outlivesTheDaemon);
  it("says that there are no sets", saysThatThereAreNoSets);
  it("asks for a token, and keeps it out of URLs and commands", asksForAToken);
  it("may not add a script or a style", isHeldByItsPolicy);
});
