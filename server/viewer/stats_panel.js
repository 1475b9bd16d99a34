/** The table of what each set costs the daemon. It is fetched only while it is open. */
import { find, grouped, make, setShown, setText, writeText } from "./dom.js";
import { fragmentOfSet } from "./link.js";
import { StandingRead } from "./standing_read.js";

/** @import {Outcome} from "./standing_read.js" */
/**
 * @typedef {object} SetStats
 * @property {string} name
 * @property {number} memory_bytes
 * @property {number} watches
 * @property {number} requests
 * @property {number} busy_ms
 */

const EVERY_MS = 1000;
const MOST_ROWS = 50;
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** @type {(bytes: number) => string} */
function sizeText(bytes) {
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${BYTE_UNITS[power]}`;
}

/** @type {(ms: number) => string} */
const timeText = (ms) =>
  ms < 10_000 ? `${grouped(Math.round(ms))} ms` : `${grouped(Math.round(ms / 1000))} s`;

/** @param {string} name */
function makeRow(name) {
  const link = make("a", { href: fragmentOfSet(name), title: name }, name);
  const figures = Array.from({ length: 5 }, () => make("td", {}));
  return make("tr", {}, make("th", { scope: "row" }, link), ...figures);
}

export class StatsPanel {
  #read = new StandingRead((_, outcome) => this.#show(outcome));
  #panel = find("stats", HTMLDetailsElement);
  #body = find("stats-rows", HTMLTableSectionElement);
  /** @type {Map<string, number>} each set's busy time in the last answer */
  #busyMs = new Map();
  #answeredAtMs = 0;

  constructor() {
    this.#panel.addEventListener("toggle", () => {
      this.#read.cancel();
      this.#show({});
      this.#refresh();
    });
    setInterval(() => this.#refresh(), EVERY_MS);
  }

  #refresh() {
    if (this.#panel.open) this.#read.ask({ path: "v1/stats" });
  }

  /** @param {Outcome} outcome */
  #show({ text, trouble = "" }) {
    /** @type {SetStats[]} */
    const sets = text ? JSON.parse(text).sets : [];
    const loaded = sets.map((set) => ({ ...set, load: this.#loadOf(set) }));
    this.#busyMs = new Map(sets.map((set) => [set.name, set.busy_ms]));
    this.#answeredAtMs = performance.now();
    loaded.sort((a, b) => (b.load ?? 0) - (a.load ?? 0) || b.memory_bytes - a.memory_bytes);
    this.#fill(loaded.slice(0, MOST_ROWS).sort((a, b) => (a.name < b.name ? -1 : 1)));
    const cutNote = `These are the busiest ${MOST_ROWS} of ${grouped(sets.length)} sets.`;
    const emptyNote = text && sets.length === 0 ? "The daemon has no set in memory." : "";
    setText("stats-note", trouble || (sets.length > MOST_ROWS ? cutNote : emptyNote));
    setShown("stats-table", sets.length > 0);
  }

  /**
   * The share of one core that it took since the last answer.
   * @param {SetStats} set
   */
  #loadOf({ name, busy_ms }) {
    const before = this.#busyMs.get(name) ?? Infinity;
    const elapsedMs = performance.now() - this.#answeredAtMs;
    return busy_ms >= before ? (busy_ms - before) / elapsedMs : undefined;
  }

  /**
   * Rows are kept while the names are the same, so that a click or the focus is not lost.
   * @param {(SetStats & {load?: number})[]} sets
   */
  #fill(sets) {
    const shown = [...this.#body.rows].map((row) => row.cells[0].textContent);
    const names = sets.map(({ name }) => name);
    if (shown.join() !== names.join()) this.#body.replaceChildren(...names.map(makeRow));
    for (const [index, { memory_bytes, watches, requests, busy_ms, load }] of sets.entries()) {
      const share = load === undefined ? "" : `${Math.round(100 * load)}%`;
      const counts = [watches, requests].map(grouped);
      const figures = [sizeText(memory_bytes), ...counts, timeText(busy_ms), share];
      const { cells } = this.#body.rows[index];
      for (const [column, figure] of figures.entries()) writeText(cells[column + 1], figure);
    }
  }
}
