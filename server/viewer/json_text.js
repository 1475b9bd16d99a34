/** Lays out JSON from its text. JSON.parse would reorder members, and drop those that repeat. */

const TOKEN = /"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/**
 * The value of the first member of that name, at any depth, with each part on a line.
 * @type {(json: string, name: string) => string | undefined}
 */
export function indentedMember(json, name) {
  const tokens = [...(json.match(TOKEN) ?? [])];
  const at = tokens.findIndex((token, i) => token === `"${name}"` && tokens[i + 1] === ":");
  if (at < 0) return undefined;
  let text = "";
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  for (const token of tokens.slice(at + 2)) {
    const change = Number("{[".includes(token)) - Number("}]".includes(token));
    depth += change;
    if (change < 0) text += newLine();
    text += token === ":" ? ": " : token;
    if (change > 0 || token === ",") text += newLine();
    if (depth === 0) break;
  }
  return text;
}
