// Starts the real binary, named by AABBD, for a test that is written in JavaScript.
import { start } from "./processes.mjs";

/**
 * It listens on a free port of loopback, or at `listen`, and `t.after` stops it. `call` sends the
 * write token of `env`, and gives the response. `stop` gives the exit status.
 */
export async function startDaemon(t, flags, env = {}, { cwd, listen = "127.0.0.1:0" } = {}) {
  const command = [process.env.AABBD, "--listen", listen, ...flags];
  const ready = /listening on (\S+)\n/;
  const { match, stop, signal } = await start(t, command, { ready, env, cwd });
  const url = match[1];
  const call = (method, path, body, headers) =>
    fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${env.AABBD_TOKEN}`, ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  return { url, call, stop, signal, json: async (...request) => (await call(...request)).json() };
}
