// Drives headless Chromium over its DevTools pipe: JSON messages, each ended by a zero byte.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CHROMIUM = process.env.CHROMIUM ?? "chromium";
const UNUSED_FEATURES = [
  "BackForwardCache",
  "RenderDocument",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxPopup",
];
const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  // The sandbox cannot start in most containers, and the only pages are the daemon's.
  "--no-sandbox",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-gpu-compositing",
  "--disable-dev-shm-usage",
  "--disable-background-networking",
  "--disable-component-update",
  // The browser's own window, and a process for each load, would take half of the time.
  "--kiosk",
  "--no-startup-window",
  "--process-per-site",
  "--disable-site-isolation-trials",
  `--disable-features=${UNUSED_FEATURES}`,
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

// Emits each DevTools event under its session and its name.
export class Browser extends EventEmitter {
  #profile = mkdtempSync(join(tmpdir(), "aabbd-viewer-"));
  #child = spawn(CHROMIUM, [...FLAGS, `--user-data-dir=${this.#profile}`], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  #exited = once(this.#child, "exit");
  #lastId = 0;

  constructor() {
    super();
    let rest = "";
    this.#child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (rest + text).split("\0");
      rest = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json))) {
        if (message.id) this.emit(`reply ${message.id}`, message);
        else this.emit(`${message.sessionId} ${message.method}`, message.params);
      }
    });
  }

  async send(method, params = {}, sessionId = undefined) {
    const id = ++this.#lastId;
    this.#child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const gone = this.#exited.then(() => [{ error: { message: "Chromium has exited" } }]);
    const [{ result, error }] = await Promise.race([once(this, `reply ${id}`), gone]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async close() {
    // It may exit before it replies.
    await this.send("Browser.close").catch(() => {});
    await this.#exited;
    rmSync(this.#profile, { recursive: true, maxRetries: 5 });
  }
}
