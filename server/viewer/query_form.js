/** The fields of one query. */
import { find, make } from "./dom.js";
import { add, centerOf, numbersIn, rounded, scale, sizeOf } from "./vector.js";

/** @import {Inputs, Query} from "./queries.js" */
/** @import {Vector} from "./vector.js" */
/** @import {View} from "./view.js" */

/** @type {(text: string) => Vector | undefined} */
function parseVector(text) {
  const numbers = numbersIn(text);
  return numbers.length === 3 && numbers.every(Number.isFinite) ? numbers : undefined;
}

/** @type {(vector: Vector, grain: number) => string} */
const vectorText = (vector, grain) => vector.map((value) => rounded(value, grain)).join(", ");

/**
 * What is neither a number nor a vector goes as typed, for the daemon to explain.
 * @type {(text: string) => number | Vector | string}
 */
const parseOption = (text) =>
  Number.isFinite(Number(text)) ? Number(text) : (parseVector(text) ?? text);

export class QueryForm {
  /** @type {Record<string, string>} by field. That of a disabled one is kept, though not shown. */
  texts = {};
  /** @type {HTMLElement[]} */
  rows = [];
  /** @type {Map<string, HTMLInputElement>} */
  #inputs = new Map();
  #fromSelected = find("from-selected", HTMLInputElement);

  /**
   * A field that `given` lacks starts with an example that lies in the middle of the picture.
   * @param {Query} query
   * @param {View} view
   * @param {Record<string, string>} given
   * @param {() => void} onEdit
   */
  constructor(query, view, given, onEdit) {
    this.query = query;
    this.view = view;
    this.onEdit = onEdit;
    const { camera } = view;
    const unit = camera.distance / 6;
    for (const [name, example] of Object.entries(query.vectors)) {
      const offset = scale(name === "size" ? example : camera.upright(example), unit);
      const vector = name === "size" || name === "by" ? offset : add(camera.target, offset);
      const text = given[name] ?? vectorText(vector, unit / 10);
      this.#addField(name, text, { id: `query-${name}` }, "wide");
    }
    for (const [name, { hint, example }] of Object.entries(query.options)) {
      const text = given[name] ?? (example ? String(rounded(example * unit, unit / 10)) : "");
      this.#addField(name, text, { id: name, placeholder: hint }, example ? "wide" : "");
    }
  }

  /**
   * Also shows, in the fields that the selected box stands in for, the numbers of that box.
   * @returns {Inputs | string} or what is wrong with them
   */
  read() {
    const { look, scene, camera } = this.view;
    const id = this.#fromSelected.checked ? look.selected : undefined;
    const box = scene.boxOf(id ?? "");
    const [start] = Object.keys(this.query.vectors);
    /** @type {Record<string, Vector | undefined>} */
    const ofBox = id ? { [start]: box && centerOf(box), size: box && sizeOf(box) } : {};
    for (const [name, input] of this.#inputs) {
      input.disabled = name in ofBox;
      const text = input.disabled ? (ofBox[name]?.join(", ") ?? "") : this.texts[name];
      if (input.value !== text) input.value = text;
    }
    if (id && !box) return `There is no box “${id}” to start from.`;
    /** @type {Inputs} */
    const inputs = { vectors: {}, options: {}, id, up: camera.upright([0, 1, 0]) };
    for (const name of Object.keys(this.query.vectors)) {
      const vector = ofBox[name] ?? parseVector(this.texts[name]);
      if (!vector) return `“${name}” needs three numbers, such as 1, 2.5, -3.`;
      inputs.vectors[name] = vector;
    }
    for (const name of Object.keys(this.query.options)) {
      const text = this.texts[name].trim();
      if (text !== "") inputs.options[name] = parseOption(text);
    }
    return inputs;
  }

  /** @param {string} name */
  isEditable(name) {
    return !this.#inputs.get(name)?.disabled;
  }

  /** @type {(name: string, vector: Vector) => void} */
  move(name, vector) {
    this.texts[name] = vectorText(vector, this.view.camera.grain);
    this.onEdit();
  }

  /** @type {(name: string, text: string, more: Record<string, string>, kind: string) => void} */
  #addField(name, text, more, kind) {
    const input = make("input", { value: text, spellcheck: false, autocomplete: "off", ...more });
    input.addEventListener("input", () => {
      this.texts[name] = input.value;
      this.onEdit();
    });
    this.texts[name] = input.value;
    this.#inputs.set(name, input);
    this.rows.push(make("label", { className: kind }, make("span", {}, name), input));
  }
}
