// What is drawn, what a click finds, and where the camera goes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./page.mjs";
import { answers, ask, daemon, isBackground, isGrey, isOrange, isYellow } from "./session.mjs";
import { looks, ON_CRATE, ON_DECK, openSet, owner, page } from "./session.mjs";
import { ROOM, UNIT, write } from "./session.mjs";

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

const NESTED = [
  { id: "outer", min: [-4, 0, -4], max: [4, 4, 4], layers: 8 },
  { id: "inner", min: [-2, 0, -2], max: [2, 2, 2], layers: 8 },
  { id: "core", min: [-1, 0, -1], max: [1, 1, 1], layers: 2 },
  { id: "ground", min: [-9, -1, -9], max: [9, 0, 9], layers: 1 },
];
const ON_CORE = [0, 1, 0];

test("shows the box that is clicked", async () => {
  await openSet("demo");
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
});

test("goes one box deeper into glass with each click, up to what is opaque", async () => {
  await openSet("nested", NESTED);
  await page.click("glass-8");
  for (const id of ["outer", "inner", "core", "outer"]) {
    await page.clickAt(ON_CORE);
    await page.shows("box-id", id);
  }
});

test("frames on a double-click the box in front, or the selected one under it", async () => {
  await openSet("nested", NESTED);
  await page.click("glass-8");
  await page.doubleClickAt(ON_CORE);
  await page.shows("box-id", "outer");
  assert.deepEqual((await page.pose()).target, [0, 2, 0]);
  await page.clickAt(ON_CORE);
  await page.doubleClickAt(ON_CORE);
  assert.deepEqual((await page.pose()).target, [0, 1, 0]);
  await page.shows("box-id", "inner");
});

test("orbits, pans and zooms", async () => {
  await openSet("demo");
  const middle = { x: 300, y: 400 };
  const start = await page.pose();
  await page.drag(middle, { x: 340, y: 400 });
  const orbited = await page.pose();
  assert.ok(orbited.yaw < start.yaw);
  assert.deepEqual(orbited.target, start.target);

  const { x, y } = await page.pixelOf(start.target);
  await page.drag(middle, { x: 330, y: 380 }, { button: "right", buttons: 2 });
  assert.ok(Math.abs((await page.pixelOf(start.target)).x - (x + 30)) <= 1);
  assert.ok(Math.abs((await page.pixelOf(start.target)).y - (y - 20)) <= 1);

  await page.settle();
  await page.mouse("mouseWheel", await page.pixelOf(ON_DECK), { deltaX: 0, deltaY: -300 });
  await eventually(async () => assert.ok((await page.pose()).distance < 0.7 * start.distance));
  await page.clickAt(ON_DECK);
  await page.shows("box-id", "platform/se/deck");
});

test("neither draws nor picks what is cut or hidden", async () => {
  await openSet("room", ROOM);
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
});

test("frames and cuts the set as it is, after a far box has gone or come back", async () => {
  await openSet("room", ROOM);
  const framed = await page.pose();
  const far = { id: "far", center: [9000, 9000, 0], size: [1, 1, 1] };
  const ways = { move: { moves: [{ id: "far", center: [0, 0, 0] }] }, delete: { ids: ["far"] } };
  await page.type("cut", "0.5");
  for (const [op, body] of Object.entries(ways)) {
    await write("POST", "room/put", { items: [far] });
    await eventually(async () => assert.ok((await page.value("cut-slider")) < 0.01));
    await write("POST", `room/${op}`, body);
    await eventually(async () => assert.equal(await page.value("cut-slider"), "0.5"));
  }
  await page.type("cut", "9999");
  await page.click("frame");
  assert.deepEqual(await page.pose(), framed);
});

test("follows writes, and uploads only what changed", async () => {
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
});

test("draws nothing while nothing changes, even if a box is moved by zero", async () => {
  await openSet("room", ROOM);
  const frames = async () => {
    for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
  };
  const stay = { moves: [{ id: "player", by: [0, 0, 0] }] };
  // A machine that stalls can make the page fetch the set again, and draw that.
  await eventually(async () => {
    const draws = await callsOf("drawElementsInstanced", async () => {
      const { revision } = await daemon.json("POST", "/v1/sets/room/move", stay);
      await page.shows("status", `Live · 3 boxes · revision ${revision}`);
      await page.run(frames);
    });
    assert.deepEqual(draws, []);
  });
});

// Floats are half a metre apart there, and the set's middle is far from these boxes too.
test("places centimetre boxes thousands of kilometres out", async () => {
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
});

test("says that the WebGL context is lost, and draws again when it is back", async () => {
  await openSet("demo");
  await page.run(() => {
    const gl = document.getElementById("boxes").getContext("webgl2");
    window.context = gl.getExtension("WEBGL_lose_context");
    window.context.loseContext();
  });
  await page.shows("notice-text", /took the WebGL context away/);
  assert.equal(await page.text("status"), "No picture");
  await page.run(() => window.context.restoreContext());
  await page.shows("status", /^Live/);
  await looks(ON_CRATE, isGrey);
});

test("is not live while a slow frame is due, and does not blame the daemon for one", async () => {
  await openSet("room", ROOM);
  owner.after(() => page.reload());
  // To the page's clock, each frame blocks it for 3 s. The focus makes it show its status anew.
  await page.run(() => {
    const status = () => {
      dispatchEvent(new Event("focus"));
      return document.getElementById("status").textContent;
    };
    document.getElementById("boxes").getContext("webgl2").flush = () => {
      const before = status();
      const now = performance.now.bind(performance);
      performance.now = () => now() + 3000;
      if (/^(Live|Drawing)/.test(before)) window.statusAfterFrame = status();
    };
  });
  await eventually(async () => {
    await write("POST", "room/move", { moves: [{ id: "player", by: [0.01, 0, 0] }] });
    assert.equal(await page.text("status"), "Drawing");
    assert.equal(await page.run(() => window.statusAfterFrame), "Catching up · 3 boxes");
  });
});

test("leaves the set and the answer in sight on a phone, with the legend folded", async () => {
  await page.resize(390, 720);
  owner.after(() => page.resize(1000, 640));
  const layered = Array.from({ length: 12 }, (_, i) => ({ id: `a${i}`, ...UNIT, layers: 2 ** i }));
  await openSet("room", [...ROOM, ...layered]);
  await ask("sweep", { center: "3, 5, 3", size: "1, 1, 1", by: "0, -5, 0" });
  await answers([{ id: "roof", t: 0.5, normal: [0, 1, 0] }]);
  const idAt = (pixel) => page.run((_, { x, y }) => document.elementFromPoint(x, y).id, pixel);
  for (const corner of [[-5, 2, -5], [-5, 2, 5], [5, 2, -5], [5, -1, 5]]) {
    assert.equal(await idAt(await page.pixelOf(corner)), "overlay");
  }
  const answerBottom = () => document.getElementById("answer").getBoundingClientRect().bottom;
  assert.ok((await page.run(answerBottom)) <= 720);
  assert.equal(await page.run(() => document.documentElement.scrollWidth), 390);
  await page.click("fold");
  await page.shows("legend", /Layer 2048/);
  await page.click("fold");
  await page.shows("legend", "");
});
