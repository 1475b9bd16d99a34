/**
 * Keeps a scene equal to a set: an export, which has no limit on size, and then a watch. The checks
 * of a probe start each attempt at that, and tell whether it keeps up.
 */
import { call, codeOf, explain, pathOf, Problem } from "./api.js";
import { awakeMs } from "./awake_clock.js";
import { isRecent } from "./probe.js";
import { eventsOf, linesOf } from "./stream.js";

/** @import {Check, Probe} from "./probe.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Box} from "./vector.js" */
/** @typedef {{id: string, box: Box, layers: number}} Hit */
/**
 * "still" is of a set that changes too fast to be joined, and is too large for a snapshot.
 * @typedef {"idle" | "loading" | "joining" | "watching" | "still" | "paused"} MirrorState
 */

const EVERYTHING = { op: "intersecting", planes: [], fields: ["id", "box", "layers"] };
/** How long an export or the start of a watch may be silent. */
const START_PATIENCE_MS = 20_000;
const LEAST_PATIENCE_MS = 1500;
const PATIENCE_PER_BOX_MS = 0.02;
const MOST_CHECKS_AHEAD = 8;

export class Mirror {
  /** @type {MirrorState} */
  state = "idle";
  /** Why the last attempt failed; empty once a watch is open. */
  failure = "";
  /** Of the scene; 0 until it holds a whole one. */
  revision = 0;
  /** How many boxes the export has. */
  expected = 0;
  /** @type {AbortController | undefined} */
  #attempt;
  /** Whether `revision` came in this attempt. One from before a restart may be of another past. */
  #isRevisionNew = false;
  /** @type {Check | undefined} the last that the scene has reached */
  #reached;
  /** @type {Check[]} those that it has yet to reach */
  #ahead = [];
  /** @type {number | undefined} since when it is due to receive something, and has not */
  #silentSinceMs;

  /**
   * @param {Probe} probe
   * @param {Scene} scene
   * @param {{onState: () => void, onChange: (touches: (id: string) => boolean) => void}} listener
   */
  constructor(probe, scene, listener) {
    this.probe = probe;
    this.scene = scene;
    this.listener = listener;
  }

  get isLive() {
    return this.state === "watching" && isRecent(this.#reached);
  }

  /** For each check of the probe. */
  advance() {
    const { check, isMissing, changedAtMs } = this.probe;
    if (isMissing) this.#forget();
    if (!check || this.state === "paused") return;
    if (this.state === "still" && performance.now() - changedAtMs < this.#patienceMs) return;
    this.#ahead = [...this.#ahead, check].slice(-MOST_CHECKS_AHEAD);
    this.#compare();
    if (this.#attempt) this.#restartIfSilent();
    else this.#start(true);
  }

  /**
   * While paused it holds no connection.
   * @param {boolean} paused
   */
  setPaused(paused) {
    if (paused === (this.state === "paused")) return;
    this.#end(paused ? "paused" : "idle");
    this.advance();
  }

  /** Starting over costs a whole copy of the set, so a large one waits longer before it does. */
  get #patienceMs() {
    return Math.max(LEAST_PATIENCE_MS, PATIENCE_PER_BOX_MS * this.scene.count);
  }

  #compare() {
    /** @type {(check: Check) => boolean} */
    const isReached = ({ revision }) =>
      revision === this.revision || (revision < this.revision && this.#isRevisionNew);
    const reachedCount = this.#ahead.map(isReached).lastIndexOf(true) + 1;
    this.#reached = this.#ahead.splice(0, reachedCount).at(-1) ?? this.#reached;
  }

  /**
   * A watch also tells of writes that change no box, so one that is behind and silent has hung, or
   * else has a very long --heartbeat. A snapshot serves for both.
   */
  #restartIfSilent() {
    const watching = this.state === "watching";
    if (watching && this.#ahead.length === 0) {
      this.#silentSinceMs = undefined;
      return;
    }
    this.#silentSinceMs ??= awakeMs();
    const patienceMs = Math.max(this.#patienceMs, watching ? 0 : START_PATIENCE_MS);
    if (awakeMs() - this.#silentSinceMs > patienceMs) this.#start(!watching);
  }

  /** @param {boolean} resume from the scene's revision, and not from a snapshot */
  async #start(resume) {
    this.#attempt?.abort();
    this.#attempt = new AbortController();
    this.#isRevisionNew = false;
    this.#silentSinceMs = undefined;
    const { signal } = this.#attempt;
    const exported = this.revision === 0;
    try {
      if (exported) await this.#load(signal);
      if (resume) this.state = "joining";
      await this.#watch(resume ? { "Last-Event-ID": String(this.revision) } : {}, signal);
    } catch (error) {
      if (!signal.aborted) this.#fail(error, exported && this.state === "joining");
    }
  }

  /** @param {MirrorState} state */
  #end(state) {
    this.#attempt?.abort();
    this.#attempt = undefined;
    this.#reached = undefined;
    this.#ahead = [];
    this.state = state;
  }

  /** @type {(error: unknown, justExported: boolean) => void} */
  #fail(error, justExported) {
    const isTooLarge = ["too_large", "too_much_work"].includes(codeOf(error));
    this.failure = error instanceof Problem ? explain(error) : "the connection broke";
    this.#end(isTooLarge && justExported ? "still" : "idle");
    if (isTooLarge) this.revision = 0;
    if (codeOf(error) === "no_such_set") this.#forget();
    this.listener.onState();
  }

