/**
 * A request whose answer stays on the page. An answer is only ever shown with the request that it
 * is for, and is withdrawn when a newer one is overdue.
 */
import { explain, fetchText, isLasting, WAITING } from "./api.js";
import { paced } from "./pacing.js";

/** @typedef {{path: string, body?: object}} Request */
/**
 * @typedef {object} Outcome
 * @property {string} [text] of the reply
 * @property {string} [trouble] why there is none
 */

/** How long an answer stays once the request is another. Without this a drag would flicker. */
const OTHER_REQUEST_GRACE_MS = 150;
const SAME_REQUEST_GRACE_MS = 1000;

/** @type {(request: Request | undefined) => string} */
const keyOf = (request) => JSON.stringify([request?.path, request?.body]);

/** @template {Request} R */
export class StandingRead {
  /** @type {R | undefined} */
  #wanted;
  /** @type {R | undefined} */
  #sent;
  #shownKey = "";
  #trouble = "";
  #mayRetry = false;
  #dueAtMs = Infinity;
  #timer = 0;
  #send = paced(() => this.#fetch());

  /** @param {(request: R, outcome: Outcome) => void} show */
  constructor(show) {
    this.show = show;
  }

  /**
   * For a new request, and for the same one when its answer may have changed.
   * @param {R} request
   */
  ask(request) {
    this.#wanted = { ...request };
    if (this.#trouble) {
      this.#settle(request, { trouble: this.#trouble });
    } else {
      this.#expect(request);
      this.#send();
    }
  }

  /** Nothing is shown any more until the next `ask`. */
  cancel() {
    this.#wanted = this.#sent = undefined;
    this.#shownKey = "";
    this.#stopExpecting();
  }

  /** Asks again after a failure that may have passed. */
  retry() {
    if (this.#mayRetry && this.#wanted) this.ask(this.#wanted);
  }

  /** @param {string} trouble why no answer can be trusted; empty once one can */
  setTrouble(trouble) {
    if (trouble === this.#trouble) return;
    this.#trouble = trouble;
    this.#sent = undefined;
    if (this.#wanted) this.ask(this.#wanted);
  }

  async #fetch() {
    const request = (this.#sent = this.#wanted);
    if (!request || this.#trouble) return;
    this.#mayRetry = false;
    const outcome = await fetchText(request.path, request.body).then(
      (text) => ({ text }),
      (error) => {
        this.#mayRetry = !isLasting(error);
        return { trouble: explain(error) };
      },
    );
    if (request !== this.#sent || !this.#wanted) return;
    this.#settle(request, outcome);
    if (this.#wanted !== request) this.#expect(this.#wanted);
  }

  /** @param {R} request */
  #expect(request) {
    const isSame = keyOf(request) === this.#shownKey;
    const graceMs = isSame ? SAME_REQUEST_GRACE_MS : OTHER_REQUEST_GRACE_MS;
    if (performance.now() + graceMs >= this.#dueAtMs) return;
    this.#stopExpecting();
    this.#dueAtMs = performance.now() + graceMs;
    const withdraw = () => this.#settle(this.#wanted ?? request, { trouble: WAITING });
    this.#timer = setTimeout(withdraw, graceMs);
  }

  #stopExpecting() {
    clearTimeout(this.#timer);
    this.#dueAtMs = Infinity;
  }

  /** @type {(request: R, outcome: Outcome) => void} */
  #settle(request, outcome) {
    this.#stopExpecting();
    this.#shownKey = keyOf(request);
    this.show(request, outcome);
  }
}
