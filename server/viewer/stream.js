/** Reads the bodies that the daemon streams: exports and watches. */

/**
 * Yields the whole lines of a body, as many at a time as have arrived. That is none in the middle
 * of a long line.
 * @param {Response} reply
 */
export async function* linesOf(reply) {
  if (!reply.body) return;
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    // Only the new text is searched, since one line may be tens of megabytes.
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield lines;
  }
}

/**
 * The daemon sends each event's data on one line, after its name. Its comment on the revision that
 * it has reached is given as an event named "revision".
 * @param {Response} reply
 * @param {() => void} onProgress called for each part of an event that arrives
 */
export async function* eventsOf(reply, onProgress) {
  let name = "";
  for await (const lines of linesOf(reply)) {
    if (lines.length === 0) onProgress();
    for (const line of lines) {
      if (line.startsWith("event: ")) name = line.slice("event: ".length);
      if (line.startsWith(": revision ")) {
        onProgress();
        yield { name: "revision", data: { revision: Number(line.slice(": revision ".length)) } };
      } else if (line.startsWith("data: ")) {
        onProgress();
        yield { name, data: JSON.parse(line.slice("data: ".length)) };
      }
    }
  }
}