  #forget() {
    this.#end(this.state === "paused" ? "paused" : "idle");
    this.failure = "";
    this.revision = 0;
    if (this.scene.count > 0) this.#replace([]);
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    this.state = "loading";
    this.expected = 0;
    const reply = await call(pathOf(this.probe.set, "boxes"), { signal });
    signal.throwIfAborted();
    this.expected = Number(reply.headers.get("Aabbd-Count"));
    this.scene.clear();
    for await (const lines of linesOf(reply)) {
      signal.throwIfAborted();
      this.#silentSinceMs = undefined;
      for (const item of lines.flatMap((line) => JSON.parse(line))) {
        this.scene.put(item.id, item, item.layers);
      }
    }
    signal.throwIfAborted();
    this.#arriveAt(Number(reply.headers.get("Aabbd-Revision")));
    this.listener.onChange(() => true);
  }

  /** @type {(headers: Record<string, string>, signal: AbortSignal) => Promise<never>} */
  async #watch(headers, signal) {
    const path = pathOf(this.probe.set, "watch");
    const reply = await call(path, { body: EVERYTHING, headers, signal });
    signal.throwIfAborted();
    this.state = "watching";
    this.failure = "";
    this.listener.onState();
    for await (const { name, data } of eventsOf(reply, () => (this.#silentSinceMs = undefined))) {
      signal.throwIfAborted();
      if (name === "end") throw new Problem(data);
      this.#arriveAt(data.revision);
      if (name === "snapshot") this.#replace(data.hits);
      if (name === "change") this.#change([...data.entered, ...data.changed], data.exited);
    }
    throw new Error("the watch was closed");
  }

  /** @param {number} revision */
  #arriveAt(revision) {
    this.revision = revision;
    this.#isRevisionNew = true;
    this.#compare();
  }

  /** @param {Hit[]} hits */
  #replace(hits) {
    this.scene.clear();
    for (const { id, box, layers } of hits) this.scene.put(id, box, layers);
    this.listener.onChange(() => true);
  }

  /** @type {(written: Hit[], exited: {id: string}[]) => void} */
  #change(written, exited) {
    for (const { id } of exited) this.scene.remove(id);
    for (const { id, box, layers } of written) this.scene.put(id, box, layers);
    this.listener.onChange((id) => [...written, ...exited].some((hit) => hit.id === id));
  }
}
