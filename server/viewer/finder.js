/** The field that finds a box by its id, and suggests the ids that contain what is typed. */
import { find } from "./dom.js";

/** @import {Scene} from "./scene.js" */

const MOST_SUGGESTIONS = 20;

export class Finder {
  #input = find("find", HTMLInputElement);

  /**
   * @param {Scene} scene
   * @param {(id: string) => void} onFind the set may not have that id
   */
  constructor(scene, onFind) {
    this.scene = scene;
    this.onFind = onFind;
    this.#input.addEventListener("input", (event) => this.#edit(event));
    find("finder", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  /** @param {Event} event */
  #edit(event) {
    const isTyped = event instanceof InputEvent && event.inputType !== "insertReplacementText";
    if (!isTyped && this.scene.boxOf(this.#input.value)) this.#submit();
    const options = this.#matches().map((id) => new Option(id, id));
    find("suggestions", HTMLElement).replaceChildren(...options);
  }

  #matches() {
    const part = this.#input.value.trim().toLowerCase();
    /** @type {string[]} */
    const matches = [];
    for (const id of part ? this.scene.ids : []) {
      if (id.toLowerCase().includes(part) && matches.push(id) === MOST_SUGGESTIONS) break;
    }
    return matches;
  }

  /** An id may begin or end with a space, but more often that came with a paste. */
  #submit() {
    const typed = this.#input.value;
    const id = this.scene.boxOf(typed) ? typed : typed.trim();
    if (id === "") return;
    this.onFind(id);
    find("box-section", HTMLElement).scrollIntoView({ block: "nearest" });
  }
}
