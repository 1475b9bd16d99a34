// Finding a box, and what the address keeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./page.mjs";
import { ask, daemon, findBox, isGrey, looks, ON_CRATE, openSet, page, ROOM } from "./session.mjs";
import { UNIT, write } from "./session.mjs";

const CRATE_CENTER = [8, 2, -8];

const fragment = () => page.run(() => location.hash);
const isTicked = (id) => page.run((_, name) => document.getElementById(name).checked, id);

async function assertFramesTheCrate() {
  await page.shows("box-id", "crate/north/3");
  await eventually(async () => assert.deepEqual((await page.pose()).target, CRATE_CENTER));
  assert.ok((await page.pose()).distance < 10);
}

test("opens the first set and names it in the fragment", async () => {
  await page.visit(daemon.url);
  await page.shows("status", /^Live · 281 boxes/);
  assert.equal(await page.run(() => location.hash), "#set=demo");
  await looks(ON_CRATE, isGrey);
});

test("finds a box by its id, and suggests ids", async () => {
  await openSet("demo");
  await page.type("find", "NORTH/3");
  const suggested = () => [...document.getElementById("find").list.options].map((o) => o.value);
  assert.ok((await page.run(suggested)).includes("crate/north/3"));
  await findBox(" crate/north/3 ");
  await assertFramesTheCrate();
  await findBox("crate/north/33");
  await page.shows("box-note", "The set has no box “crate/north/33”.");
  assert.deepEqual((await page.pose()).target, CRATE_CENTER);
});

test("selects and frames the box that a link names", async () => {
  await page.visit(`${daemon.url}/#set=demo&box=crate/north/3`);
  await assertFramesTheCrate();
});

test("selects and frames an id that is clicked in an answer, while the set changes", async () => {
  await openSet("demo");
  await ask("nearest", { point: "8, 4.5, -8" });
  // On a slow machine an answer can be overdue, and is then withdrawn with its links.
  await eventually(async () => {
    await page.shows("answer", /crate\/north\/3/);
    await page.run(() => void (window.link = document.querySelector("#answer a")));
    const { revision } = await daemon.json("PUT", "/v1/sets/demo/boxes/new", UNIT);
    await page.shows("answer", new RegExp(revision));
    assert.ok(await page.run(() => window.link.isConnected));
  });
  await page.click("answer", '"crate/north/3"');
  await assertFramesTheCrate();
});

test("reopens the same view from its address", async () => {
  const id = "a&b=c#d+e %2F,é";
  await openSet("room", [...ROOM, { id, ...UNIT, layers: 2 ** 31 }]);
  await page.choose("up-axis", "2");
  await page.type("cut", "0.75");
  for (const control of ["layer-2147483648", "glass-1"]) await page.click(control);
  await findBox(id);
  await ask("slide", { by: "0, 4, 0" }, { step: "0.25", mask: "1" });
  await page.click("from-selected");
  const start = await page.pose();
  await page.drag({ x: 500, y: 560 }, { x: 540, y: 570 });
  const pose = await page.pose();
  assert.notEqual(pose.yaw, start.yaw);
  await page.shows("curl", /"id":"a&b.*"step":\[0,0,0.25\]/);
  const state = () => ({
    inputs: [...document.querySelectorAll("input:not(#find, [type=range]), select")].map(
      ({ value, checked }) => [value, checked],
    ),
    texts: ["box-id", "curl", "answer"].map((name) => document.getElementById(name).textContent),
  });
  // The command may be shown before its answer.
  const before = await eventually(async () => {
    const shown = await page.run(state);
    assert.ok(shown.texts.every(Boolean));
    return shown;
  });
  await page.click("copy-link");
  await page.visit(await page.run(() => location.href));
  await eventually(async () => assert.deepEqual(await page.run(state), before));
  const [was, is] = [pose, await page.pose()].map((numbers) => Object.values(numbers).flat());
  assert.ok(was.every((value, i) => Math.abs(value - is[i]) < 1e-4), `${was} became ${is}`);
  const look = ({ look: { cut, hidden, glass } }) => [cut, hidden, [...glass]];
  assert.deepEqual(await page.run(look), [0.75, [31], [0, 2]]);
});

test("takes the defaults for what is malformed in a link", async () => {
  await openSet("room", ROOM);
  const framed = await page.pose();
  await page.follow("#set=room&camera=1,2,3,0,x&up=w&cut=high&hide=3,-1,x&query=constructor&box=%");
  await page.shows("box-note", "The set has no box “%”.");
  assert.deepEqual(await page.pose(), framed);
  await looks([0, 2, 0], isGrey);
  await page.follow("#set=room&query=slide&by=up&apply=true");
  await page.shows("query-error", /“by” needs three numbers/);
});

test("keeps the camera when the set is dropped and loaded again", async () => {
  await openSet("room", ROOM);
  await page.drag({ x: 300, y: 400 }, { x: 340, y: 400 });
  const pose = await page.pose();
  await write("DELETE", "room");
  await page.shows("status", "No such set");
  await write("PUT", "room/boxes", [ROOM[2]]);
  await page.shows("status", /^Live · 1 box/);
  assert.deepEqual(await page.pose(), pose);
});

test("keeps Z up through a reload", async () => {
  await openSet("room", ROOM);
  await page.choose("up-axis", "2");
  await eventually(async () => assert.match(await fragment(), /up=z/));
  await page.reload();
  await page.shows("status", /^Live/);
  assert.equal(await page.value("up-axis"), "2");
  assert.equal(await page.run((view) => view.camera.upAxis), 2);
});

test("shows all layers of another set, and the old view on going back", async () => {
  await openSet("room", ROOM);
  for (const control of ["layer-1", "glass-2"]) await page.click(control);
  await page.choose("set", "demo");
  await page.shows("status", /^Live · 281 boxes/);
  assert.ok(await isTicked("layer-1"));
  await looks(ON_CRATE, isGrey);
  await page.run(() => history.back());
  await page.shows("status", /^Live · 3 boxes/);
  assert.ok(!(await isTicked("layer-1")));
});
