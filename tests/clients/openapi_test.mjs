// The OpenAPI document against a validator, a real daemon and a generated client.
import assert from "node:assert/strict";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { startDaemon } from "../support/daemon.mjs";
import { run } from "../support/processes.mjs";
import {
  assertValid, document, faultsOf, requireTool, resolve, text, validEvents, validReply,
} from "./schemas.mjs";

const TOKENS = { AABBD_TOKEN: "writer", AABBD_READ_TOKEN: "reader" };
const FIRST_REVISION = 1798200000000000;
const YARD = "/v1/sets/yard";
// In lists of sets: what is measured, and the past of the set that is not made afresh.
const MEASURED = ["memory_bytes", "busy_ms"];
const UNPREDICTABLE = {
  yard: MEASURED,
  props: [...MEASURED, "revision", "oldest_revision", "requests"],
};
const bulk = document.components.requestBodies.Bulk.content;
const named = (name) => ({ $ref: `#/components/schemas/${name}` });
const opAt = (name) => document.paths[`/v1/sets/{set}/${name}`].post;

const operations = Object.entries(document.paths).flatMap(([path, { parameters = [], ...rest }]) =>
  Object.entries(rest).map(([method, operation]) => ({
    ...operation,
    path,
    method: method.toUpperCase(),
    parameters: [...parameters, ...(operation.parameters ?? [])].map(resolve),
  })),
);

function examplesOf(media) {
  return media.examples ?? ("example" in media ? { only: { value: media.example } } : {});
}

/** Makes the sets that the examples assume. Gives what turns their revisions into real ones. */
async function setScene(daemon) {
  await daemon.json("PUT", "/v1/sets/props/boxes", bulk["application/x-ndjson"].example);
  await daemon.json("DELETE", YARD);
  const { revision } = await daemon.json("PUT", YARD, { history: 8 });
  await daemon.json("PUT", `${YARD}/boxes`, bulk["application/json"].example);
  const shift = (digits) => Number(digits) - FIRST_REVISION + revision;
  return (value) => JSON.parse(JSON.stringify(value).replace(/\b17982\d{11}\b/g, shift));
}

/** With the example of every parameter that has one. */
function send(daemon, operation, body, real, extraHeaders) {
  let path = operation.path;
  const query = new URLSearchParams();
  const headers = { ...extraHeaders };
  for (const { name, in: place, schema, example } of operation.parameters) {
    if (example === undefined) continue;
    assertValid(schema, example);
    if (place === "path") path = path.replace(`{${name}}`, example);
    else if (place === "query") query.set(name, real(example));
    else headers[name] = `${example}-${real(FIRST_REVISION)}`; // a key serves once
  }
  return daemon.call(operation.method, `${path}?${query}`, body && real(body), headers);
}

async function tryExample(daemon, operation, name, body) {
  const real = await setScene(daemon);
  const response = await send(daemon, operation, body, real);
  const reply = await validReply(operation, response);
  assert.equal(response.status, 200, JSON.stringify(reply.body));
  const shown = examplesOf(reply.media)[name];
  if (!shown) {
    assert.ok(["/", "/metrics", "/openapi.json"].includes(operation.path), "no reply is shown");
    return;
  }
  const expected = real(shown.value);
  expected.sets?.forEach((set, index) => {
    for (const key of UNPREDICTABLE[set.name]) {
      if (key in set) set[key] = reply.body.sets[index][key];
    }
  });
  assert.deepEqual(reply.body, expected);
}

test("the document is valid OpenAPI 3.1, and is the one served", async (t) => {
  const path = requireTool.resolve("@seriousme/openapi-schema-validator");
  const validator = new (await import(pathToFileURL(path))).Validator();
  assert.deepEqual(await validator.validate(JSON.parse(text)), { valid: true });
  assert.equal(validator.version, "3.1");
  const ids = new Set(operations.map(({ operationId }) => operationId));
  assert.equal(ids.size, operations.length);
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  assert.equal(await (await fetch(`${daemon.url}/openapi.json`)).text(), text);
});

test("the schemas refuse what they should", () => {
  const refused = [
    ["Step", { op: "put", items: [], expect: "none" }],
    ["Step", { op: "merge", ids: ["a"] }],
    ["Step", { op: "nearest", point: [0, 0, 0], each: { limit: [1] } }],
    ["Step", { op: "move", moves: [{ by: [1, 0, 0] }] }],
    ["Step", { op: "batch", ops: [] }],
    ["WatchRequest", { op: "pairs", limit: 1 }],
    ["ItemInput", { id: "a", max: [0, 0, 0], size: [1, 1, 1] }],
    ["ListReply", { revision: 1, hits: [{ id: "a", colour: 1 }] }],
    ["BatchReply", { revision: 1, results: [{ box: { min: [0, 0], max: [1, 1] } }] }],
  ];
  for (const [name, value] of refused) assert.notEqual(faultsOf(named(name), value), "", name);
});

test("every example gets the reply that is shown", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  for (const operation of operations) {
    await t.test(operation.operationId, async () => {
      const media = resolve(operation.requestBody)?.content["application/json"];
      const examples = Object.entries(media ? examplesOf(media) : { only: {} });
      assert.notEqual(examples.length, 0);
      for (const [name, { value }] of examples) {
        if (media) assertValid(media.schema, value);
        await tryExample(daemon, operation, name, value);
      }
    });
  }
});

test("every op's examples also work as steps of a batch", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  for (const op of Object.keys(document.components.schemas.Step.discriminator.mapping)) {
    const examples = examplesOf(opAt(op).requestBody.content["application/json"]);
    for (const { value } of Object.values(examples)) {
      const batch = (await setScene(daemon))({ ops: [{ op, ...value }] });
      assertValid(named("BatchRequest"), batch);
      const response = await daemon.call("POST", `${YARD}/batch`, batch);
      await validReply(opAt("batch"), response);
      assert.equal(response.status, 200, op);
    }
  }
});

