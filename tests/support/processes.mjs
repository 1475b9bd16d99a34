// Child processes that end with the test that started them.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";

// Nothing else is passed on, so that no AABBD_ variable points a child at real data.
const environment = (extra) => ({ PATH: process.env.PATH, ...extra });

export function run([program, ...args], env) {
  return promisify(execFile)(program, args, { env: environment(env), timeout: 60_000 });
}

/** For a program that cannot pick a port and say which. */
export async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Starts a program, and waits for it to print a match of `ready`. */
export async function start(t, [program, ...args], { ready, env, cwd }) {
  const child = spawn(program, args, { env: environment(env), cwd, timeout: 600_000 });
  const closed = once(child, "close");
  const stop = async (signal) => {
    child.kill(signal);
    return (await closed)[0];
  };
  t.after(() => stop());
  let output = "";
  const match = await new Promise((resolve, reject) => {
    const look = (text) => ready.test((output += text)) && resolve(output.match(ready));
    child.stdout.on("data", look);
    child.stderr.on("data", look);
    closed.then(() => reject(new Error(`${program} ended:\n${output}`)), reject);
  });
  return { match, stop, signal: (name) => child.kill(name) };
}
