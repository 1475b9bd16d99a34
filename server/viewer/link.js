/** A view as the fragment of a URL. What is missing from one, or malformed, takes its default. */
import { DEFAULT_GLASS } from "./look.js";
import { highestLayer, valueOfLayer } from "./scene.js";
import { numbersIn, rounded } from "./vector.js";

/** @import {Pose} from "./camera.js" */
/**
 * @typedef {object} Link
 * @property {string} set
 * @property {number} [upAxis]
 * @property {Pose} [pose]
 * @property {number} cut
 * @property {number[]} hidden layers
 * @property {number[]} glass layers
 * @property {string} [box] the id that is selected
 * @property {Record<string, string>} query its name as `query`, and what its fields hold
 */

const AXIS_NAMES = ["x", "y", "z"];
const ANGLE_GRAIN = 1e-5;
/** Of the camera's distance. */
const PLACE_GRAIN = 1e-5;
const FARTHEST = 1e17;

/**
 * Commas and slashes need no escape in a fragment, and are easier to read without.
 * @type {(members: Record<string, string | undefined>) => string}
 */
function fragmentOfMembers(members) {
  const given = Object.entries(members).flatMap(([name, text]) =>
    text === undefined ? [] : [[name, text]],
  );
  return `#${new URLSearchParams(given)}`.replace(/%2C|%2F/g, decodeURIComponent);
}

/** @type {(set: string, box?: string) => string} */
export const fragmentOfSet = (set, box) => fragmentOfMembers({ set, box });

/** @type {(pose: Pose) => string} */
function poseText({ target, distance, yaw, pitch }) {
  const lengths = [...target, distance].map((length) => rounded(length, distance * PLACE_GRAIN));
  return [...lengths, ...[yaw, pitch].map((angle) => rounded(angle, ANGLE_GRAIN))].join();
}

/** @type {(text: string) => Pose | undefined} */
function parsePose(text) {
  const numbers = numbersIn(text);
  const [x, y, z, distance, yaw, pitch] = numbers;
  const isSound = numbers.length === 6 && numbers.every((value) => Math.abs(value) <= FARTHEST);
  return isSound && distance > 0 ? { target: [x, y, z], distance, yaw, pitch } : undefined;
}

/** @type {(layers: number[]) => string} */
const layersText = (layers) => layers.map(valueOfLayer).join();

/** @type {(text: string) => number[]} */
const parseLayers = (text) =>
  numbersIn(text)
    .filter((value) => value === valueOfLayer(highestLayer(value)))
    .map(highestLayer);

/** @type {(link: Link) => string} */
export function fragmentOf({ set, upAxis, pose, cut, hidden, glass, box, query }) {
  return fragmentOfMembers({
    set,
    box,
    up: upAxis === undefined ? undefined : AXIS_NAMES[upAxis],
    camera: pose && poseText(pose),
    cut: Number.isFinite(cut) ? String(cut) : undefined,
    hide: layersText(hidden) || undefined,
    glass: layersText(glass) === layersText(DEFAULT_GLASS) ? undefined : layersText(glass),
    ...query,
  });
}

/** @type {(fragment: string) => Link} */
export function parseLink(fragment) {
  const members = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
  const { set = "", box, up = "", camera = "", cut = "", hide = "", glass, ...query } = members;
  const upAxis = AXIS_NAMES.indexOf(up.toLowerCase());
  const [height] = numbersIn(cut);
  return {
    set,
    upAxis: upAxis > 0 ? upAxis : undefined,
    pose: parsePose(camera),
    cut: Number.isFinite(height) ? height : Infinity,
    hidden: parseLayers(hide),
    glass: glass === undefined ? DEFAULT_GLASS : parseLayers(glass),
    box: box || undefined,
    query,
  };
}
