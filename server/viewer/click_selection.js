/** Which box a click or a double-click means, where glass puts several under the pointer. */
import { pickAll } from "./pick.js";

/** @import {Pixel} from "./camera.js" */
/** @import {View} from "./view.js" */

export class ClickSelection {
  /** @type {string | undefined} */
  #framedId;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
  }

  /**
   * The box behind the selected one or, after the last, the one in front.
   * @param {Pixel} pixel
   * @returns {string | undefined}
   */
  click(pixel) {
    const ids = pickAll(this.view, pixel).map(({ id }) => id);
    const selected = ids.indexOf(this.view.look.selected ?? "");
    this.#framedId = ids[Math.max(selected, 0)];
    return ids[selected + 1] ?? ids[0];
  }

  /** The box that was selected before its first click, if that is under it, or the one in front. */
  doubleClick() {
    return this.#framedId;
  }
}
