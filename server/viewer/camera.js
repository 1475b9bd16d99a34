/** A perspective camera that orbits a target. All of it is in doubles, and pixels are CSS's. */
import { add, centerOf, cornersOf, dot, lengthOf, scale, sizeOf, subtract } from "./vector.js";

/** @import {Box, Vector} from "./vector.js" */
/** @typedef {{x: number, y: number}} Pixel */
/** @typedef {{target: Vector, distance: number, yaw: number, pitch: number}} Pose */

const HALF_ANGLE = Math.PI / 10;
const FRAME_MARGIN = 1.06;

export class Camera {
  target = [0, 0, 0];
  distance = 10;
  yaw = 0.55;
  pitch = 0.62;
  upAxis = 1;
  width = 1;
  height = 1;

  /** @returns {Pose} */
  get pose() {
    return { target: this.target, distance: this.distance, yaw: this.yaw, pitch: this.pitch };
  }

  set pose(pose) {
    Object.assign(this, pose);
  }

  /** The pixels that one unit covers at a depth of one. */
  get focal() {
    return this.height / 2 / Math.tan(HALF_ANGLE);
  }

  get near() {
    return this.distance / 50;
  }

  /** What a pixel covers at the target. */
  get grain() {
    return this.distance / this.focal;
  }

  get eye() {
    return add(this.target, this.basis.forward, -this.distance);
  }

  get basis() {
    const [sinYaw, cosYaw] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return {
      right: this.upright([cosYaw, 0, -sinYaw]),
      up: this.upright([-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch]),
      forward: this.upright([-sinYaw * cosPitch, -sinPitch, -cosYaw * cosPitch]),
    };
  }

  /**
   * Turns a vector that has y up to have this camera's axis up.
   * @type {(vector: Vector) => Vector}
   */
  upright([x, y, z]) {
    return this.upAxis === 1 ? [x, y, z] : [x, -z, y];
  }

  /**
   * Rightward, upward and in depth from the eye.
   * @type {(point: Vector) => Vector}
   */
  seen(point) {
    const { right, up, forward } = this.basis;
    const offset = subtract(point, this.target);
    return [dot(offset, right), dot(offset, up), dot(offset, forward) + this.distance];
  }

  /** @type {(seen: Vector) => Pixel} */
  flatten([x, y, depth]) {
    const zoom = this.focal / depth;
    return { x: this.width / 2 + x * zoom, y: this.height / 2 - y * zoom };
  }

  /** @type {(point: Vector) => Pixel | undefined} */
  pixelOf(point) {
    const seen = this.seen(point);
    return seen[2] < this.near ? undefined : this.flatten(seen);
  }

  /**
   * The way from the eye through a pixel, to a depth of one.
   * @type {(pixel: Pixel) => Vector}
   */
  rayAt({ x, y }) {
    const { right, up, forward } = this.basis;
    const level = add(forward, right, (x - this.width / 2) / this.focal);
    return add(level, up, (this.height / 2 - y) / this.focal);
  }

  /** @type {(dx: number, dy: number) => void} */
  orbit(dx, dy) {
    const radiansPerPixel = Math.PI / this.height;
    this.yaw -= dx * radiansPerPixel;
    this.pitch = Math.min(Math.max(this.pitch + dy * radiansPerPixel, -Math.PI / 2), Math.PI / 2);
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const { right, up } = this.basis;
    this.target = add(add(this.target, right, -dx * this.grain), up, dy * this.grain);
  }

  /**
   * Moves the target to that depth, which leaves the picture as it is.
   * @param {number} depth
   */
  focus(depth) {
    this.target = add(this.eye, this.basis.forward, depth);
    this.distance = depth;
  }

  /**
   * What is under the pixel, at the target's depth, stays there.
   * @type {(factor: number, pixel: Pixel) => void}
   */
  zoom(factor, pixel) {
    const nearest = Math.max(1e-6, lengthOf(this.target) * 1e-12);
    const distance = Math.min(Math.max(this.distance * factor, nearest), 1e17);
    const aside = subtract(this.rayAt(pixel), this.basis.forward);
    this.target = add(this.target, scale(aside, this.distance - distance));
    this.distance = distance;
  }

  /** @param {Box} box */
  frame(box) {
    this.target = centerOf(box);
    this.distance = 0;
    const needs = cornersOf(box).map((corner) => {
      const [x, y, depth] = this.seen(corner);
      const share = Math.max(Math.abs(x) / this.width, Math.abs(y) / this.height);
      return 2 * share * FRAME_MARGIN * this.focal - depth;
    });
    this.distance = Math.max(...needs, lengthOf(sizeOf(box))) || 1;
  }
}
