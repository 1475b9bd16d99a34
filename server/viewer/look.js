/** Which boxes show, and in what colour. */
import { highestLayer, LAYERS, NO_LAYER, valueOfLayer } from "./scene.js";

export const SELECTED_COLOUR = "#ffd23f";
export const HIT_COLOUR = "#ff5d73";
export const PROBE_COLOUR = "#ffffff";
export const RESULT_COLOUR = "#5cf08e";

const LATER_COLOURS = ["#ff9447", "#35d6b4", "#b48cff", "#8bd450", "#4aa8ff", "#f78fd4", "#c9a46a"];

/**
 * The first layer, which is most of most sets, is quiet so that the others stand out.
 * @param {number} layer
 */
export function colourOf(layer) {
  if (layer === NO_LAYER) return "#777777";
  return layer === 0 ? "#aebdd4" : LATER_COLOURS[(layer - 1) % LATER_COLOURS.length];
}

/** The layer of value 4, which the demo level and the guides give to triggers. */
export const DEFAULT_GLASS = [2];

export class Look {
  /** Layers to see through. */
  glass = new Set(DEFAULT_GLASS);
  /** @type {Set<string>} ids in a query's answer */
  hits = new Set();
  /** @type {string | undefined} */
  selected;
  /** The height above which nothing shows. */
  cut = Infinity;
  #hiddenBits = 0;
  #hidesUnlayered = false;

  /** @returns {number[]} layers */
  get hidden() {
    return LAYERS.filter((layer) => this.layerOf(valueOfLayer(layer)) === undefined);
  }

  set hidden(layers) {
    this.#hidesUnlayered = layers.includes(NO_LAYER);
    this.#hiddenBits = layers.reduce((bits, layer) => bits | valueOfLayer(layer), 0);
  }

  /**
   * A box is drawn as the highest of its layers that shows, and not at all if none does.
   * @param {number} layers
   */
  layerOf(layers) {
    const shown = layers & ~this.#hiddenBits;
    const hidden = layers === 0 ? this.#hidesUnlayered : shown === 0;
    return hidden ? undefined : highestLayer(shown);
  }
}
