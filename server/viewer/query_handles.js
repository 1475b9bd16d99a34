/** The dots by which the places of a query are dragged about in the picture. */
import { pixelsApart } from "./controls.js";
import { add, dot, subtract } from "./vector.js";

/** @import {Camera, Pixel} from "./camera.js" */
/** @import {Drag} from "./controls.js" */
/** @import {QueryForm} from "./query_form.js" */

const HANDLE_PIXELS = 12;

/**
 * The handle of a move is at its end.
 * @param {QueryForm} form
 */
export function handlesOf(form) {
  const inputs = form.read();
  if (typeof inputs === "string") return [];
  return Object.entries(inputs.vectors)
    .filter(([name]) => name !== "size" && form.isEditable(name))
    .map(([name, value]) => {
      const base = name === "by" ? inputs.vectors.center : [0, 0, 0];
      return { name, base, place: add(base, value) };
    });
}

/**
 * A handle moves over level ground or, with Shift, straight up and down.
 * @type {(form: QueryForm, camera: Camera, start: Pixel) => Drag | undefined}
 */
export function dragAt(form, camera, start) {
  const handle = handlesOf(form).find(({ place }) => {
    const pixel = camera.pixelOf(place);
    return pixel && pixelsApart(pixel, start) < HANDLE_PIXELS;
  });
  if (!handle) return undefined;
  return (pixel, shifted) => {
    const { eye, basis, upAxis } = camera;
    const normal = shifted ? [...basis.forward] : camera.upright([0, 1, 0]);
    if (shifted) normal[upAxis] = 0;
    const ray = camera.rayAt(pixel);
    const depth = dot(subtract(handle.place, eye), normal) / dot(ray, normal);
    if (!(depth > 0 && depth < 100 * camera.distance)) return;
    const reached = subtract(add(eye, ray, depth), handle.base);
    const value = subtract(handle.place, handle.base).map((old, axis) =>
      (axis === upAxis) === shifted ? reached[axis] : old,
    );
    handle.place = add(handle.base, value);
    form.move(handle.name, value);
  };
}
