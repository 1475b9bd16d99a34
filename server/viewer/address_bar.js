/** Keeps the address a link to what the user sees, and follows one that is put there. */
import { find, setText } from "./dom.js";
import { fragmentOf, parseLink } from "./link.js";
import { paced, sleep } from "./pacing.js";

/** @import {Link} from "./link.js" */

/** Browsers refuse a page that rewrites its address much more often. */
const REWRITE_EVERY_MS = 300;
const COPIED_MS = 2000;

export class AddressBar {
  /** The fragment that the page last followed or wrote. */
  #known = "";

  /** @param {{describe: () => Link, restore: (link: Link) => void}} page */
  constructor(page) {
    this.page = page;
    const rewrite = paced(async () => {
      // The event has yet to reach the handler that changes the view.
      await sleep(0);
      this.#write();
      await sleep(REWRITE_EVERY_MS);
    });
    for (const type of ["pointerup", "click", "keydown", "input", "change", "submit", "wheel"]) {
      addEventListener(type, rewrite, true);
    }
    addEventListener("hashchange", () => this.follow());
    find("copy-link", HTMLElement).addEventListener("click", () => this.#copy());
  }

  follow() {
    this.#known = location.hash;
    this.page.restore(parseLink(this.#known));
  }

  /**
   * Going back then finds the view as it is now.
   * @param {string} fragment
   */
  go(fragment) {
    this.#write();
    location.hash = fragment;
  }

  /**
   * Leaves no step in the history.
   * @param {string} fragment
   */
  redirect(fragment) {
    history.replaceState(null, "", fragment);
    this.follow();
  }

  #write() {
    const link = this.page.describe();
    // Another fragment has yet to be followed.
    if (location.hash !== this.#known || link.set === "") return;
    const fragment = fragmentOf(link);
    if (fragment !== this.#known) history.replaceState(null, "", fragment);
    this.#known = location.hash;
  }

  async #copy() {
    this.#write();
    try {
      await navigator.clipboard.writeText(location.href);
      setText("copy-link", "Copied");
    } catch {
      // A page that came over plain HTTP from another machine has no clipboard.
      setText("copy-link", "Copy the address");
    }
    await sleep(COPIED_MS);
    setText("copy-link", "Copy link");
  }
}
