/** Finds the boxes that are drawn under a pixel. The daemon knows nothing of the cut. */
import { LEAST_PIXELS } from "./shaders.js";

/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Look} from "./look.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Vector} from "./vector.js" */
/** @typedef {{id: string, depth: number, isGlass: boolean}} Picked */

/**
 * Grows a box that has no face to see, as the vertex shader does.
 * @param {Float64Array} box min and then max, from the eye
 * @param {number} focal
 */
function pad(box, focal) {
  let squares = 0;
  for (let axis = 0; axis < 3; axis++) squares += Math.max(box[axis], -box[axis + 3], 0) ** 2;
  const least = (LEAST_PIXELS * Math.sqrt(squares)) / focal;
  let thin = 0;
  for (let axis = 0; axis < 3; axis++) thin += Number(box[axis + 3] - box[axis] < least);
  for (let axis = 0; thin > 1 && axis < 3; axis++) {
    const padding = Math.max(least - (box[axis + 3] - box[axis]), 0) / 2;
    box[axis] -= padding;
    box[axis + 3] += padding;
  }
}

/**
 * Infinity for a miss.
 * @param {Float64Array} box min and then max, from the eye
 * @param {Vector} ray
 */
function entryDepth(box, ray) {
  let entry = -Infinity;
  let exit = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const low = box[axis] / ray[axis];
    const high = box[axis + 3] / ray[axis];
    entry = Math.max(entry, Math.min(low, high));
    exit = Math.min(exit, Math.max(low, high));
  }
  return entry <= exit ? entry : Infinity;
}

/**
 * From the front, through glass, up to the first box that is not glass.
 * @param {{scene: Scene, look: Look, camera: Camera}} view
 * @param {Pixel} pixel
 */
export function pickAll({ scene, look, camera }, pixel) {
  const { eye, focal, near, upAxis } = camera;
  const { coordinates, count } = scene;
  const ray = camera.rayAt(pixel);
  const box = new Float64Array(6);
  /** @type {Picked[]} */
  const picked = [];
  for (let slot = 0; slot < count; slot++) {
    if (coordinates[6 * slot + upAxis] > look.cut) continue;
    for (let i = 0; i < 6; i++) box[i] = coordinates[6 * slot + i] - eye[i % 3];
    box[3 + upAxis] = Math.min(box[3 + upAxis], look.cut - eye[upAxis]);
    pad(box, focal);
    const depth = entryDepth(box, ray);
    if (depth < near || depth === Infinity) continue;
    const layer = look.layerOf(scene.layers[slot]);
    if (layer === undefined) continue;
    picked.push({ id: scene.ids[slot], depth, isGlass: look.glass.has(layer) });
  }
  // Ties go by id, since slots change as boxes come and go.
  picked.sort((a, b) => a.depth - b.depth || +b.isGlass - +a.isGlass || (a.id < b.id ? -1 : 1));
  const opaque = picked.findIndex(({ isGlass }) => !isGlass);
  return opaque < 0 ? picked : picked.slice(0, opaque + 1);
}
