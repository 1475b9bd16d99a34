// A client for packed bodies, to copy. Typed arrays travel as their bytes, in both directions, so
// it needs a little-endian machine. It uses node:http, which costs far less a request than fetch.
import http from "node:http";
import https from "node:https";

const PACKED = "application/vnd.aabbd.packed";
const TIMEOUT_MS = 30_000;
/** @type {Record<string, any>} */
const ARRAYS = {
  f32: Float32Array, f64: Float64Array, i32: Int32Array, u32: Uint32Array, i64: BigInt64Array,
};

/** @type {(length: number) => number} */
const padded = (length) => 8 * Math.ceil(length / 8);

/** Any column of an `each` may be a typed array, with its rows end to end.
 * @type {(body: object) => Buffer} */
export function pack(body) {
  /** @type {[Uint8Array, number][]} */
  const data = [];
  let size = 0;
  const text = JSON.stringify(body, (name, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    const type = Object.keys(ARRAYS).find((key) => value instanceof ARRAYS[key]);
    if (!type) throw new TypeError(`${name} is not an array of ${Object.keys(ARRAYS).join(", ")}`);
    const column = { type, offset: size, count: value.byteLength / ARRAYS[type].BYTES_PER_ELEMENT };
    data.push([new Uint8Array(value.buffer, value.byteOffset, value.byteLength), size]);
    size += padded(value.byteLength);
    return column;
  });
  const start = 8 + padded(Buffer.byteLength(text));
  const bytes = Buffer.allocUnsafe(start + size).fill(" ");
  bytes.writeBigUInt64LE(BigInt(start - 8));
  bytes.write(text, 8);
  for (const [array, offset] of data) bytes.set(array, start + offset);
  return bytes;
}

/** The reply's typed arrays are views of `bytes`, which must start at a multiple of 8.
 * @type {(bytes: Buffer) => any} */
export function unpack(bytes) {
  const start = 8 + Number(bytes.readBigUInt64LE());
  const reply = JSON.parse(bytes.toString("utf8", 8, start));
  for (const result of reply.results ?? [reply]) {
    for (const members of [result, result.columns ?? {}]) {
      for (const [name, column] of Object.entries(members)) {
        if (column?.offset === undefined) continue;
        const offset = bytes.byteOffset + start + column.offset;
        members[name] = new ARRAYS[column.type](bytes.buffer, offset, column.count);
      }
    }
  }
  return reply;
}

/** Keeps a connection open, to a URL such as http://127.0.0.1:7411 or unix:aabbd.sock. */
export class Client {
  /** @param {string} url @param {string} [token] */
  constructor(url, token) {
    const socketPath = url.match(/^unix:(.*)/)?.[1];
    const { protocol, hostname, port } = new URL(socketPath ? "http://localhost" : url);
    this.transport = protocol === "https:" ? https : http;
    const agent = new this.transport.Agent({ keepAlive: true, timeout: TIMEOUT_MS });
    this.options = { agent, socketPath, protocol, host: hostname.replace(/[[\]]/g, ""), port };
    this.headers = token ? { Authorization: `Bearer ${token}` } : {};
  }

  /** Runs an op, or a "batch" of them.
   * @param {string} set @param {string} op @param {object} body */
  async call(set, op, body) {
    const headers = { "Content-Type": PACKED, Accept: PACKED };
    return unpack(await this.request("POST", `/v1/sets/${set}/${op}`, pack(body), headers));
  }

  /** For any route. An error has the daemon's problem document as its message.
   * @param {string} method @param {string} path @param {Buffer | string} body
   * @returns {Promise<Buffer>} */
  request(method, path, body, headers = {}) {
    const options = { ...this.options, method, path, headers: { ...this.headers, ...headers } };
    return new Promise((resolve, reject) => {
      const request = this.transport.request(options, (reply) => {
        /** @type {Buffer[]} */
        const chunks = [];
        reply.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
        reply.on("end", () => {
          const content = Buffer.concat(chunks);
          if (reply.statusCode === 200) resolve(content);
          else reject(new Error(content.toString().trim()));
        });
      });
      request.on("timeout", () => request.destroy(new Error("the daemon is silent")));
      request.on("error", reject).end(body);
    });
  }
}
