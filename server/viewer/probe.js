/**
 * Asks for a set's revision, over and over. A watch is silent alike when nothing changes and when
 * the daemon or the connection hangs, so only a recent answer shows that the page is up to date.
 */
import { codeOf, explain, fetchText, pathOf, WAITING } from "./api.js";
import { awakeMs } from "./awake_clock.js";
import { sleep } from "./pacing.js";

/** @typedef {{revision: number, askedAtMs: number}} Check */

const EVERY_MS = 500;
const TIMEOUT_MS = 5000;
/** What the daemon said is trusted for this long. */
const TRUST_MS = 2000;

/** @type {(check: Check | undefined) => boolean} */
export const isRecent = (check) =>
  check !== undefined && performance.now() - check.askedAtMs < TRUST_MS;

export class Probe {
  /** @type {Check | undefined} the last one, unless it failed */
  check;
  /** @type {unknown} why the last one failed */
  error;
  /** When a check last found another revision than the one before. */
  changedAtMs = 0;
  #trustedUntilAwakeMs = -Infinity;
  #stopped = false;

  /** @param {string} set */
  constructor(set) {
    this.set = set;
  }

  /** The only value that can be bad is the set's name. */
  get isMissing() {
    return ["no_such_set", "bad_value"].includes(codeOf(this.error));
  }

  /** Why no answer about the set can be trusted now; empty if one can. */
  get trouble() {
    if (this.error) return explain(this.error);
    return awakeMs() < this.#trustedUntilAwakeMs ? "" : WAITING;
  }

  /** @param {(changed: boolean) => void} onCheck told whether the revision is another */
  async run(onCheck) {
    while (!this.#stopped) {
      const before = this.check?.revision;
      await this.#ask();
      const changed = this.check?.revision !== before;
      if (changed) this.changedAtMs = performance.now();
      if (!this.#stopped) onCheck(changed);
      await sleep(EVERY_MS);
    }
  }

  stop() {
    this.#stopped = true;
  }

  async #ask() {
    const [askedAtMs, askedAtAwakeMs] = [performance.now(), awakeMs()];
    try {
      const text = await fetchText(pathOf(this.set, "get"), { ids: [] }, TIMEOUT_MS);
      this.check = { revision: JSON.parse(text).revision, askedAtMs };
      this.error = undefined;
      this.#trustedUntilAwakeMs = askedAtAwakeMs + TRUST_MS;
    } catch (error) {
      // The time ran out while the page was blocked.
      if (Object(error).name === "TimeoutError" && !this.trouble) return;
      this.check = undefined;
      this.error = error;
    }
  }
}
