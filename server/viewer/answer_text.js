/** Shows a reply as the daemon wrote it, on more lines, with each id a link to its box. */
import { make, writeText } from "./dom.js";
import { fragmentOfSet } from "./link.js";

/** Neither can match inside a string, where a quote has a backslash. */
const LINE_STARTS = /(?<=[,[])(\{"id"|"(hits|contacts|box|max|point|normal|truncated)"):/g;
const IDS = /(?<=\{"id":)("(?:[^"\\]|\\.)*")/;
const MOST_LINKS = 1000;

export class AnswerText {
  /**
   * @param {HTMLElement} element
   * @param {(id: string) => void} onClick
   */
  constructor(element, onClick) {
    this.element = element;
    element.addEventListener("click", (event) => {
      const { target, ctrlKey, metaKey, shiftKey } = event;
      if (!(target instanceof HTMLAnchorElement) || ctrlKey || metaKey || shiftKey) return;
      event.preventDefault();
      onClick(JSON.parse(target.text));
    });
  }

  /**
   * Nodes are used again, so that a link can be clicked while the set changes.
   * @type {(set: string, reply: string) => void}
   */
  show(set, reply) {
    const parts = reply ? reply.trim().replace(LINE_STARTS, "\n $&").split(IDS) : [];
    if (parts.length > 2 * MOST_LINKS) parts.push(parts.splice(2 * MOST_LINKS).join(""));
    const nodes = [...this.element.childNodes];
    for (const node of nodes.slice(parts.length)) node.remove();
    for (const [index, part] of parts.entries()) {
      const node = nodes[index] ?? this.element.appendChild(index % 2 ? make("a", {}) : new Text());
      writeText(node, part);
      if (node instanceof HTMLAnchorElement) node.href = fragmentOfSet(set, JSON.parse(part));
    }
  }
}
