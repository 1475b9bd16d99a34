/** The legend of layers, the height cut and the choice of which axis is up. */
import { find, grouped, make, setShown } from "./dom.js";
import { colourOf } from "./look.js";
import { LAYERS, valueOfLayer } from "./scene.js";
import { rounded } from "./vector.js";

/** @import {View} from "./view.js" */

/** In a window this small the legend would cover the picture. */
const SMALL_WINDOW = matchMedia("(max-width: 760px), (max-height: 480px)");

export class LookPanel {
  #rows = LAYERS.map((layer) => this.#makeRow(layer));
  #slider = find("cut-slider", HTMLInputElement);
  #cut = find("cut", HTMLInputElement);
  #up = find("up-axis", HTMLSelectElement);

  /**
   * @param {View} view
   * @param {() => void} onUpAxis called when the user has chosen another
   */
  constructor(view, onUpAxis) {
    this.view = view;
    const legend = find("legend", HTMLElement);
    legend.append(...this.#rows.map(({ row }) => row));
    legend.addEventListener("change", () => this.#applyLayers());
    this.#slider.addEventListener("input", () => this.#slide());
    this.#cut.addEventListener("input", () => this.#applyCut());
    find("frame", HTMLElement).addEventListener("click", () => view.frame());
    this.#up.addEventListener("change", () => {
      view.camera.upAxis = Number(this.#up.value);
      this.#cut.value = "";
      this.#applyCut();
      view.frame();
      onUpAxis();
    });
    const fold = () => (find("look-details", HTMLDetailsElement).open = !SMALL_WINDOW.matches);
    SMALL_WINDOW.addEventListener("change", fold);
    fold();
  }

  /** For a change in the scene. */
  refresh() {
    const { scene } = this.view;
    setShown("look", scene.count > 0);
    for (const [layer, { row, count }] of this.#rows.entries()) {
      row.hidden = scene.layerCounts[layer] === 0;
      if (!row.hidden) count.textContent = grouped(scene.layerCounts[layer]);
    }
    this.#placeSlider();
  }

  /** For a change in the look that was not made here. */
  showLook() {
    const { look, camera } = this.view;
    const { hidden } = look;
    for (const [layer, { shown, glass }] of this.#rows.entries()) {
      shown.checked = !hidden.includes(layer);
      glass.checked = look.glass.has(layer);
    }
    this.#up.value = String(camera.upAxis);
    this.#cut.value = Number.isFinite(look.cut) ? String(look.cut) : "";
    this.refresh();
  }

  get #heights() {
    const { scene, camera } = this.view;
    const bottom = scene.bounds?.min[camera.upAxis] ?? 0;
    return { bottom, span: (scene.bounds?.max[camera.upAxis] ?? 0) - bottom || 1 };
  }

  #slide() {
    const { bottom, span } = this.#heights;
    const share = this.#slider.valueAsNumber;
    this.#cut.value = share < 1 ? String(rounded(bottom + share * span, span / 1000)) : "";
    this.#applyCut();
    this.view.redrawInMotion();
  }

  #applyCut() {
    this.view.look.cut = this.#cut.value === "" ? Infinity : this.#cut.valueAsNumber;
    this.#placeSlider();
    this.view.redraw();
  }

  #placeSlider() {
    const { bottom, span } = this.#heights;
    this.#slider.valueAsNumber = Math.min((this.view.look.cut - bottom) / span, 1);
  }

  #applyLayers() {
    const { look } = this.view;
    look.hidden = LAYERS.filter((layer) => !this.#rows[layer].shown.checked);
    look.glass = new Set(LAYERS.filter((layer) => this.#rows[layer].glass.checked));
    this.view.repaint();
  }

  /** @param {number} layer */
  #makeRow(layer) {
    const value = valueOfLayer(layer);
    const shown = make("input", { type: "checkbox", id: `layer-${value}` });
    shown.style.accentColor = colourOf(layer);
    const glass = make("input", { type: "checkbox" });
    const count = make("span", { className: "count" });
    const name = make("label", {}, shown, value ? `Layer ${value}` : "No layer");
    const chip = { id: `glass-${value}`, className: "chip", title: "See through this layer" };
    const row = make("li", { hidden: true }, name, count, make("label", chip, glass, "glass"));
    return { row, shown, glass, count };
  }
}
