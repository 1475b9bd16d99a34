/** The picture: a scene, how it looks and from where. It is drawn only when asked. */
import { Camera } from "./camera.js";
import { Look, SELECTED_COLOUR } from "./look.js";
import { Overlay } from "./overlay.js";
import { sleep } from "./pacing.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";

/** While the camera moves, a large scene is thinned until a frame takes about this long. */
const MOVING_FRAME_MS = 50;
const NEVER_THINNED_BELOW = 10_000;
const SETTLE_MS = 300;
/** Drawing in software can block the page, which then needs a rest in which to hear the daemon. */
const SLOW_FRAME_MS = 1500;

const NO_WEBGL = "This browser has no WebGL 2. Turn on its graphics acceleration.";
const CONTEXT_LOST =
  "The browser took the WebGL context away, as it does when the graphics card is reset or too " +
  "many pages draw. If the picture does not come back, reload: the address keeps this view.";

export class View {
  scene = new Scene();
  look = new Look();
  camera = new Camera();
  /** @type {(overlay: Overlay) => void} */
  annotate = () => {};
  /** Why there is no picture; empty if there is one. */
  failure = "";
  /** Called when `failure` changes. */
  onFailure = () => {};
  /** @type {Renderer | undefined} */
  #renderer;
  #overlay;
  #drawing = false;
  #boxesStale = false;
  #overlayStale = false;
  #wholeFrameMs = 0;
  #movedAtMs = -Infinity;

  /**
   * @param {HTMLCanvasElement} below for the boxes
   * @param {HTMLCanvasElement} above for the overlay
   */
  constructor(below, above) {
    const gl = below.getContext("webgl2");
    const pen = above.getContext("2d");
    this.#overlay = pen && new Overlay(pen, this.camera);
    below.addEventListener("webglcontextlost", (event) => {
      // Without this the browser would not bring the context back.
      event.preventDefault();
      this.#setRenderer(undefined, CONTEXT_LOST);
    });
    below.addEventListener("webglcontextrestored", () => this.#startRenderer(gl));
    above.addEventListener("contextrestored", () => this.redrawOverlay());
    this.#startRenderer(gl);
    this.#resize(below, above);
    new ResizeObserver(() => this.#resize(below, above)).observe(below);
  }

  /** Whether the picture is whole and up to date. */
  get isSettled() {
    return !this.#drawing;
  }

  /** Whether the picture lacks a change, and will take long to show it. */
  get isLagging() {
    return this.#boxesStale && this.#wholeFrameMs > SLOW_FRAME_MS;
  }

  get isMoving() {
    return performance.now() - this.#movedAtMs < SETTLE_MS;
  }

  redraw() {
    this.#boxesStale = true;
    this.redrawOverlay();
  }

  redrawOverlay() {
    this.#overlayStale = true;
    if (!this.#drawing) this.#drawUntilFresh();
  }

  /** For each step of a gesture that moves the camera or the cut. */
  redrawInMotion() {
    this.#movedAtMs = performance.now();
    this.redraw();
  }

  /** For a change in the look of layers. */
  repaint() {
    this.scene.touchAll();
    this.redraw();
  }

  /** Brings the selected box into view, or else all that shows. */
  frame() {
    const selected = this.scene.boxOf(this.look.selected ?? "");
    const box = selected ?? this.#shownBounds() ?? this.scene.bounds;
    if (!box) return;
    this.camera.frame(box);
    if (selected) this.camera.distance *= 2;
    this.redraw();
  }

  /** @param {string | undefined} id */
  select(id) {
    this.scene.touch(this.look.selected ?? "");
    this.scene.touch(id ?? "");
    this.look.selected = id;
    this.redraw();
  }

  /** @param {string[]} ids */
  markHits(ids) {
    const [before, after] = [this.look.hits, new Set(ids)];
    const changed = [...before, ...after].filter((id) => before.has(id) !== after.has(id));
    this.look.hits = after;
    for (const id of changed) this.scene.touch(id);
    if (changed.length > 0) this.redraw();
    else this.redrawOverlay();
  }

  #shownBounds() {
    const { scene, look } = this;
    const up = this.camera.upAxis;
    const bounds = scene.boundsOf(
      (slot) =>
        scene.coordinates[6 * slot + up] <= look.cut &&
        look.layerOf(scene.layers[slot]) !== undefined,
    );
    if (bounds) bounds.max[up] = Math.min(bounds.max[up], look.cut);
    return bounds;
  }

  /** @param {WebGL2RenderingContext | null} gl */
  #startRenderer(gl) {
    try {
      if (gl) this.#setRenderer(new Renderer(gl, this.scene, this.look), "");
      else this.#setRenderer(undefined, NO_WEBGL);
    } catch (error) {
      this.#giveUp(error);
    }
  }

  /** @param {unknown} error */
  #giveUp(error) {
    this.#setRenderer(undefined, `WebGL failed: ${Object(error).message}.`);
  }

  /** @type {(renderer: Renderer | undefined, failure: string) => void} */
  #setRenderer(renderer, failure) {
    this.#renderer = renderer;
    this.failure = failure;
    this.onFailure();
    this.redraw();
  }

  /** @param {HTMLCanvasElement[]} canvases */
  #resize(...canvases) {
    this.camera.width = Math.max(canvases[0].clientWidth, 1);
    this.camera.height = Math.max(canvases[0].clientHeight, 1);
    for (const canvas of canvases) {
      canvas.width = Math.round(this.camera.width * devicePixelRatio);
      canvas.height = Math.round(this.camera.height * devicePixelRatio);
    }
    this.redraw();
  }

  /** One frame at a time, so that a slow GPU skips frames and does not fall behind. */
  async #drawUntilFresh() {
    this.#drawing = true;
    for (let thinned = false; this.#overlayStale || thinned; ) {
      await new Promise(requestAnimationFrame);
      if (this.#overlayStale) this.#drawOverlay();
      if (!this.#boxesStale && (!thinned || this.isMoving)) continue;
      thinned = await this.#drawBoxes();
      if (!thinned && this.#wholeFrameMs > SLOW_FRAME_MS) await this.#rest();
    }
    this.#drawing = false;
  }

  /** Ends early if the user moves the camera. */
  async #rest() {
    const endMs = performance.now() + SLOW_FRAME_MS;
    while (performance.now() < endMs && !this.isMoving) await sleep(MOVING_FRAME_MS);
  }

  /** Returns whether it left some out. */
  async #drawBoxes() {
    const needed = Math.floor(this.#wholeFrameMs / MOVING_FRAME_MS);
    const allowed = Math.floor(this.scene.count / NEVER_THINNED_BELOW);
    const stride = this.isMoving ? Math.max(Math.min(needed, allowed), 1) : 1;
    const beganMs = performance.now();
    this.#boxesStale = false;
    await this.#renderer?.draw(this.camera, stride).catch((error) => this.#giveUp(error));
    if (stride === 1) this.#wholeFrameMs = performance.now() - beganMs;
    return stride > 1;
  }

  #drawOverlay() {
    this.#overlayStale = false;
    if (!this.#overlay) return;
    this.#overlay.clear();
    const selected = this.scene.boxOf(this.look.selected ?? "");
    if (selected) this.#overlay.box(selected, SELECTED_COLOUR);
    this.annotate(this.#overlay);
  }
}
