/**
 * Chooses the tabs that may watch. A browser opens six connections to a host for all its tabs, and
 * a watch holds one, so six watches would block every other request, even for the page itself.
 */

/** @typedef {{id: number, open: boolean, visible: boolean, usedAtMs: number}} Tab */

export const MOST_WATCHING_TABS = 4;

/** @type {(a: Tab, b: Tab) => boolean} */
const precedes = (a, b) =>
  (Number(a.visible) - Number(b.visible) || a.usedAtMs - b.usedAtMs || a.id - b.id) > 0;

export class TabOrder {
  /** @type {Tab} */
  #own = { id: Math.random(), open: true, visible: !document.hidden, usedAtMs: Date.now() };
  /** @type {Map<number, Tab>} */
  #others = new Map();
  #channel = new BroadcastChannel("aabbd-tabs");

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.#channel.addEventListener("message", ({ data }) => this.#hear(data));
    for (const type of ["focus", "pointerdown", "keydown", "input", "wheel", "hashchange"]) {
      addEventListener(type, () => this.#announce({ usedAtMs: Date.now() }), true);
    }
    for (const type of ["pageshow", "resume", "pagehide", "freeze"]) {
      const open = type === "pageshow" || type === "resume";
      addEventListener(type, () => this.#announce({ open }), true);
    }
    document.addEventListener("visibilitychange", () =>
      this.#announce({ visible: !document.hidden, usedAtMs: Date.now() }),
    );
    this.#channel.postMessage(this.#own);
  }

  /** Visible tabs come first, and then those that were used last. */
  get mayWatch() {
    const before = [...this.#others.values()].filter((other) => precedes(other, this.#own));
    return this.#own.open && before.length < MOST_WATCHING_TABS;
  }

  /** @param {Partial<Tab>} change */
  #announce(change) {
    this.#channel.postMessage(Object.assign(this.#own, change));
    this.onChange();
  }

  /** @param {Tab} tab */
  #hear(tab) {
    const isNew = tab.open && !this.#others.has(tab.id);
    if (isNew) this.#channel.postMessage(this.#own);
    if (tab.open) this.#others.set(tab.id, tab);
    else this.#others.delete(tab.id);
    this.onChange();
  }
}
