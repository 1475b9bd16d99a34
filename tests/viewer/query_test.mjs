// The panels: queries, the selected box and the stats.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./page.mjs";
import { answers, ask, daemon, findBox, isGrey, isRed, looks } from "./session.mjs";
import { ON_CRATE, openSet, page, ROOM, stopDaemon, UNIT, write } from "./session.mjs";

const STAIRS = [
  { id: "floor", min: [-9, -1, -3], max: [9, 0, 3] },
  { id: "step", min: [2, 0, -3], max: [5, 0.5, 3] },
  { id: "wall", min: [5, 0, -3], max: [6, 4, 3], layers: 2 },
  { id: "behind", min: [7, 0, 0], max: [8, 1, 1] },
];

const isGreen = ({ red, green, blue }) => green > red + 20 && green > blue + 15;

test("draws each query's answer beside a command that gives the same", async () => {
  await openSet("demo");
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
});

test("marks the boxes that an eye can see", async () => {
  await openSet("stairs", STAIRS);
  await ask("visible", { eye: "0, 2, 0" }, { radius: "20" });
  await answers([{ id: "floor" }, { id: "step" }, { id: "wall" }]);
  await looks([5.5, 4, 0], isRed);
  await looks([7.5, 1, 0.5], isGrey);
  await page.type("opaque", "1");
  await looks([7.5, 1, 0.5], isRed);
});

test("draws where a slide ends, and marks its contacts", async () => {
  await openSet("stairs", STAIRS);
  await ask("slide", { center: "0, 1, 2", size: "1, 2, 1", by: "8, 0, 0" });
  await answers({ contacts: [{ id: "step", normal: [-1, 0, 0] }] });
  await looks([1.3, 1.7, 2.5], isGreen);
  await page.type("step", "0.5");
  await answers({ box: { min: [4, 0.5, 1.5], max: [5, 2.5, 2.5] } });
  await page.shows("hit-count", "2 contacts");
  await looks([5.5, 4, 0], isRed);
  await looks([4.3, 2.2, 2.5], isGreen);
  await page.shows("status", /^Live · 4 boxes/);
});

test("draws where a box fits, or says that it does not", async () => {
  await openSet("stairs", STAIRS);
  await ask("fit", { center: "-4, 0.5, 0", size: "2, 2, 2" }, { max_distance: "3" });
  await answers({ box: { min: [-5, 0, -1], max: [-3, 2, 1] }, distance: 0.5 });
  await looks([-4.5, 2, -0.5], isGreen);
  await page.type("query-center", "-4, 3, 0");
  await page.shows("hit-count", "fits here");
  await page.type("down", "1");
  await answers({ distance: 2 });
  await page.type("max_distance", "1");
  await page.shows("hit-count", "no place");
});

test("says what is wrong with a query", async () => {
  await openSet("demo");
  await page.click("tab-sweep");
  await page.type("query-by", "1, 2");
  await page.shows("query-error", /“by” needs three numbers/);
  await page.type("query-by", "1e16, 0, 0");
  await page.shows("query-error", /^\/by\/0: .*1e15/);
  await page.shows("answer", "");
});

test("asks again when a point is dragged", async () => {
  await openSet("demo");
  await ask("point", { point: "0, 1, 0" });
  await page.drag(await page.pixelOf([0, 1, 0]), await page.pixelOf([0, 1, 17.5]));
  await answers([{ id: "zone/spawn/south" }]);
});

test("shows the selected box's numbers while a query starts from it", async () => {
  await openSet("room", ROOM);
  await page.clickAt([0, 2, 0]);
  await ask("sweep", { center: "7, 7, 7", size: "1, 1, 1" });
  const fields = () => Promise.all([page.value("query-center"), page.value("query-size")]);
  await page.click("from-selected");
  await eventually(async () => assert.deepEqual(await fields(), ["0, 1.5, 0", "10, 1, 10"]));
  await write("POST", "room/move", { moves: [{ id: "roof", by: [1, 0, 0] }] });
  await eventually(async () => assert.deepEqual(await fields(), ["1, 1.5, 0", "10, 1, 10"]));
  await page.click("from-selected");
  await eventually(async () => assert.deepEqual(await fields(), ["7, 7, 7", "1, 1, 1"]));
});

test("shows data as it is stored", async () => {
  const data = String.raw`{"z":1,"10":2,"data":[{},"\"},",[]],"2":{"b":-0,"1":null}}`;
  await openSet("odd", `{"id":"data","min":[0,0,0],"max":[1,1,1],"data":${data}}`);
  await page.clickAt([0.5, 1, 0.5]);
  await page.shows("box-data", /^\{\n {2}"z": 1,\n/);
  const compact = async () => (await page.text("box-data")).replace(/\s/g, "");
  await eventually(async () => assert.equal(await compact(), data));
});

test("keeps ids and data as text, in the page and in the shell", async () => {
  const id = `<img src=x onerror=alert(1)>'; echo "$(echo no)" \`echo no\` \\ %2F/é,{"id":`;
  const data = { "</dd><script>alert(1)</script>": "<b>&amp;</b>" };
  await openSet("hostile", [
    { id, ...UNIT, data },
    { id: "<i>", min: [3, 0, 0], max: [4, 1, 1] },
  ]);
  await page.clickAt([0.5, 1, 0.5]);
  await page.shows("box-id", id);
  await page.shows("box-data", JSON.stringify(data, null, 2));
  await ask("nearest", { point: "0, 0, 0" });
  await answers([{ id, distance: 0, point: [0, 0, 0] }]);
  await page.click("from-selected");
  await answers([{ id: "<i>", distance: 2.5, point: [3, 0.5, 0.5] }]);
  await page.click("answer", '"<i>"');
  await page.shows("box-id", "<i>");
  await findBox(id);
  await page.shows("box-id", id);
  assert.equal(await page.run(() => document.querySelector("aside img, b, i, body script")), null);
  await page.follow("#set=<b>x");
  await page.shows("notice-title", "There is no set “<b>x”");
  await page.shows("status", "No such set");
  assert.equal(await page.run(() => document.querySelector("aside img, b, i, body script")), null);
});

test("lists what each set costs, and opens the one that is clicked", async () => {
  await write("PUT", "room/boxes", ROOM);
  await openSet("demo");
  await page.click("stats-fold");
  for (let i = 0; i < 5; i++) await write("POST", "room/hull");
  const rows = () => [...document.getElementById("stats-rows").rows].map((row) => row.innerText);
  await eventually(async () => {
    const [, room] = (await daemon.json("GET", "/v1/stats")).sets;
    const shown = (await page.run(rows)).map((row) => row.split("\t"));
    assert.deepEqual(shown.map(([name, , watches]) => `${name} ${watches}`), ["demo 1", "room 0"]);
    assert.equal(shown[1][3], String(room.requests));
    assert.match(shown[1][1], / KiB$/);
    assert.ok(Math.abs(parseFloat(shown[1][1]) - room.memory_bytes / 1024) <= 0.5);
    assert.equal(shown[1][5], "0%");
  });
  await page.click("stats-rows", "room");
  await page.shows("status", /^Live · 3 boxes/);
  await stopDaemon();
  await page.shows("stats-note", "The daemon does not answer.");
  assert.equal(await page.text("stats-table"), "");
});
