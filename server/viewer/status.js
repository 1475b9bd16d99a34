/** The line that says whether the picture is live and, if it is not, the cause. */
import { codeOf, WAITING } from "./api.js";
import { find, grouped, setText } from "./dom.js";
import { MOST_WATCHING_TABS } from "./tab_order.js";

/** @import {Mirror} from "./mirror.js" */
/** @import {Situation} from "./notice.js" */
/** @typedef {{kind: "live" | "behind" | "lost" | "blank", line: string, cause?: string}} Status */

const HUNG =
  "The picture may be out of date. The daemon is frozen or out of reach, or other pages hold " +
  "all the connections that this browser opens to it.";
const PAUSED =
  `Only ${MOST_WATCHING_TABS} tabs are live at once, since a browser has few connections to a ` +
  "host. Click in this one to make it live.";
const STILL =
  "The set is too large to join while it changes. Give it a history, or raise --max-reply.";
const BEHIND = "The set has been written to, and its watch has not yet told how.";

/** @type {(mirror: Mirror) => Status} */
function statusOfMirror(mirror) {
  const { probe, state, failure, scene, expected, revision } = mirror;
  const boxes = `${grouped(scene.count)} ${scene.count === 1 ? "box" : "boxes"}`;
  if (probe.isMissing) return { kind: "lost", line: "No such set" };
  if (probe.error) {
    const isRefused = codeOf(probe.error) !== "";
    const line = `${isRefused ? "Refused" : "Reconnecting"} · ${boxes}`;
    return { kind: "lost", line, cause: probe.trouble };
  }
  if (probe.trouble) return { kind: "lost", line: WAITING, cause: probe.check && HUNG };
  if (state === "paused") return { kind: "behind", line: `Paused · ${boxes}`, cause: PAUSED };
  if (state === "loading" && expected > 0) {
    return { kind: "behind", line: `Loading ${grouped(scene.count)} of ${grouped(expected)}` };
  }
  if (mirror.isLive) return { kind: "live", line: `Live · ${boxes} · revision ${revision}` };
  if (failure) {
    const cause = state === "still" ? STILL : `The set cannot be followed: ${failure}`;
    return { kind: "behind", line: `Not live · ${boxes}`, cause };
  }
  if (revision === 0) return { kind: "behind", line: "Loading" };
  const cause = state === "watching" && probe.check?.revision !== revision ? BEHIND : undefined;
  return { kind: "behind", line: `Catching up · ${boxes}`, cause };
}

/** @type {(situation: Situation) => Status} */
function statusOf({ view, mirror, names }) {
  if (view.failure) return { kind: "blank", line: "No picture" };
  if (view.isLagging && mirror?.isLive) return { kind: "behind", line: "Drawing" };
  return mirror ? statusOfMirror(mirror) : { kind: "behind", line: names ? "" : WAITING };
}

/** @type {(situation: Situation, hasNotice: boolean) => void} */
export function showStatus(situation, hasNotice) {
  const { kind, line, cause = "" } = statusOf(situation);
  setText("status", line);
  setText("cause", hasNotice ? "" : cause);
  const { dataset } = find("page", HTMLElement);
  if (dataset.status !== kind) dataset.status = kind;
}
