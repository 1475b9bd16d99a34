/** A copy of one set's boxes, packed into slots from 0 so that they draw in one call. */
import { AXES } from "./vector.js";

/** @import {Box} from "./vector.js" */

/** Layers go by the number of their bit. This one stands for a box with no bit set. */
export const NO_LAYER = 32;

export const LAYERS = Array.from({ length: NO_LAYER + 1 }, (_, layer) => layer);

/** @type {(layer: number) => number} */
export const valueOfLayer = (layer) => (layer === NO_LAYER ? 0 : 2 ** layer);

/** @type {(layers: number) => number} */
export const highestLayer = (layers) => (layers === 0 ? NO_LAYER : 31 - Math.clz32(layers));

const FIRST_CAPACITY = 1024;

export class Scene {
  /** @type {string[]} by slot */
  ids = [];
  /** Min and then max: six numbers a slot. */
  coordinates = new Float64Array(6 * FIRST_CAPACITY);
  layers = new Uint32Array(FIRST_CAPACITY);
  layerCounts = new Uint32Array(NO_LAYER + 1);
  /** @type {Box | undefined} unknown once a box has drawn back from a side of them */
  #bounds;
  /** @type {Map<string, number>} */
  #slots = new Map();
  /** @type {Set<number> | "all"} */
  #stale = "all";

  get count() {
    return this.ids.length;
  }

  /** Whether anything has been touched since `takeStale`. */
  get isStale() {
    return this.#stale === "all" || this.#stale.size > 0;
  }

  get bounds() {
    return (this.#bounds ??= this.boundsOf(() => true));
  }

  /** @type {(counts: (slot: number) => boolean) => Box | undefined} */
  boundsOf(counts) {
    const { coordinates, count } = this;
    const [min, max] = [AXES.map(() => Infinity), AXES.map(() => -Infinity)];
    for (let slot = 0; slot < count; slot++) {
      if (!counts(slot)) continue;
      for (let axis = 0; axis < 3; axis++) {
        min[axis] = Math.min(min[axis], coordinates[6 * slot + axis]);
        max[axis] = Math.max(max[axis], coordinates[6 * slot + 3 + axis]);
      }
    }
    return min[0] <= max[0] ? { min, max } : undefined;
  }

  clear() {
    this.ids = [];
    this.#slots.clear();
    this.layerCounts.fill(0);
    this.#bounds = undefined;
    this.touchAll();
  }

  /**
   * @param {string} id
   * @param {Box} box
   * @param {number} layers
   */
  put(id, box, layers) {
    const known = this.#slots.get(id);
    if (known !== undefined && this.#holds(known, box, layers)) return;
    const slot = known ?? this.#append(id);
    if (known !== undefined) this.#tally(this.layers[slot], -1);
    this.#tally(layers, 1);
    this.layers[slot] = layers;
    if (known !== undefined) this.#leaveBounds(slot, box);
    const bounds = this.#bounds;
    for (const axis of AXES) {
      this.coordinates[6 * slot + axis] = box.min[axis];
      this.coordinates[6 * slot + 3 + axis] = box.max[axis];
      if (!bounds) continue;
      bounds.min[axis] = Math.min(bounds.min[axis], box.min[axis]);
      bounds.max[axis] = Math.max(bounds.max[axis], box.max[axis]);
    }
    this.touch(id);
  }

  /**
   * The last box moves into the gap.
   * @param {string} id
   */
  remove(id) {
    const slot = this.#slots.get(id);
    if (slot === undefined) return;
    const last = this.count - 1;
    this.#tally(this.layers[slot], -1);
    this.#leaveBounds(slot, undefined);
    this.coordinates.copyWithin(6 * slot, 6 * last, 6 * last + 6);
    this.layers[slot] = this.layers[last];
    this.ids[slot] = this.ids[last];
    this.#slots.set(this.ids[slot], slot);
    this.touch(this.ids[slot]);
    this.#slots.delete(id);
    this.ids.pop();
  }

  /** @type {(id: string) => Box | undefined} */
  boxOf(id) {
    const slot = this.#slots.get(id);
    if (slot === undefined) return undefined;
    const numbers = [...this.coordinates.subarray(6 * slot, 6 * slot + 6)];
    return { min: numbers.slice(0, 3), max: numbers.slice(3) };
  }

  /**
   * Notes that a box must be sent to the GPU again.
   * @param {string} id
   */
  touch(id) {
    if (this.#stale === "all") return;
    const slot = this.#slots.get(id);
    if (slot !== undefined) this.#stale.add(slot);
  }

  touchAll() {
    this.#stale = "all";
  }

  /** The slots touched since the last call, as sorted ranges that leave out their ends. */
  takeStale() {
    const stale = this.#stale;
    this.#stale = new Set();
    if (stale === "all") return [{ begin: 0, end: this.count }];
    /** @type {{begin: number, end: number}[]} */
    const ranges = [];
    for (const slot of Uint32Array.from(stale).sort()) {
      if (slot >= this.count) break;
      const last = ranges.at(-1);
      if (last?.end === slot) last.end++;
      else ranges.push({ begin: slot, end: slot + 1 });
    }
    return ranges;
  }

  /** @type {(slot: number, box: Box, layers: number) => boolean} */
  #holds(slot, { min, max }, layers) {
    const { coordinates } = this;
    /** @type {(axis: number) => boolean} */
    const isSame = (axis) =>
      coordinates[6 * slot + axis] === min[axis] && coordinates[6 * slot + 3 + axis] === max[axis];
    return this.layers[slot] === layers && AXES.every(isSame);
  }

  /**
   * Forgets the bounds if a box touches a side of them, and its next place does not.
   * @type {(slot: number, next: Box | undefined) => void}
   */
  #leaveBounds(slot, next) {
    if (!this.#bounds) return;
    const { min, max } = this.#bounds;
    const old = this.coordinates.subarray(6 * slot, 6 * slot + 6);
    /** @type {(axis: number) => boolean} */
    const leaves = (axis) =>
      (old[axis] === min[axis] && !(next && next.min[axis] <= min[axis])) ||
      (old[3 + axis] === max[axis] && !(next && next.max[axis] >= max[axis]));
    if (AXES.some(leaves)) this.#bounds = undefined;
  }

  /** @param {string} id */
  #append(id) {
    if (this.count === this.layers.length) {
      const { coordinates, layers } = this;
      this.coordinates = new Float64Array(2 * coordinates.length);
      this.coordinates.set(coordinates);
      this.layers = new Uint32Array(2 * layers.length);
      this.layers.set(layers);
    }
    this.#slots.set(id, this.count);
    return this.ids.push(id) - 1;
  }

  /** @type {(layers: number, change: number) => void} */
  #tally(layers, change) {
    let rest = layers;
    do {
      const layer = highestLayer(rest);
      this.layerCounts[layer] += change;
      rest &= ~(1 << layer);
    } while (rest !== 0);
  }
}
