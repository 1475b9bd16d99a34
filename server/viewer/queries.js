/** The queries on offer: what each asks for, and what it sends. None of them writes. */
import { drawFit, drawNearest, drawSegment, drawSlide } from "./query_drawings.js";
import { drawSweep, drawVisible } from "./query_drawings.js";
import { scale } from "./vector.js";

/** @import {Drawing} from "./query_drawings.js" */
/** @import {Box, Vector} from "./vector.js" */
/** @typedef {{id: string, t?: number, point?: Vector, normal?: Vector}} Hit */
/**
 * @typedef {object} Reply
 * @property {Hit[]} hits or the contacts of a slide
 * @property {boolean} [truncated]
 * @property {Box | null} [box]
 * @property {number | null} [distance]
 */
/**
 * @typedef {object} Inputs
 * @property {Record<string, Vector>} vectors
 * @property {Record<string, number | Vector | string>} options those that are filled in
 * @property {string | undefined} id of a box to start from
 * @property {Vector} up
 */
/** @typedef {{hint: string, example?: number}} Option one that has an example is required */
/**
 * @typedef {object} Query
 * @property {string} op
 * @property {string} summary
 * @property {Record<string, Vector>} vectors examples, in units of the view; the first is the start
 * @property {Record<string, Option>} options
 * @property {(inputs: Inputs) => object} body
 * @property {(reply: Reply) => string} [verdict] by default, the number of hits
 * @property {Drawing} [draw]
 */

const MASK = { mask: { hint: "all layers" } };
const LISTING = { limit: { hint: "default" }, ...MASK };
const SIZE = [0.12, 0.12, 0.12];

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count || "no"} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(name: string, inputs: Inputs) => object} */
const startingAt = (name, { vectors, id }) =>
  id ? { [name]: { id }, exclude: [id] } : { [name]: vectors[name] };

/** @type {(inputs: Inputs) => object} */
const moverOf = ({ vectors: { center, size }, id }) => (id ? { id } : { box: { center, size } });

/**
 * The daemon wants a vector where the form takes a mere length, up or down.
 * @type {(length: number | Vector | string | undefined, up: Vector, sign: number) => unknown}
 */
const vertical = (length, up, sign) =>
  typeof length === "number" ? scale(up, sign * length) : length;

/** @type {Record<string, Query>} */
export const QUERIES = {
  point: {
    op: "containing",
    summary: "Which boxes contain this point?",
    vectors: { point: [0, 0, 0] },
    options: LISTING,
    body: (inputs) => ({ ...startingAt("point", inputs), ...inputs.options }),
  },
  segment: {
    op: "segment",
    summary: "What does this segment hit first?",
    vectors: { from: [-0.8, 0.6, 0.6], to: [0.6, -0.3, -0.3] },
    options: LISTING,
    body: (inputs) => ({ ...startingAt("from", inputs), to: inputs.vectors.to, ...inputs.options }),
    draw: drawSegment,
  },
  nearest: {
    op: "nearest",
    summary: "Which box is closest to this point?",
    vectors: { point: [-0.6, 0.4, 0.6] },
    options: LISTING,
    body: (inputs) => ({ ...startingAt("point", inputs), ...inputs.options }),
    draw: drawNearest,
  },
  visible: {
    op: "intersecting",
    summary: "Which boxes within this radius can the eye see?",
    vectors: { eye: [-0.4, 0, 0.4] },
    options: { radius: { hint: "required", example: 0.6 }, ...LISTING, opaque: MASK.mask },
    body: ({ vectors, options: { radius, opaque, ...options }, id }) => ({
      sphere: { center: id ? { id } : vectors.eye, radius },
      visible: { mask: opaque },
      self_id: id,
      ...options,
    }),
    draw: drawVisible,
  },
  sweep: {
    op: "sweep",
    summary: "What blocks this box as it moves?",
    vectors: { center: [-0.8, 0.6, 0.6], size: SIZE, by: [1.4, -0.9, -0.9] },
    options: LISTING,
    body: (inputs) => ({ ...moverOf(inputs), by: inputs.vectors.by, ...inputs.options }),
    draw: drawSweep,
  },
  slide: {
    op: "slide",
    summary: "Where does this box slide to, and along what?",
    vectors: { center: [-0.8, 0.6, 0.6], size: SIZE, by: [1.4, -0.9, -0.9] },
    options: {
      step: { hint: "height" },
      tread: { hint: "length" },
      snap: { hint: "depth" },
      ...MASK,
    },
    body: (inputs) => ({
      ...moverOf(inputs),
      by: inputs.vectors.by,
      ...inputs.options,
      step: vertical(inputs.options.step, inputs.up, 1),
      snap: vertical(inputs.options.snap, inputs.up, -1),
    }),
    verdict: ({ hits }) => counted(hits.length, "contact"),
    draw: drawSlide,
  },
  fit: {
    op: "fit",
    summary: "Where is the nearest free place for this box?",
    vectors: { center: [0, 0, 0], size: SIZE },
    options: {
      max_distance: { hint: "required", example: 0.6 },
      down: { hint: "1 to stand" },
      ...MASK,
    },
    body: (inputs) => ({
      ...moverOf(inputs),
      ...inputs.options,
      down: vertical(inputs.options.down || undefined, inputs.up, -1),
    }),
    verdict: ({ box, distance }) => (box ? (distance ? "fits nearby" : "fits here") : "no place"),
    draw: drawFit,
  },
};