test("the calculator's replies for the empty box are described", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  for (const operation of operations.filter(({ tags }) => tags.includes("calculator"))) {
    const { schema, example } = operation.requestBody.content["application/json"];
    const body = { ...example, box: null };
    assertValid(schema, body);
    const response = await daemon.call("POST", operation.path, body);
    await validReply(operation, response);
    assert.equal(response.status, 200, operation.path);
  }
});

test("the forms that engines write are described", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  const { at } = (await setScene(daemon))({ at: FIRST_REVISION + 1 });
  const [min, max, center, size, extents] = [0, 2, 1, 2, 1].map((n) => ({ x: n, y: n, z: n }));
  for (const box of [
    { min, size },
    { position: "(0, 0, 0)", size: "(2.0, 2.0, 2.0)" },
    "[P: (0, 0, 0), S: (2, 2, 2)]",
    { center: { ...center, magnitude: 1.7, sqrMagnitude: 3 }, extents },
    { m_Center: center, m_Extent: extents },
    { min, max, center, size, extents },
    { min, max, isValid: 1 },
    { isBox3: true, min, max },
  ]) {
    const body = { box, at: String(at) };
    assertValid(opAt("intersecting").requestBody.content["application/json"].schema, body);
    const { hits } = await daemon.json("POST", `${YARD}/intersecting`, body);
    assert.deepEqual(hits, [{ id: "floor" }, { id: "player" }]);
  }
  assertValid(named("Matrix"), { elements: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] });
});

test("each line of an export is an item", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  await setScene(daemon);
  await daemon.json("POST", `${YARD}/boxes`, { id: 1, points: [[0, 0, 0]], ttl_ms: 600_000 });
  const lines = (await (await daemon.call("GET", `${YARD}/boxes`)).text()).trim().split("\n");
  assert.equal(lines.length, bulk["application/json"].example.length + 1);
  for (const line of lines) assertValid(named("Item"), JSON.parse(line));
});

test("every kind of event is described", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  const { examples } = opAt("watch").requestBody.content["application/json"];
  for (const { value } of Object.values(examples)) {
    await setScene(daemon);
    const events = validEvents(opAt("watch"), await daemon.call("POST", `${YARD}/watch`, value));
    assert.match((await events.next()).value, /^event: snapshot/);
    await daemon.json("POST", `${YARD}/move`, { moves: [{ id: "player", by: [0, 50, 0] }] });
    assert.match((await events.next()).value, /^event: change/);
    await daemon.json("DELETE", YARD);
    assert.match((await events.next()).value, /^event: end/);
    await events.return();
  }
});

test("just the operations that say so need no token", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  for (const operation of operations) {
    const response = await send(daemon, operation, undefined, String, { Authorization: "" });
    await validReply(operation, response);
    assert.equal(response.status, operation.security?.length === 0 ? 200 : 401, operation.path);
  }
});

test("errors are described", async (t) => {
  const daemon = await startDaemon(t, ["--memory", "--max-watches", "1"], TOKENS);
  await setScene(daemon);
  const key = { "Idempotency-Key": "once" };
  await daemon.json("POST", `${YARD}/put`, { items: [] }, key);
  const onlyWatch = await daemon.call("POST", `${YARD}/watch`, { op: "pairs" });
  const shown = document.components.responses.Problem.content["application/problem+json"].example;
  assert.deepEqual(await daemon.json("POST", `${YARD}/nearest`, { point: [0, "1", 0] }), shown);
  for (const [code, method, path, ...rest] of [
    ["bad_request", "POST", "/hull", "{}", { "Content-Encoding": "gzip" }],
    ["bad_json", "POST", "/hull", "{"],
    ["bad_value", "POST", "/hull", { mask: "all" }],
    ["missing_member", "POST", "/nearest", {}],
    ["unknown_member", "POST", "/hull", { colour: 1 }],
    ["inverted_box", "POST", "/boxes", { id: "a", min: [1, 1, 1], max: [0, 0, 0] }],
    ["forbidden", "DELETE", "", undefined, { Authorization: "Bearer reader" }],
    ["no_such_route", "GET", "/nothing"],
    ["no_such_set", "GET", "2"],
    ["no_such_box", "GET", "/boxes/gone"],
    ["method_not_allowed", "GET", "/hull"],
    ["id_conflict", "POST", "/merge", { ids: ["crate"], into: "floor" }],
    ["option_conflict", "PUT", "", { durable: false }],
    ["revision_conflict", "DELETE", "?if_revision=1"],
    ["expectation_failed", "POST", "/batch", { ops: [{ op: "pairs", expect: "none" }] }],
    ["revision_gone", "POST", "/hull", { at: 1 }],
    ["too_large", "PUT", "", { history: 65537 }],
    ["too_large", "GET", "", undefined, { Padding: "x".repeat(17_000) }],
    ["key_reused", "POST", "/delete", { ids: [] }, key],
    ["unavailable", "POST", "/watch", { op: "pairs" }],
  ]) {
    const response = await daemon.call(method, YARD + path, ...rest);
    const { body } = await validReply(opAt("batch"), response);
    assert.deepEqual([body.code, body.status], [code, response.status]);
  }
  await onlyWatch.body.cancel();
});

test("a generated client makes real calls", async (t) => {
  const daemon = await startDaemon(t, ["--memory"], TOKENS);
  await run([process.execPath, `${process.env.BUILD}/client/client.mjs`, daemon.url], TOKENS);
  assert.deepEqual((await daemon.json("GET", `${YARD}/boxes/player%2F1`)).max, [4, 2, 0.5]);
});
