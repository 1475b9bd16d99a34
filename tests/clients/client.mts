// A user's program, on the types that openapi-typescript makes of the document. It needs no casts.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";

import type { components, paths } from "./aabbd.mjs";

type Step = components["schemas"]["Step"];

const aabbd = createClient<paths>({
  baseUrl: process.argv[2],
  headers: { Authorization: `Bearer ${process.env.AABBD_TOKEN}` },
});
const params = { path: { set: "yard" } };
const id = "player/1";

const loaded = await aabbd.PUT("/v1/sets/{set}/boxes", {
  params,
  body: [
    { id: "crate", min: [4, 0, -1], max: [6, 2, 1], data: { hp: 40 } },
    { id, center: { x: 0, y: 1, z: 0 }, size: [1, 2, 1], layers: 2 },
  ],
});
assert.equal(loaded.data?.count, 2);

const ops: Step[] = [
  { op: "slide", id, by: [8, 0, 0], apply: true },
  { op: "nearest", point: { id }, exclude: [id], fields: ["data", "distance"], expect: "some" },
  { op: "move", moves: [{ id: "gone", by: [1, 0, 0] }], optional: true },
  { op: "sweep", id, each: { by: [[1, 0, 0], [-1, 0, 0]] } },
];
const tick = await aabbd.POST("/v1/sets/{set}/batch", {
  params: { ...params, query: { if_revision: loaded.data.revision } },
  body: { ops },
});
assert.ok(tick.data);
const [slid, nearest, moved, swept] = tick.data.results;
assert.equal(slid.contacts?.[0].id, "crate");
assert.deepEqual(nearest.hits, [{ data: { hp: 40 }, distance: 0.5 }]);
assert.equal(moved.error?.code, "no_such_box");
assert.deepEqual([swept.counts, swept.columns?.id], [[1, 0], ["crate"]]);

const item = await aabbd.GET("/v1/sets/{set}/boxes/{id}", {
  params: { path: { set: "yard", id }, query: { min_revision: tick.data.revision } },
});
assert.deepEqual(item.data?.min, [3, 0, -0.5]);

const measured = await aabbd.POST("/v1/box/describe", { body: { box: slid.box ?? null } });
assert.equal(measured.data?.result.volume, 2);

const exported = await aabbd.GET("/v1/sets/{set}/boxes", { params, parseAs: "text" });
assert.equal(exported.data?.trim().split("\n").length, 2);

// Named first: beside a body that holds a literal such as "pairs", openapi-fetch loses parseAs.
const body: components["schemas"]["WatchRequest"] = { op: "pairs" };
const watched = await aabbd.POST("/v1/sets/{set}/watch", { params, body, parseAs: "stream" });
assert.ok(watched.data);
const events = watched.data.getReader();
assert.match(new TextDecoder().decode((await events.read()).value), /^event: snapshot/);
await events.cancel();

const missing = await aabbd.GET("/v1/sets/{set}", { params: { path: { set: "nowhere" } } });
assert.equal(missing.error?.code, "no_such_set");

export const mistakes: Step[] = [
  // @ts-expect-error: a merge needs `into`
  { op: "merge", ids: [id] },
  // @ts-expect-error: a column is an array
  { op: "nearest", each: { point: { id } } },
  // @ts-expect-error: a member of another op
  { op: "nearest", point: [0, 0, 0], skin: 1 },
  // @ts-expect-error: a write expects nothing
  { op: "put", items: [], expect: "none" },
  // @ts-expect-error: an item needs a whole box
  { op: "put", items: [{ id, min: [0, 0, 0] }] },
  // @ts-expect-error: no such op
  { op: "teleport" },
];
