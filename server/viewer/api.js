/** Calls the daemon that served the page. Paths are relative, so a proxy may add a prefix. */

const TOKEN_KEY = "aabbd-token";
/** A connection can die without a sign, so a request that takes this long is given up. */
const TIMEOUT_MS = 15_000;

export const WAITING = "Waiting for the daemon…";

/** An error reply. */
export class Problem extends Error {
  /** @param {{status: number, code: string, detail: string, pointer?: string}} body */
  constructor({ status, code, detail, pointer }) {
    super(pointer ? `${pointer}: ${detail}` : detail);
    this.status = status;
    this.code = code;
  }
}

/** @type {(error: unknown) => string} */
export const codeOf = (error) => (error instanceof Problem ? error.code : "");

/**
 * Whether the same request to the same revision would fail again.
 * @type {(error: unknown) => boolean}
 */
export const isLasting = (error) => codeOf(error) !== "" && Object(error).status < 500;

/** @type {(error: unknown) => string} */
export const explain = (error) =>
  error instanceof Problem ? error.message : "The daemon does not answer.";

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** @type {(token: string) => void} */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** @type {(set: string, rest: string) => string} */
export const pathOf = (set, rest) => `v1/sets/${encodeURIComponent(set)}/${rest}`;

/** @param {Response} reply */
async function problemOf(reply) {
  const { status, headers } = reply;
  if (headers.get("Content-Type")?.includes("problem+json")) return new Problem(await reply.json());
  const detail = `A proxy answers ${status} in place of the daemon.`;
  return new Problem({ status, code: "", detail });
}

/**
 * A POST if there is a body, else a GET. Throws a Problem if the daemon or a proxy refuses.
 * @param {string} path
 * @param {{body?: object, headers?: Record<string, string>, signal: AbortSignal}} options
 */
export async function call(path, { body, headers, signal }) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const reply = await fetch(path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: token === null ? headers : { ...headers, Authorization: `Bearer ${token}` },
    cache: "no-store",
    signal,
  });
  if (!reply.ok) throw await problemOf(reply);
  return reply;
}

/** @type {(path: string, body?: object, timeoutMs?: number) => Promise<string>} */
export async function fetchText(path, body, timeoutMs = TIMEOUT_MS) {
  return (await call(path, { body, signal: AbortSignal.timeout(timeoutMs) })).text();
}
