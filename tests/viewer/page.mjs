// One tab with the viewer in it, worked by real mouse and keyboard events.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { inflateSync } from "node:zlib";

const TIMEOUT_MS = Number(process.env.VIEWER_TIMEOUT_MS ?? 30_000);

const ADDRESS = 'location.href.split("#")[0]';

const timeout = () => AbortSignal.timeout(TIMEOUT_MS);

// Repeats a check until it stops throwing.
export async function eventually(check) {
  for (const deadline = Date.now() + TIMEOUT_MS; ; await sleep(40)) {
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
    await page.resize(width, height);
    return page;
  }

  constructor(browser, sessionId) {
    this.send = (method, params) => browser.send(method, params, sessionId);
    this.next = (event) => once(browser, `${sessionId} ${event}`, { signal: timeout() });
    const on = (event, listener) => browser.on(`${sessionId} ${event}`, listener);
    const recordError = (what) => this.errors.push(JSON.stringify(what));
    on("Runtime.exceptionThrown", recordError);
    on("Runtime.consoleAPICalled", recordError);
    on("Network.requestWillBeSent", ({ request }) => this.urls.push(request.url));
    on("Log.entryAdded", ({ entry }) => {
      // The tests provoke refusals and stop the daemon, and software rendering warns of its speed.
      const isProvoked = entry.url?.includes("/v1/") || entry.text.includes("net::ERR_");
      const expected = entry.source === "network" && isProvoked;
      if (!expected && !entry.text.includes("GPU stall")) recordError(entry);
    });
  }

  resize(width, height) {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    return this.send("Emulation.setDeviceMetricsOverride", metrics);
  }

  // Loads the page afresh, even if it is there already.
  async visit(url) {
    const isThere = (await this.evaluate(ADDRESS)) === new URL(url).href.split("#")[0];
    for (const address of isThere ? ["about:blank", url] : [url]) {
      const loaded = this.next("Page.loadEventFired");
      await Promise.all([loaded, this.send("Page.navigate", { url: address })]);
    }
  }

  async isViewerAt(url) {
    return (await this.evaluate(`document.body?.dataset.status && ${ADDRESS}`)) === url;
  }

  // As when the user edits the end of the address.
  follow(fragment) {
    return this.run(async (_, hash) => {
      if (location.hash === hash) return;
      location.hash = hash;
      await new Promise((followed) => addEventListener("hashchange", followed, { once: true }));
    }, fragment);
  }

  reload() {
    return Promise.all([this.next("Page.loadEventFired"), this.send("Page.reload")]);
  }

  // Runs a function in the page. It gets the viewer's `view`, then the arguments.
  run(action, ...values) {
    return this.evaluate(`import("./viewer/main.js").then(({ view }) =>
      (${action})(view, ...${JSON.stringify(values)}))`);
  }

  async evaluate(expression) {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", options);
    assert.equal(exceptionDetails?.exception.description, undefined);
    return result.value;
  }

  // What a user can read there: nothing if it is hidden.
  text(id) {
    return this.run((_, name) => {
      const element = document.getElementById(name);
      return element.checkVisibility({ visibilityProperty: true }) ? element.textContent : "";
    }, id);
  }

  value(id) {
    return this.run((_, name) => document.getElementById(name).value, id);
  }

  pose() {
    return this.run(({ camera: { target, distance, yaw, pitch } }) => {
      return { target, distance, yaw, pitch };
    });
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

  async doubleClickAt(point) {
    const pixel = await this.pixelOf(point);
    for (const clickCount of [1, 2]) await this.drag(pixel, pixel, { clickCount });
  }

  // The element with that id, or the link in it that has that text.
  async click(id, linkText) {
    const middleOf = (_, name, text) => {
      const outer = document.getElementById(name);
      const links = [...outer.querySelectorAll("a")];
      const element = text ? links.find((link) => link.text === text) : outer;
      element.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = element.getClientRects()[0];
      return { x: x + width / 2, y: y + height / 2 };
    };
    const pixel = await eventually(() => this.run(middleOf, id, linkText));
    await this.drag(pixel, pixel);
  }

  async type(id, text) {
    await this.run((_, name) => {
      document.getElementById(name).focus();
      document.getElementById(name).select();
    }, id);
    await this.send("Input.insertText", { text });
  }

  // In a menu. The keyboard cannot reach into an open one.
  choose(id, value) {
    return this.run((_, name, chosen) => {
      document.getElementById(name).value = chosen;
      document.getElementById(name).dispatchEvent(new Event("change", { bubbles: true }));
    }, id, value);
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
