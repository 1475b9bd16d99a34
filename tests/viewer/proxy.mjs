// A proxy in front of the daemon, in which the replies of one route can be made to hang.
import { once } from "node:events";
import { createServer, request } from "node:http";

// Each request waits for `prepare`, which is given its path.
export async function startProxy(t, daemonUrl, prepare = () => {}) {
  let hungRoute;
  const hung = new Set();
  const server = createServer(async (asked, reply) => {
    const { method, url, headers } = asked;
    await prepare(url);
    const hangs = () => {
      if (hungRoute && url.endsWith(hungRoute)) hung.add(reply);
      return hung.has(reply);
    };
    const passed = request(daemonUrl + url, { method, headers, agent: false }, (answer) => {
      reply.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("data", (bytes) => hangs() || reply.write(bytes));
      answer.on("end", () => hangs() || reply.end());
    });
    asked.pipe(passed).on("error", () => reply.destroy());
    reply.on("close", () => passed.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    hang: (route) => (hungRoute = route),
    // New requests pass again, and those that hang go on hanging.
    mend: () => (hungRoute = undefined),
    // New requests pass again, and those that hang are broken off.
    cut() {
      hungRoute = undefined;
      for (const reply of hung) reply.destroy();
    },
  };
}
