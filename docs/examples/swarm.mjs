// A thousand drones bounce around a pen, in the set "swarm", whose content it replaces. Each tick
// is one packed batch of two ops: all the drones move, and then all look ahead.
//
//   node swarm.mjs [--url URL] [--ticks N]      AABBD_URL and AABBD_TOKEN are read too
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { Client } from "./packed.mjs";

const COUNT = 1000;
const HZ = 30;
const SPEED = 12 / HZ;
const HALF_SIDE = 15;

const { values: flags } = parseArgs({
  options: { url: { type: "string" }, ticks: { type: "string" } },
});
const url = flags.url ?? process.env.AABBD_URL ?? "http://127.0.0.1:7411";
const ticks = Number(flags.ticks ?? Infinity);

/** @type {(most: number) => number} */
const upTo = (most) => most * (2 * Math.random() - 1);

// Packed ids are integers. The drones keep their height, which is the second of each three numbers.
const ids = Uint32Array.from({ length: COUNT }, (_, row) => row);
const centers = new Float64Array(3 * COUNT).map((_, i) => upTo(i % 3 === 1 ? 2 : HALF_SIDE - 1));
const steps = new Float64Array(3 * COUNT).map((_, i) => (i % 3 === 1 ? 0 : upTo(SPEED)));

/** @param {Client} client */
async function populate(client) {
  const walls = [-HALF_SIDE, HALF_SIDE].flatMap((side) => [
    { id: `wall/x${side}`, center: [side, 0, 0], size: [1, 5, 2 * HALF_SIDE] },
    { id: `wall/z${side}`, center: [0, 0, side], size: [2 * HALF_SIDE, 5, 1] },
  ]);
  await client.request("PUT", "/v1/sets/swarm", JSON.stringify({ durable: false }));
  await client.request("PUT", "/v1/sets/swarm/boxes", JSON.stringify(walls));
  const boxes = new Float32Array(6 * COUNT).map((_, i) => (i % 6 < 3 ? -0.2 : 0.2));
  await client.call("swarm", "put", { each: { id: ids, box: boxes } });
}

/** @param {Client} client */
async function advance(client) {
  const ops = [
    { op: "move", each: { id: ids, center: centers } },
    { op: "segment", each: { from: centers, by: steps }, skip_inside: true, fields: ["normal"] },
  ];
  const { counts, columns } = (await client.call("swarm", "batch", { ops })).results[1];

  // The columns hold only the hits, and `counts` says which rows have one.
  for (let row = 0, hit = 0; row < COUNT; hit += counts[row++]) {
    for (let axis = 0; axis < 3; axis++) {
      if (counts[row] === 0) centers[3 * row + axis] += steps[3 * row + axis];
      else if (columns.normal[3 * hit + axis] !== 0) steps[3 * row + axis] *= -1;
    }
  }
}

async function fly() {
  if (!(ticks > 0)) throw new Error("--ticks takes a number above 0");
  const client = new Client(url, process.env.AABBD_TOKEN);
  await populate(client);
  console.log(`${COUNT} drones in the set "swarm"`);
  for (let tick = 0; tick < ticks; tick++) await Promise.all([advance(client), sleep(1000 / HZ)]);
}

fly().catch((error) => {
  console.error(`${url}: ${error.message}`);
  process.exitCode = 1;
});
