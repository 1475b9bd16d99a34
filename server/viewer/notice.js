/** The card that says why there is no picture, and what to do. */
import { codeOf, pathOf } from "./api.js";
import { curlCommand } from "./curl.js";
import { setShown, setText } from "./dom.js";

/** @import {Mirror} from "./mirror.js" */
/** @import {View} from "./view.js" */
/** @typedef {{title: string, text: string, command?: string}} Notice */
/**
 * @typedef {object} Situation
 * @property {View} view
 * @property {string} trouble why the sets could not be listed
 * @property {string[] | undefined} names of the sets
 * @property {Mirror | undefined} mirror
 */

const EXAMPLE = { id: "crate", min: [0, 0, 0], max: [1, 1, 1] };

/** @type {(set: string) => string} */
const fillCommand = (set) => curlCommand(pathOf(set, "boxes"), EXAMPLE);

/** A proxy that sends a Host of its own makes the daemon take this page for another site's. */
const otherOriginNotice = () => ({
  title: "The daemon takes this page for another site’s",
  text: "A proxy in front of it does not pass on the Host header. Set one of these:",
  command:
    "# in nginx, beside proxy_pass\nproxy_set_header Host $http_host;\n\n" +
    `# or for the daemon\n--allow-origin ${location.origin}`,
});

/** @type {(mirror: Mirror) => Notice | undefined} */
function noticeOfSet({ probe, scene, isLive }) {
  const { set, error, trouble } = probe;
  if (codeOf(error) === "forbidden" && trouble.includes("--allow-origin")) {
    return otherOriginNotice();
  }
  if (scene.count > 0) return undefined;
  if (probe.isMissing) {
    const text = "Choose another, or wait: it will appear here once it is made.";
    return { title: `There is no set “${set}”`, text };
  }
  if (codeOf(error)) return { title: `The daemon refuses to show “${set}”`, text: trouble };
  if (error) return { title: "Trying to connect", text: trouble };
  if (!isLive) return undefined;
  const text = "Boxes appear here as they are written.";
  return { title: `“${set}” is empty`, text, command: fillCommand(set) };
}

/** @type {(situation: Situation) => Notice | undefined} */
function noticeOf({ view, trouble, names, mirror }) {
  if (view.failure) return { title: "The set cannot be drawn", text: view.failure };
  if (mirror) return noticeOfSet(mirror);
  if (trouble) return { title: "Trying to connect", text: trouble };
  const text = "Load a level or try this, and it will appear here.";
  return names && { title: "No sets yet", text, command: fillCommand("level") };
}

/**
 * Returns whether there is one.
 * @param {Situation} situation
 */
export function showNotice(situation) {
  const notice = noticeOf(situation);
  setShown("notice", Boolean(notice));
  setText("notice-title", notice?.title ?? "");
  setText("notice-text", notice?.text ?? "");
  setText("notice-command", notice?.command ?? "");
  return Boolean(notice);
}
