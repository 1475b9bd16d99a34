// The browser, the tab and the daemon that the tests of one file share, and their common steps.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, before, beforeEach } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { Browser } from "./browser.mjs";
import { eventually, Page } from "./page.mjs";

export const DEMO = ["--load", `demo=${process.env.DEMO_LEVEL}`];
export const ON_CRATE = [8, 2.5, -8];
export const ON_DECK = [15.5, 3, 15.5];
export const UNIT = { min: [0, 0, 0], max: [1, 1, 1] };
export const ROOM = [
  { id: "floor", min: [-5, -1, -5], max: [5, 0, 5] },
  { id: "roof", min: [-5, 1, -5], max: [5, 2, 5] },
  { id: "player", min: [-1, 0, -1], max: [1, 0.5, 1], layers: 2 },
];

export let browser, page, daemon;

function makeOwner() {
  const cleanups = [];
  return {
    after: (cleanup) => cleanups.unshift(cleanup),
    async cleanUp() {
      for (const cleanup of cleanups.splice(0)) await cleanup();
    },
  };
}

// What a test starts is stopped when it ends, but for a daemon, which the next test replaces.
export const owner = makeOwner();
const daemonOwner = makeOwner();

before(async () => {
  browser = new Browser();
  page = await Page.open(browser, 1000, 640);
});
after(() => Promise.all([browser.close(), daemonOwner.cleanUp()]));
beforeEach(() => restartDaemon(DEMO));
afterEach(async () => {
  await owner.cleanUp();
  const isOwn = (url) => url.startsWith("http://127.0.0.1:");
  assert.deepEqual(page.errors.splice(0), []);
  assert.deepEqual(page.urls.splice(0).filter((url) => !isOwn(url)), []);
});

export const stopDaemon = async () => assert.equal(await daemon.stop(), 0);

// At the same address. The old one may have been stopped already.
export async function restartDaemon(flags, env = {}) {
  if (daemon) await stopDaemon();
  const listen = daemon && new URL(daemon.url).host;
  daemon = await startDaemon(daemonOwner, ["--memory", ...flags], env, { listen });
}

export async function write(method, path, body) {
  const reply = await daemon.call(method, `/v1/sets/${path}`, body);
  assert.ok(reply.ok, await reply.text());
}

export const isGrey = ({ red, blue }) => red > 60 && blue > red;
export const isOrange = ({ red, green, blue }) => red > green + 50 && green > blue + 30;
export const isRed = ({ red, green, blue }) => red > green + 50 && blue > green;
export const isYellow = ({ green, blue }) => green > blue + 100;
export const isBackground = ({ blue }) => blue < 70;

export function looks(point, isExpected) {
  return eventually(async () => {
    const colour = await page.colourAt(point);
    assert.ok(isExpected(colour), `${point} is ${JSON.stringify(colour)}`);
  });
}

// Loading the page is slow, so one that is there is only led to the set, by way of another.
export async function openSet(name, items, url = daemon.url) {
  if (items) await write("PUT", `${name}/boxes`, items);
  if (await page.isViewerAt(`${url}/`)) {
    await page.follow("#set=none&up=y");
    await page.run(({ camera }) => void (camera.pose = new camera.constructor().pose));
    await page.follow(`#set=${name}`);
  } else {
    await page.visit(`${url}/#set=${name}`);
  }
  await page.shows("status", /^Live/);
}

// The answer has these hits, or these members, and is what the command beside it prints in a shell.
export function answers(expected, env = {}) {
  return eventually(async () => {
    const shown = JSON.parse(await page.text("answer"));
    const members = Array.isArray(expected) ? { hits: expected } : expected;
    assert.deepEqual(shown, { ...shown, ...members });
    const options = { env: { PATH: process.env.PATH, ...env }, stdio: "pipe" };
    const printed = execFileSync("sh", ["-c", await page.text("curl")], options);
    assert.deepEqual(JSON.parse(printed), shown);
  });
}

export async function ask(tab, vectors, options = {}) {
  await page.click(`tab-${tab}`);
  for (const [name, text] of Object.entries(vectors)) await page.type(`query-${name}`, text);
  for (const [name, text] of Object.entries(options)) await page.type(name, text);
}

export async function findBox(id) {
  await page.type("find", id);
  await page.pressEnter();
}
