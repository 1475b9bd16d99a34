// Starts a real nginx on loopback, in front of a daemon.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";

import { freeAddress, start } from "./processes.mjs";

export const SHIPPED = readFileSync(new URL("../../deploy/nginx.conf", import.meta.url), "utf8");

/** What people write without the manual. */
export const PLAIN = `server {
  listen 127.0.0.1:8080;
  location /geo/ { proxy_pass http://127.0.0.1:7411/; }
}`;

const TEMP_PATHS = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"];

const mainFile = (site) => `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
  access_log off;
  ${TEMP_PATHS.map((kind) => `${kind}_temp_path temp;`).join(" ")}
  ${site}
}`;

/**
 * Only the two addresses of `site` are replaced. Gives the URL that stands for the daemon's, with
 * no last slash. `t.after` stops nginx.
 */
export async function startNginx(t, daemonUrl, site = SHIPPED) {
  const address = await freeAddress();
  const addresses = { "127.0.0.1:8080": address, "127.0.0.1:7411": new URL(daemonUrl).host };
  const local = site.replace(/127\.0\.0\.1:\d+/g, (written) => addresses[written]);
  const folder = mkdtempSync(`${tmpdir()}/aabbd-nginx-`);
  writeFileSync(`${folder}/nginx.conf`, mainFile(local));
  // It logs its version once it listens.
  const command = ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  const started = start(t, command, { ready: /nginx\/\d/ });
  t.after(() => rmSync(folder, { recursive: true }));
  await started;
  return `http://${address}/geo`;
}
