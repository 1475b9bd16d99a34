/** Lines, dots and labels at places in the world, drawn over the boxes so that none is hidden. */
import { add, AXES, between, cornersOf } from "./vector.js";

/** @import {Camera} from "./camera.js" */
/** @import {Box, Vector} from "./vector.js" */

const HALO = "#0d1119";
const LABEL_CHARACTERS = 40;
const LABEL_PIXELS = 14;
const FAR_PIXELS = 1e6;
const CIRCLE_SIDES = 64;
/** The corners of each face, in order around it. */
const FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];

export class Overlay {
  /** @type {{x: number, y: number, width: number}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  constructor(pen, camera) {
    this.pen = pen;
    this.camera = camera;
  }

  clear() {
    const { pen, camera } = this;
    const density = pen.canvas.width / camera.width;
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    pen.font = "600 12px system-ui, sans-serif";
    pen.lineJoin = "round";
    this.#labels = [];
  }

  /** @type {(from: Vector, to: Vector, colour: string, dashed?: boolean) => void} */
  line(from, to, colour, dashed = false) {
    this.pen.beginPath();
    this.#trace(from, to);
    this.#stroke(colour, dashed ? 1.25 : 2.5, dashed);
  }

  /** @type {(box: Box, colour: string, dashed?: boolean) => void} */
  box(box, colour, dashed = false) {
    const corners = cornersOf(box);
    this.pen.beginPath();
    for (const [bits, corner] of corners.entries()) {
      for (const axis of AXES) {
        if (!(bits & (1 << axis))) this.#trace(corner, corners[bits | (1 << axis)]);
      }
    }
    this.#stroke(colour, 1.25, dashed);
  }

  /**
   * Faces that reach behind the eye are left unfilled.
   * @type {(box: Box, colour: string) => void}
   */
  solidBox(box, colour) {
    const { pen, camera } = this;
    const corners = cornersOf(box).map((corner) => camera.pixelOf(corner));
    pen.fillStyle = `${colour}66`;
    for (const face of FACES) {
      const pixels = face.flatMap((bits) => corners[bits] ?? []);
      pen.beginPath();
      for (const { x, y } of pixels) pen.lineTo(x, y);
      if (pixels.length === face.length) pen.fill();
    }
    this.box(box, colour);
  }

  /** @type {(center: Vector, radius: number, colour: string) => void} */
  levelCircle(center, radius, colour) {
    const points = Array.from({ length: CIRCLE_SIDES + 1 }, (_, side) => {
      const angle = (2 * Math.PI * side) / CIRCLE_SIDES;
      return add(center, this.camera.upright([Math.cos(angle), 0, Math.sin(angle)]), radius);
    });
    this.pen.beginPath();
    for (let side = 0; side < CIRCLE_SIDES; side += 2) this.#trace(points[side], points[side + 1]);
    this.#stroke(colour, 1.25, false);
  }

  /**
   * A hit is often at a handle, so the label of one goes below and that of the other above.
   * @type {(point: Vector, colour: string, kind: "handle" | "hit", label: string) => void}
   */
  dot(point, colour, kind, label) {
    const [radius, drop] = kind === "handle" ? [6, -8] : [4, 16];
    const { pen } = this;
    const pixel = this.camera.pixelOf(point);
    if (!pixel || Math.abs(pixel.y) > FAR_PIXELS) return;
    pen.setLineDash([]);
    pen.fillStyle = colour;
    pen.strokeStyle = HALO;
    pen.lineWidth = 3.5;
    pen.beginPath();
    pen.arc(pixel.x, pixel.y, radius, 0, 2 * Math.PI);
    pen.stroke();
    pen.fill();
    const text = label.length > LABEL_CHARACTERS ? `${label.slice(0, LABEL_CHARACTERS)}…` : label;
    if (text) this.#label(text, pixel.x + radius + 4, pixel.y + drop, Math.sign(drop));
  }

  /**
   * Moves a line at a time, down or up, until it covers no other.
   * @type {(text: string, x: number, y: number, direction: number) => void}
   */
  #label(text, x, y, direction) {
    const label = { x, y, width: this.pen.measureText(text).width };
    const beside = this.#labels.filter((old) => old.x < x + label.width && x < old.x + old.width);
    while (beside.some((old) => Math.abs(old.y - label.y) < LABEL_PIXELS)) {
      label.y += direction * LABEL_PIXELS;
    }
    this.#labels.push(label);
    this.pen.strokeText(text, x, label.y);
    this.pen.fillText(text, x, label.y);
  }

  /**
   * Adds to the path the part of a line that is in front of the eye.
   * @type {(from: Vector, to: Vector) => void}
   */
  #trace(from, to) {
    const { pen, camera } = this;
    const [close, far] = [camera.seen(from), camera.seen(to)].sort((a, b) => a[2] - b[2]);
    if (far[2] < camera.near) return;
    const behind = close[2] < camera.near ? (camera.near - close[2]) / (far[2] - close[2]) : 0;
    const [start, end] = [camera.flatten(between(close, far, behind)), camera.flatten(far)];
    pen.moveTo(start.x, start.y);
    pen.lineTo(end.x, end.y);
  }

  /** @type {(colour: string, width: number, dashed: boolean) => void} */
  #stroke(colour, width, dashed) {
    const { pen } = this;
    pen.setLineDash(dashed ? [5, 4] : []);
    pen.strokeStyle = `${HALO}66`;
    pen.lineWidth = width + 2;
    pen.stroke();
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }
}
