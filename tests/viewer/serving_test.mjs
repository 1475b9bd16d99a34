// How the page is served: its files, its policy, tokens and nginx.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PLAIN, startNginx } from "../support/nginx.mjs";
import { eventually } from "./page.mjs";
import { answers, ask, daemon, DEMO, openSet, owner, page, restartDaemon } from "./session.mjs";
import { stopDaemon, write } from "./session.mjs";

test("has each of its files in the daemon, byte for byte", async () => {
  for (const file of readdirSync("server/viewer")) {
    const reply = await fetch(`${daemon.url}/${file === "index.html" ? "" : `viewer/${file}`}`);
    assert.equal(await reply.text(), readFileSync(`server/viewer/${file}`, "utf8"), file);
  }
});

test("may not add a script or a style", async () => {
  await openSet("demo");
  const addScript = () => (document.createElement("script").text = "0");
  await assert.rejects(page.run(addScript), /TrustedScript/);
  await page.run(() => document.body.setAttribute("style", "color: red"));
  await eventually(() => assert.match(page.errors.join(), /Content Security Policy/));
  page.errors.length = 0;
});

test("asks for a token, and keeps it out of URLs and commands", async () => {
  const token = "only-for-reading-0123456789";
  const env = { AABBD_TOKEN: "for-writing-too-0123456789", AABBD_READ_TOKEN: token };
  await restartDaemon(DEMO, env);
  await page.visit(daemon.url);
  await page.shows("token-dialog", /needs a token/);
  await page.type("token", "wrong");
  await page.pressEnter();
  await page.shows("token-error", /refused/);
  await page.type("token", ` ${token} `);
  await page.pressEnter();
  await page.shows("status", /^Live · 281 boxes/);
  await ask("point", { point: "0, 2, 0" });
  await answers([{ id: "zone/hill" }], { AABBD_TOKEN: token });
  const markup = await page.run(() => location.href + document.documentElement.outerHTML);
  assert.ok(![markup, ...page.urls].some((text) => text.includes(token)));
  await page.run(() => sessionStorage.clear());
  await page.send("Page.navigate", { url: "about:blank" });
});

test("shows a token with a prefix its own sets, and says why not another", async () => {
  const directory = mkdtempSync(join(tmpdir(), "aabbd-tokens-"));
  owner.after(() => rmSync(directory, { recursive: true }));
  const [file, token] = [join(directory, "tokens.jsonl"), "only-for-red-0123456789"];
  writeFileSync(file, JSON.stringify({ name: "red", token, prefix: "red." }));
  await restartDaemon([...DEMO, "--load", `red.${DEMO[1]}`, "--tokens-file", file]);
  await page.visit(`${daemon.url}/#set=demo`);
  await page.shows("token-dialog", /needs a token/);
  await page.type("token", token);
  await page.pressEnter();
  await page.shows("notice-text", /only the sets whose names start with "red\."/);
  await page.shows("notice-title", "The daemon refuses to show “demo”");
  await page.follow("#set=red.demo");
  await page.shows("status", /^Live · 281 boxes/);
  await page.run(() => sessionStorage.clear());
  await page.send("Page.navigate", { url: "about:blank" });
});

async function assertWorks() {
  await page.shows("status", /^Live · 281 boxes/);
  await write("PUT", "demo/boxes/new%2F1", { min: [0, 20, 0], max: [1, 21, 1] });
  await page.shows("status", /^Live · 282 boxes/);
  await ask("point", { point: "0, 20, 0" });
  await answers([{ id: "new/1" }]);
  await page.click("answer", '"new/1"');
  await page.shows("box-id", "new/1");
  assert.match(await page.text("curl"), /\/geo\/v1\/sets\/demo\//);
}

test("works behind the recipe for nginx, even with no slash after the prefix", async () => {
  const url = await startNginx(owner, daemon.url);
  await page.visit(`${url}#set=demo`);
  await assertWorks();
  await eventually(async () => {
    assert.ok((await page.run(() => location.href)).startsWith(`${url}/#set=demo&box=new/1&`));
  });
  await stopDaemon();
  await page.shows("cause", "A proxy answers 502 in place of the daemon.");
});

test("says what to set behind a plain proxy_pass, and works once either is set", async () => {
  const url = await startNginx(owner, daemon.url, PLAIN);
  await page.visit(`${url}/`);
  await page.shows("notice-command", /--allow-origin/);
  assert.match(await page.text("status"), /^Refused/);
  const advice = await page.text("notice-command");
  const [directive, flag] = advice.split("\n").filter((line) => /^[^#]/.test(line));

  const mended = PLAIN.replace("proxy_pass", (word) => `${directive} ${word}`);
  await openSet("demo", undefined, await startNginx(owner, daemon.url, mended));

  await restartDaemon([...DEMO, ...flag.split(" ")]);
  await page.visit(`${url}/`);
  await assertWorks();
});

test("says what it needs when its scripts do not run", async () => {
  await page.send("Network.setBlockedURLs", { urls: ["*/main.js"] });
  owner.after(() => page.send("Network.setBlockedURLs", { urls: [] }));
  await page.visit(daemon.url);
  await page.evaluate("document.getAnimations().forEach((delay) => delay.finish())");
  assert.match(await page.evaluate("document.body.innerText"), /scripts have not run/);
});
