/** Turns the mouse, touches and keys into moves of the camera, clicks and drags. */
import { pickAll } from "./pick.js";

/** @import {Pixel} from "./camera.js" */
/** @import {View} from "./view.js" */
/** @typedef {(pixel: Pixel, shifted: boolean) => void} Drag */
/**
 * @typedef {object} Listener
 * @property {(pixel: Pixel) => void} onClick not called for the second click of a double-click
 * @property {() => void} onDoubleClick
 * @property {(pixel: Pixel) => Drag | undefined} dragAt what a drag from there moves, if anything
 */

const CLICK_PIXELS = 4;
const KEY_PIXELS = 30;
const KEY_ZOOM = 1.25;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {(event: MouseEvent) => Pixel} */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** @type {(a: Pixel, b: Pixel) => number} */
export const pixelsApart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Controls {
  /** @type {Map<number, Pixel>} the pointers that are down */
  #pointers = new Map();
  #mayBeClick = false;
  /** @type {Drag | undefined} */
  #drag;

  /**
   * @param {HTMLElement} surface
   * @param {View} view
   * @param {Listener} listener
   */
  constructor(surface, view, listener) {
    this.surface = surface;
    this.view = view;
    this.listener = listener;
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#pointers.delete(event.pointerId));
    surface.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    surface.addEventListener("click", (event) => this.#click(event));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    surface.addEventListener("keydown", (event) => this.#key(event));
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.surface.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pixelOf(event));
    this.#mayBeClick = this.#pointers.size === 1 && event.button === 0;
    this.#drag = this.#mayBeClick ? this.listener.dragAt(pixelOf(event)) : undefined;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), pixelOf(event)];
    if (!from) {
      this.surface.classList.toggle("over-handle", Boolean(this.listener.dragAt(to)));
      return;
    }
    if (this.#mayBeClick && pixelsApart(from, to) < CLICK_PIXELS) return;
    this.#mayBeClick = false;
    this.#pointers.set(event.pointerId, to);
    if (this.#drag) {
      this.#drag(to, event.shiftKey);
      return;
    }
    const { camera } = this.view;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const other = [...this.#pointers.values()].find((pixel) => pixel !== to);
    if (other) {
      camera.pan(dx / 2, dy / 2);
      camera.zoom((pixelsApart(from, other) || 1) / (pixelsApart(to, other) || 1), other);
    } else if (event.buttons === 1 && !event.shiftKey) {
      camera.orbit(dx, dy);
    } else {
      camera.pan(dx, dy);
    }
    this.view.redrawInMotion();
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (!this.#mayBeClick) return;
    if (event.detail === 2) this.listener.onDoubleClick();
    else this.listener.onClick(pixelOf(event));
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const { camera } = this.view;
    // A pick visits every box, and within one scroll it would find the same point again.
    const under = this.view.isMoving ? undefined : pickAll(this.view, pixelOf(event)).at(-1);
    if (under && !under.isGlass) camera.focus(under.depth);
    camera.zoom(Math.exp(Math.min(Math.max(event.deltaY / 500, -1), 1)), pixelOf(event));
    this.view.redrawInMotion();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { camera } = this.view;
    const middle = { x: camera.width / 2, y: camera.height / 2 };
    const [dx, dy] = ARROWS[event.key]?.map((sign) => sign * KEY_PIXELS) ?? [];
    if (dx !== undefined && event.shiftKey) camera.pan(dx, dy);
    else if (dx !== undefined) camera.orbit(dx, dy);
    else if (event.key === "+" || event.key === "=") camera.zoom(1 / KEY_ZOOM, middle);
    else if (event.key === "-") camera.zoom(KEY_ZOOM, middle);
    else if (event.key === "f") this.view.frame();
    else return;
    event.preventDefault();
    this.view.redrawInMotion();
  }
}
