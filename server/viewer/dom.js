/** Finds and makes elements. Strings only ever become text nodes. */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that what the user has selected outlives a live update.
 * @type {(node: Node, text: string) => void}
 */
export function writeText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(id: string, text: string) => void} */
export const setText = (id, text) => writeText(find(id, HTMLElement), text);

/** @type {(id: string, shown: boolean) => void} */
export function setShown(id, shown) {
  find(id, HTMLElement).hidden = !shown;
}

/** @type {(count: number) => string} */
export const grouped = (count) => count.toLocaleString("en");
