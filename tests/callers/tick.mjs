// Plays ticks for node.py, and times them. Each line in or out is JSON, with arrays in base64. The
// first holds the scene, and each later one some ticks.
//
//   node tick.mjs aabbd URL | rapier FOLDER pipeline | rapier FOLDER world
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

import { Client } from "../../docs/examples/packed.mjs";

const ROWS = 1000; // of moves, and of segments
const WARM_UP_CALLS = 5000;

/** @typedef {{id: Uint32Array, center: Float32Array, from: Float32Array, by: Float32Array}} Tick */
/** @typedef {(tick: Tick, ids: Int32Array, ts: Float64Array) => Promise<void> | void} Player
 * Moves the boxes, and sets the id and t of each segment that has a hit. */

/** @type {(text: string) => ArrayBuffer} */
const decode = (text) => new Uint8Array(Buffer.from(text, "base64")).buffer;
/** @type {(array: ArrayBufferView) => string} */
const encode = (array) => Buffer.from(array.buffer).toString("base64");

/** Node compiles a function well only after many calls. A tick makes 1,000 into Rapier, but only
 * one into node:http, so that is first given small requests.
 * @type {(url: string) => Promise<Player>} */
async function aabbd(url) {
  const client = new Client(url);
  for (let call = 0; call < WARM_UP_CALLS; call++) {
    await client.call("world", "nearest", { each: { point: new Float32Array(3) } });
  }
  return async ({ id, center, from, by }, ids, ts) => {
    const ops = [
      { op: "move", each: { id, center } },
      { op: "segment", each: { from, by }, fields: ["id_number", "t"] },
    ];
    const { counts, columns } = (await client.call("world", "batch", { ops })).results[1];
    for (let row = 0, hit = 0; row < counts.length; row++) {
      if (counts[row] === 0) continue;
      ids[row] = columns.id_number[hit];
      ts[row] = columns.t[hit++];
    }
  };
}

/** @type {(vector: {x: number, y: number, z: number}, rows: Float32Array, row: number) => any} */
function fill(vector, rows, row) {
  vector.x = rows[3 * row];
  vector.y = rows[3 * row + 1];
  vector.z = rows[3 * row + 2];
  return vector;
}

/** The boxes are colliders with no body, so nothing is simulated. Queries see a move only after a
 * step. The world's step is the pipeline's and then a walk of every collider in JavaScript, which
 * is needless while none is added or removed.
 * @type {(folder: string, stepper: string, scene: Record<string, string>) => Promise<Player>} */
async function rapier(folder, stepper, scene) {
  const library = createRequire(resolve(folder, "package.json"))("@dimforge/rapier3d-simd-compat");
  await library.init();
  const vector = () => ({ x: 0, y: 0, z: 0 });
  const [world, ray] = [new library.World(vector()), new library.Ray(vector(), vector())];
  const [centers, halves] = [scene.centers, scene.halves].map((t) => new Float32Array(decode(t)));
  const colliders = Array.from({ length: centers.length / 3 }, (_, row) => {
    const box = library.ColliderDesc.cuboid(...halves.subarray(3 * row, 3 * row + 3));
    box.setTranslation(...centers.subarray(3 * row, 3 * row + 3)).setCollisionGroups(0);
    return Object.assign(world.createCollider(box), { row });
  });
  world.step();

  const parts = [
    world.gravity, world.integrationParameters, world.islands, world.broadPhase, world.narrowPhase,
    world.bodies, world.colliders, world.softBodies, world.impulseJoints, world.multibodyJoints,
    world.ccdSolver,
  ];
  const place = vector();
  return ({ id, center, from, by }, ids, ts) => {
    for (let row = 0; row < ROWS; row++) {
      colliders[id[row]].setTranslation(fill(place, center, row));
    }
    if (stepper === "world") world.step();
    else world.physicsPipeline.step(...parts);
    for (let row = 0; row < ROWS; row++) {
      fill(ray.origin, from, row);
      fill(ray.dir, by, row);
      const hit = world.castRay(ray, 1, true);
      if (!hit) continue;
      ids[row] = hit.collider.row;
      ts[row] = hit.timeOfImpact;
    }
  };
}

/** @type {(play: Player, ticks: Record<string, string>) => Promise<object>} */
async function playAll(play, ticks) {
  const id = new Uint32Array(decode(ticks.id));
  const vectors = [ticks.center, ticks.from, ticks.by].map((t) => new Float32Array(decode(t)));
  const [ids, ts] = [new Int32Array(id.length), new Float64Array(id.length)];
  const [began, used] = [performance.now(), process.cpuUsage()];
  for (let start = 0, end = ROWS; start < id.length; start = end, end += ROWS) {
    const [center, from, by] = vectors.map((rows) => rows.subarray(3 * start, 3 * end));
    const tick = { id: id.subarray(start, end), center, from, by };
    await play(tick, ids.subarray(start, end).fill(-1), ts.subarray(start, end).fill(Infinity));
  }
  const seconds = (performance.now() - began) / 1e3;
  const { user, system } = process.cpuUsage(used);
  return { id: encode(ids), t: encode(ts), seconds, callerSeconds: (user + system) / 1e6 };
}

const [contender, where, stepper] = process.argv.slice(2);
let play;
for await (const line of createInterface({ input: process.stdin })) {
  const given = JSON.parse(line);
  const answer = play ? await playAll(play, given) : {};
  play ??= await (contender === "aabbd" ? aabbd(where) : rapier(where, stepper, given));
  console.log(JSON.stringify(answer));
}
