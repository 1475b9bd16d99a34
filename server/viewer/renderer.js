/** Draws a scene with WebGL 2. */
import { colourOf, HIT_COLOUR, SELECTED_COLOUR } from "./look.js";
import { sleep } from "./pacing.js";
import { FRAGMENT_SHADER, GLASS, HIDDEN, PAINT_HIT, PAINT_SELECTED } from "./shaders.js";
import { ROW_BOXES, VERTEX_SHADER } from "./shaders.js";
import { AXES, lengthOf, sizeOf, subtract } from "./vector.js";

/** @import {Camera} from "./camera.js" */
/** @import {Look} from "./look.js" */
/** @import {Scene} from "./scene.js" */

const BOX_TEXELS = 2;
const BOX_FLOATS = 4 * BOX_TEXELS;
/** The bits of a vertex's number are its box in the row, its face, and its corner of that. */
const BOX_INDICES = AXES.flatMap((face) => [0, 1, 2, 2, 1, 3].map((corner) => 4 * face + corner));

/**
 * The GPU has floats, which near 5e6 are half a metre apart. So it gets offsets from an origin,
 * which follows the camera's target once that is this many viewing distances away.
 */
const ORIGIN_REACH = 128;

/** @type {(colour: string) => number[]} */
const channelsOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);

/** @param {WebGL2RenderingContext} gl */
function linkProgram(gl) {
  const program = gl.createProgram();
  const sources = { [gl.VERTEX_SHADER]: VERTEX_SHADER, [gl.FRAGMENT_SHADER]: FRAGMENT_SHADER };
  for (const [kind, source] of Object.entries(sources)) {
    const shader = gl.createShader(Number(kind));
    if (!shader) throw new Error("WebGL made no shader");
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`the shaders do not link: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

/** @param {WebGL2RenderingContext} gl */
async function finished(gl) {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  while (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) await sleep(2);
  gl.deleteSync(fence);
}

export class Renderer {
  #origin = [0, 0, 0];
  #capacity = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Scene} scene
   * @param {Look} look
   */
  constructor(gl, scene, look) {
    this.gl = gl;
    this.scene = scene;
    this.look = look;
    this.program = linkProgram(gl);
    gl.useProgram(this.program);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    const row = Array.from({ length: ROW_BOXES }, (_, box) => BOX_INDICES.map((i) => 16 * box + i));
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, Uint16Array.from(row.flat()), gl.STATIC_DRAW);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    const layerColours = Array.from({ length: PAINT_HIT }, (_, layer) => colourOf(layer));
    const palette = [...layerColours, HIT_COLOUR, SELECTED_COLOUR].flatMap(channelsOf);
    gl.uniform3fv(this.#uniform("palette"), palette);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * Resolves once the GPU has finished.
   * @param {Camera} camera
   * @param {number} stride draws one box in this many
   */
  async draw(camera, stride) {
    const { gl, scene, look } = this;
    if (lengthOf(subtract(camera.target, this.#origin)) > ORIGIN_REACH * camera.distance) {
      this.#origin = camera.target;
      scene.touchAll();
    }
    this.#upload();
    this.#aim(camera);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform1i(this.#uniform("count"), scene.count);
    gl.uniform1i(this.#uniform("stride"), stride);
    const count = Math.ceil(scene.count / stride);
    this.#pass(count, false);
    if ([...look.glass].some((layer) => scene.layerCounts[layer] > 0)) this.#pass(count, true);
    await finished(gl);
  }

  /** @param {string} name */
  #uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  /** @type {(count: number, glass: boolean) => void} */
  #pass(count, glass) {
    const { gl } = this;
    gl.uniform1i(this.#uniform("glassPass"), Number(glass));
    gl.depthMask(!glass);
    if (glass) gl.enable(gl.BLEND);
    else gl.disable(gl.BLEND);
    const [indices, rows] = [BOX_INDICES.length * ROW_BOXES, Math.ceil(count / ROW_BOXES)];
    gl.drawElementsInstanced(gl.TRIANGLES, indices, gl.UNSIGNED_SHORT, 0, rows);
  }

  /** @param {Camera} camera */
  #aim(camera) {
    const { gl, scene, look } = this;
    const { focal, upAxis, width, height } = camera;
    const { right, up, forward } = camera.basis;
    const ground = this.#origin[upAxis];
    const bottom = scene.bounds?.min[upAxis] ?? 0;
    const top = Math.min(scene.bounds?.max[upAxis] ?? 0, look.cut);
    gl.uniform3fv(this.#uniform("eye"), subtract(camera.eye, this.#origin));
    gl.uniformMatrix3fv(this.#uniform("turn"), true, [...right, ...up, ...forward]);
    gl.uniform2f(this.#uniform("zoom"), (2 * focal) / width, (2 * focal) / height);
    gl.uniform1f(this.#uniform("near"), camera.near);
    gl.uniform1f(this.#uniform("focal"), focal);
    gl.uniform1f(this.#uniform("cut"), Math.min(look.cut - ground, 1e30));
    gl.uniform2f(this.#uniform("heights"), bottom - ground, top - bottom || 1);
    gl.uniform1f(this.#uniform("extent"), (scene.bounds && lengthOf(sizeOf(scene.bounds))) || 1);
    gl.uniform1i(this.#uniform("upAxis"), upAxis);
  }

  #upload() {
    const { gl, scene } = this;
    if (this.#capacity < scene.layers.length) {
      this.#capacity = scene.layers.length;
      const [width, rows] = [BOX_TEXELS * ROW_BOXES, Math.ceil(this.#capacity / ROW_BOXES)];
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, rows, 0, gl.RGBA, gl.FLOAT, null);
      if (gl.getError() !== gl.NO_ERROR) throw new Error("it has no room for this many boxes");
      scene.touchAll();
    }
    for (const { begin, end } of scene.takeStale()) {
      for (let slot = begin; slot < end; ) {
        const [column, row] = [slot % ROW_BOXES, Math.floor(slot / ROW_BOXES)];
        const count = Math.min(end - slot, ROW_BOXES - column);
        const [x, width] = [BOX_TEXELS * column, BOX_TEXELS * count];
        const texels = this.#texelsOf(slot, count);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, x, row, width, 1, gl.RGBA, gl.FLOAT, texels);
        slot += count;
      }
    }
  }

  /** @type {(begin: number, count: number) => Float32Array} */
  #texelsOf(begin, count) {
    const { coordinates } = this.scene;
    const floats = new Float32Array(count * BOX_FLOATS);
    for (let slot = begin, at = 0; at < floats.length; slot++, at += BOX_FLOATS) {
      for (const axis of AXES) {
        floats[at + axis] = coordinates[6 * slot + axis] - this.#origin[axis];
        floats[at + 4 + axis] = coordinates[6 * slot + 3 + axis] - this.#origin[axis];
      }
      floats[at + 3] = this.#paintOf(slot);
    }
    return floats;
  }

  /** @param {number} slot */
  #paintOf(slot) {
    const { scene, look } = this;
    const layer = look.layerOf(scene.layers[slot]);
    if (layer === undefined) return HIDDEN;
    const id = scene.ids[slot];
    const paint = id === look.selected ? PAINT_SELECTED : look.hits.has(id) ? PAINT_HIT : layer;
    return look.glass.has(layer) ? paint + GLASS : paint;
  }
}
