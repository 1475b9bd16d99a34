/** Shows the selected box. Its data is fetched, since the scene holds none. */
import { pathOf } from "./api.js";
import { setShown, setText } from "./dom.js";
import { indentedMember } from "./json_text.js";
import { StandingRead } from "./standing_read.js";

/** @import {Outcome} from "./standing_read.js" */
/** @import {View} from "./view.js" */

export class Inspector {
  /** @type {StandingRead<{path: string, body: {ids: string[]}}>} */
  read = new StandingRead(({ body }, outcome) => this.#show(body.ids[0], outcome));
  #set = "";
  #lastFoundId = "";

  /** @param {View} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {string} set */
  open(set) {
    this.#set = set;
    this.#lastFoundId = "";
    this.#clear();
  }

  refresh() {
    const id = this.view.look.selected;
    if (id === undefined) this.#clear();
    else this.read.ask({ path: pathOf(this.#set, "get"), body: { ids: [id] } });
  }

  #clear() {
    this.read.cancel();
    this.#explain("Click a box to see its id and data.");
  }

  /** @param {string} note */
  #explain(note) {
    setText("box-note", note);
    setShown("box", false);
  }

  /** @type {(id: string, outcome: Outcome) => void} */
  #show(id, { text, trouble = "" }) {
    const item = text && JSON.parse(text).items[0];
    if (!text || !item) {
      const lacks = id === this.#lastFoundId ? "no longer has" : "has no box";
      this.#explain(trouble || `The set ${lacks} “${id}”.`);
      return;
    }
    this.#lastFoundId = id;
    setText("box-note", "");
    setText("box-id", id);
    setText("box-min", item.min.join(", "));
    setText("box-max", item.max.join(", "));
    setText("box-layers", String(item.layers));
    setText("box-data", indentedMember(text, "data") ?? "none");
    setShown("box", true);
  }
}
