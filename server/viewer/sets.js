/** Lists the daemon's sets, and asks for a token when that is refused. */
import { codeOf, fetchText, hasToken, keepToken } from "./api.js";
import { find, setText } from "./dom.js";

/** Resolves once the user has given one. */
async function askForToken() {
  const dialog = find("token-dialog", HTMLDialogElement);
  const input = find("token", HTMLInputElement);
  setText("token-error", hasToken() ? "The daemon refused that token." : "");
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  if (input.value !== "" && input.validity.valid) keepToken(input.value.trim());
  input.value = "";
}

/** @returns {Promise<string[]>} */
export async function listSets() {
  for (;;) {
    try {
      /** @type {{sets: {name: string}[]}} */
      const { sets } = JSON.parse(await fetchText("v1/sets"));
      return sets.map(({ name }) => name);
    } catch (error) {
      if (codeOf(error) !== "unauthorized") throw error;
      await askForToken();
    }
  }
}

/**
 * Leaves an unchanged menu alone, since it may be open.
 * @param {HTMLSelectElement} menu
 * @param {string[]} names
 * @param {string} chosen
 */
export function fillMenu(menu, names, chosen) {
  const wanted = chosen === "" || names.includes(chosen) ? names : [chosen, ...names];
  if ([...menu.options].map(({ value }) => value).join("/") !== wanted.join("/")) {
    menu.replaceChildren(...wanted.map((name) => new Option(name, name)));
  }
  if (menu.value !== chosen) menu.value = chosen;
  menu.disabled = wanted.length === 0;
}
