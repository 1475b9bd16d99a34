// One tab with the viewer in it, worked by real mouse and keyboard events.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { inflateSync } from "node:zlib";

const TIMEOUT_MS = 30_000;

// Repeats a check until it stops throwing.
export async function eventually(check) {
  for (const deadline = Date.now() + TIMEOUT_MS; ; await sleep(20)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

// After the signature, each chunk is a length, a type, its data and a checksum.
function imageDataOf(png) {
  const parts = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    const data = png.subarray(at + 8, at + 8 + png.readUInt32BE(at));
    if (png.toString("latin1", at + 4, at + 8) === "IDAT") parts.push(data);
  }
  return Buffer.concat(parts);
}

export class Page {
  // Exceptions, console output and the browser's own errors, such as of the security policy.
  errors = [];
  urls = [];

  static async open(browser, width, height) {
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    const page = new Page(browser, sessionId);
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await page.send(`${domain}.enable`);
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    await page.send("Emulation.setDeviceMetricsOverride", metrics);
    return page;
  }

  constructor(browser, sessionId) {
    this.browser = browser;
    this.send = (method, params) => browser.send(method, params, sessionId);
    const recordError = (what) => this.errors.push(JSON.stringify(what));
    browser.on("Runtime.exceptionThrown", recordError);
    browser.on("Runtime.consoleAPICalled", recordError);
    browser.on("Network.requestWillBeSent", ({ request }) => this.urls.push(request.url));
    browser.on("Log.entryAdded", ({ entry }) => {
      // The tests provoke refusals, and software rendering warns of its own speed.
      const expected = entry.source === "network" && entry.url.includes("/v1/");
      if (!expected && !entry.text.includes("GPU stall")) recordError(entry);
    });
  }

  async visit(url) {
    const loaded = once(this.browser, "Page.loadEventFired");
    const { loaderId } = await this.send("Page.navigate", { url });
    if (loaderId) await loaded;
  }

  // Runs a function in the page. It gets the viewer's `view`, then the arguments.
  async run(action, ...values) {
    const expression = `import("./viewer/main.js").then(({ view }) =>
      (${action})(view, ...${JSON.stringify(values)}))`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", options);
    assert.equal(exceptionDetails?.exception.description, undefined);
    return result.value;
  }

  // What a user can read there: nothing if it is hidden.
  text(id) {
    return this.run((_, name) => {
      const element = document.getElementById(name);
      return element.checkVisibility() ? element.textContent : "";
    }, id);
  }

  shows(id, expected) {
    const compare = expected instanceof RegExp ? assert.match : assert.equal;
    return eventually(async () => compare(await this.text(id), expected));
  }

  // Where a point of the world is in the window.
  pixelOf(point) {
    return this.run((view, place) => {
      const { x, y } = view.camera.pixelOf(place);
      const { left, top } = document.getElementById("overlay").getBoundingClientRect();
      return { x: Math.round(x + left), y: Math.round(y + top) };
    }, point);
  }

  mouse(type, pixel, more) {
    return this.send("Input.dispatchMouseEvent", { type, ...pixel, ...more });
  }

  async drag(from, to, more = {}) {
    const held = { button: "left", buttons: 1, clickCount: 1, ...more };
    await this.mouse("mousePressed", from, held);
    if (to !== from) await this.mouse("mouseMoved", to, held);
    await this.mouse("mouseReleased", to, { ...held, buttons: 0 });
  }

  async clickAt(point) {
    const pixel = await this.pixelOf(point);
    await this.drag(pixel, pixel);
  }

  async click(id) {
    const pixel = await this.run((_, name) => {
      const element = document.getElementById(name);
      element.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }, id);
    await this.drag(pixel, pixel);
  }

  async type(id, text) {
    await this.run((_, name) => {
      document.getElementById(name).focus();
      document.getElementById(name).select();
    }, id);
    await this.send("Input.insertText", { text });
  }

  pressEnter() {
    const enter = { key: "Enter", text: "\r", windowsVirtualKeyCode: 13 };
    return this.send("Input.dispatchKeyEvent", { type: "keyDown", ...enter });
  }

  settle() {
    const isAtRest = (view) => view.isSettled && !view.isMoving;
    return eventually(async () => assert.ok(await this.run(isAtRest)));
  }

  async screenshot(clip) {
    await this.settle();
    return Buffer.from((await this.send("Page.captureScreenshot", { clip })).data, "base64");
  }

  // No PNG filter alters a lone pixel, so its channels follow the filter's byte.
  async colourAt(point) {
    const pixel = await this.pixelOf(point);
    const png = await this.screenshot({ ...pixel, width: 1, height: 1, scale: 1 });
    const [, red, green, blue] = inflateSync(imageDataOf(png));
    return { red, green, blue };
  }
}
