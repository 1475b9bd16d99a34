// deploy/compose.yaml without an engine: the compose client resolves it, and its services run as
// local processes. Only container paths and addresses are replaced.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startDaemon } from "../support/daemon.mjs";
import { freeAddress, run, start } from "../support/processes.mjs";

const TOKENS = { AABBD_TOKEN: "writer", AABBD_READ_TOKEN: "reader" };
const CONFIG = [...process.env.COMPOSE.split(" "), "-f", "deploy/compose.yaml", "config"];
const HOME = { HOME: process.env.HOME }; // where docker finds its plugins

const resolved = await run([...CONFIG, "--format", "json"], { ...HOME, ...TOKENS });
const { services, secrets } = JSON.parse(resolved.stdout);
const folder = mkdtempSync(`${tmpdir()}/aabbd-compose-`);
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Lays out a service's mounts. Gives what rewrites their paths, and addresses, in a text. */
function localize(service, addresses) {
  const places = { ...addresses };
  for (const { type, source, target } of service.volumes) {
    places[target] = type === "bind" ? source : `${folder}/${source}`;
    if (type === "volume") mkdirSync(places[target]);
  }
  for (const { source } of service.secrets ?? []) {
    places[`/run/secrets/${source}`] = `${folder}/${source}`;
    writeFileSync(`${folder}/${source}`, TOKENS[secrets[source].environment]);
  }
  const pattern = new RegExp(Object.keys(places).join("|"), "g");
  return (text) => text.replace(pattern, (place) => places[place]);
}

async function startPrometheus(t, addresses) {
  const address = await freeAddress();
  const local = localize(services.prometheus, { ...addresses, "0.0.0.0:9090": address });
  const [given, file] = [local("/etc/prometheus/prometheus.yml"), `${folder}/prometheus.yml`];
  writeFileSync(file, local(readFileSync(given, "utf8")));
  await run(["promtool", "check", "config", file]);
  const flags = services.prometheus.command.map((flag) => local(flag).replace(given, file));
  await start(t, ["prometheus", ...flags], { ready: /Server is ready/ });
  return async (query) => {
    const reply = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
    return (await reply.json()).data.result;
  };
}

test("it needs both tokens, and publishes only on loopback", async () => {
  for (const name of Object.keys(TOKENS)) {
    await assert.rejects(run(CONFIG, { ...HOME, ...TOKENS, [name]: "" }), { stderr: RegExp(name) });
  }
  const ports = Object.values(services).flatMap((service) => service.ports ?? []);
  assert.deepEqual(ports.map((port) => port.host_ip), ["127.0.0.1", "127.0.0.1"]);
});

test("Prometheus sees the crowd's ticks, and the volume keeps a set", async (t) => {
  const { aabbd, crowd } = services;
  const volume = localize(aabbd, {})("/data");
  const startAabbd = () => startDaemon(t, aabbd.command ?? [], aabbd.environment, { cwd: volume });
  const daemon = await startAabbd();
  const addresses = { "aabbd:7411": new URL(daemon.url).host };
  await run([process.env.AABBD, "--healthcheck"], { AABBD_LISTEN: addresses["aabbd:7411"] });

  const command = crowd.command.map(localize(crowd, addresses));
  const walkers = await start(t, command, { env: crowd.environment, ready: /walkers in the set/ });
  const ask = await startPrometheus(t, addresses);
  for (let tries = 0; (await ask('aabbd_requests_total{op="batch"} > 0')).length === 0; tries++) {
    assert.ok(tries < 240, "no scrape has shown a batch");
    await sleep(250);
  }
  assert.equal((await ask('up{job="aabbd"}'))[0].value[1], "1");
  assert.equal(await walkers.stop(crowd.stop_signal), 0);

  await daemon.json("PUT", "/v1/sets/kept/boxes", { id: "a", points: [[0, 0, 0]] });
  assert.equal(await daemon.stop(), 0);
  assert.equal((await (await startAabbd()).json("GET", "/v1/sets/kept")).count, 1);
});
