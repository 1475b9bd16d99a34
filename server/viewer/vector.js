/** Arithmetic on points and boxes, in doubles. Nothing here changes its arguments. */

/** @typedef {number[]} Vector x, y and z */
/** @typedef {{min: Vector, max: Vector}} Box */

export const AXES = [0, 1, 2];

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => AXES.map((axis) => a[axis] + b[axis] * times);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vector, times: number) => Vector} */
export const scale = (a, times) => a.map((value) => value * times);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector) => number} */
export const lengthOf = (a) => Math.hypot(...a);

/** @type {(a: Vector, b: Vector, t: number) => Vector} */
export const between = (a, b, t) => add(a, subtract(b, a), t);

/** @type {(box: Box) => Vector} */
export const centerOf = (box) => AXES.map((axis) => box.min[axis] / 2 + box.max[axis] / 2);

/** @type {(box: Box) => Vector} */
export const sizeOf = (box) => subtract(box.max, box.min);

/** @type {(center: Vector, size: Vector) => Box} */
export const boxAround = (center, size) => ({
  min: add(center, size, -0.5),
  max: add(center, size, 0.5),
});

/** @type {(point: Vector, box: Box) => Vector} */
export const clamped = (point, { min, max }) =>
  AXES.map((axis) => Math.min(Math.max(point[axis], min[axis]), max[axis]));

/**
 * The bits of a corner's number say on which axes it is at max.
 * @type {(box: Box) => Vector[]}
 */
export const cornersOf = (box) =>
  Array.from({ length: 8 }, (_, bits) =>
    AXES.map((axis) => ((bits >> axis) & 1 ? box.max : box.min)[axis]),
  );

/**
 * Takes commas or spaces, and the brackets of a vector pasted from JSON. A word gives NaN.
 * @type {(text: string) => number[]}
 */
export const numbersIn = (text) => text.match(/[^\s,[\]()]+/g)?.map(Number) ?? [];

/**
 * Drops the decimals that are finer than `grain`.
 * @type {(value: number, grain: number) => number}
 */
export const rounded = (value, grain) =>
  Number(value.toFixed(Math.min(Math.max(Math.ceil(-Math.log10(grain)), 0), 20)));
