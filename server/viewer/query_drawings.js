/** How each query and its answer are drawn over the picture. */
import { HIT_COLOUR, PROBE_COLOUR, RESULT_COLOUR } from "./look.js";
import { add, AXES, boxAround, centerOf, clamped, sizeOf } from "./vector.js";

/** @import {Overlay} from "./overlay.js" */
/** @import {Hit, Inputs, Reply} from "./queries.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Box, Vector} from "./vector.js" */
/** @typedef {(overlay: Overlay, inputs: Inputs, reply: Reply, scene: Scene) => void} Drawing */

const MOST_HIT_POINTS = 64;
const MOST_LABELS = 8;
const NORMAL_PIXELS = 28;

/** @type {(overlay: Overlay, hits: Hit[]) => void} */
function drawHitPoints(overlay, hits) {
  for (const [index, { id, point, normal }] of hits.slice(0, MOST_HIT_POINTS).entries()) {
    if (!point) continue;
    const length = NORMAL_PIXELS * overlay.camera.grain;
    if (normal) overlay.line(point, add(point, normal, length), HIT_COLOUR);
    overlay.dot(point, HIT_COLOUR, "hit", index < MOST_LABELS ? id : "");
  }
}

/** @type {(overlay: Overlay, from: Vector, stop: Vector, to: Vector) => void} */
function drawBlockedLine(overlay, from, stop, to) {
  overlay.line(stop, to, PROBE_COLOUR, true);
  overlay.line(from, stop, PROBE_COLOUR);
}

/** @type {(overlay: Overlay, vectors: Record<string, Vector>) => void} */
function drawMover(overlay, { center, size, by }) {
  overlay.box(boxAround(center, size), PROBE_COLOUR);
  overlay.box(boxAround(add(center, by), size), PROBE_COLOUR, true);
}

/**
 * The point of a blocker that is closest to the mover's face on that side.
 * @type {(mover: Box, normal: Vector, blocker: Box) => Vector}
 */
function contactPoint(mover, normal, blocker) {
  const [center, size] = [centerOf(mover), sizeOf(mover)];
  const face = AXES.map((axis) => center[axis] - (normal[axis] * size[axis]) / 2);
  return clamped(face, blocker);
}

/** @type {Drawing} */
export function drawSegment(overlay, { vectors: { from, to } }, { hits }) {
  drawBlockedLine(overlay, from, hits.at(-1)?.point ?? to, to);
  drawHitPoints(overlay, hits);
}

/** @type {Drawing} */
export function drawNearest(overlay, { vectors: { point } }, { hits }) {
  for (const hit of hits.slice(0, MOST_HIT_POINTS)) {
    overlay.line(point, hit.point ?? point, PROBE_COLOUR);
  }
  drawHitPoints(overlay, hits);
}

/** @type {Drawing} */
export function drawVisible(overlay, { vectors, options }) {
  overlay.levelCircle(vectors.eye, Number(options.radius), PROBE_COLOUR);
}

/** @type {Drawing} */
export function drawSweep(overlay, { vectors }, { hits }) {
  const { center, size, by } = vectors;
  const stop = add(center, by, hits[0]?.t ?? 1);
  drawMover(overlay, vectors);
  drawBlockedLine(overlay, center, stop, add(center, by));
  if (hits.length > 0) overlay.box(boxAround(stop, size), HIT_COLOUR);
  const stops = hits.map((hit) => ({ ...hit, point: add(center, by, hit.t) }));
  drawHitPoints(overlay, stops);
}

/** @type {Drawing} */
export function drawSlide(overlay, { vectors }, { hits, box }, scene) {
  if (!box) return;
  drawMover(overlay, vectors);
  overlay.line(vectors.center, add(vectors.center, vectors.by), PROBE_COLOUR, true);
  overlay.solidBox(box, RESULT_COLOUR);
  const contacts = hits.map((hit) => {
    const blocker = scene.boxOf(hit.id);
    return { ...hit, point: blocker && hit.normal && contactPoint(box, hit.normal, blocker) };
  });
  drawHitPoints(overlay, contacts);
}

/** @type {Drawing} */
export function drawFit(overlay, { vectors: { center, size }, options }, { box }) {
  overlay.levelCircle(center, Number(options.max_distance), PROBE_COLOUR);
  overlay.box(boxAround(center, size), box ? PROBE_COLOUR : HIT_COLOUR);
  if (!box) return;
  overlay.solidBox(box, RESULT_COLOUR);
  overlay.line(center, centerOf(box), RESULT_COLOUR);
}
