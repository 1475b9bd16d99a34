/** Writes a request as a command for a POSIX shell. */
import { hasToken } from "./api.js";

/** @type {(word: string) => string} */
const shellQuoted = (word) =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * It names the token's variable, so that it is safe to pass on.
 * @type {(path: string, body: object) => string}
 */
export function curlCommand(path, body) {
  const url = shellQuoted(new URL(path, location.href).href.replace(/^http:\/\//, ""));
  const token = hasToken() ? ['-H "Authorization: Bearer $AABBD_TOKEN"'] : [];
  return [`curl ${url}`, ...token, `-d ${shellQuoted(JSON.stringify(body))}`].join(" \\\n  ");
}
