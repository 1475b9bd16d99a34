/** Runs the chosen query whenever it or the set changes, and shows its command and answer. */
import { AnswerText } from "./answer_text.js";
import { pathOf, WAITING } from "./api.js";
import { curlCommand } from "./curl.js";
import { find, make, setShown, setText } from "./dom.js";
import { HIT_COLOUR, PROBE_COLOUR } from "./look.js";
import { counted, QUERIES } from "./queries.js";
import { QueryForm } from "./query_form.js";
import { handlesOf } from "./query_handles.js";
import { StandingRead } from "./standing_read.js";

/** @import {Overlay} from "./overlay.js" */
/** @import {Inputs, Query, Reply} from "./queries.js" */
/** @import {Outcome} from "./standing_read.js" */
/** @import {View} from "./view.js" */
/** @typedef {{path: string, body: object, query: Query, inputs: Inputs}} Request */

/** More would hide the picture, in which the hits are red in any case. */
const MOST_OUTLINES = 24;

/** @type {(text: string) => Reply} */
function parseReply(text) {
  const reply = JSON.parse(text);
  return { ...reply, hits: reply.hits ?? reply.contacts ?? [] };
}

/** @type {(reply: Reply) => string} */
const hitCount = ({ hits, truncated }) => counted(hits.length, "hit") + (truncated ? ", cut" : "");

async function copyCommand() {
  const command = find("curl", HTMLElement);
  getSelection()?.selectAllChildren(command);
  // A page that came over plain HTTP from another machine has no clipboard.
  await navigator.clipboard?.writeText(command.textContent ?? "");
}

export class QueryPanel {
  /** @type {QueryForm | undefined} */
  form;
  /** @type {StandingRead<Request>} */
  read = new StandingRead((request, outcome) => this.#show(request, outcome));
  #set = "";
  #name = "";
  /** @type {Map<string, QueryForm>} those used on this set */
  #forms = new Map();
  /** @type {Request & {reply: Reply} | undefined} */
  #answer;
  #fromSelected = find("from-selected", HTMLInputElement);
  #answerText;
  #tabs;

  /**
   * @param {View} view
   * @param {(id: string) => void} onIdClick
   */
  constructor(view, onIdClick) {
    this.view = view;
    view.annotate = (overlay) => this.#draw(overlay);
    this.#answerText = new AnswerText(find("answer", HTMLElement), onIdClick);
    this.#tabs = Object.keys(QUERIES).map((name) => {
      const tab = make("button", { id: `tab-${name}`, value: name }, name);
      tab.addEventListener("click", () => this.#choose(name === this.#name ? "" : name, {}));
      return tab;
    });
    find("tabs", HTMLElement).append(...this.#tabs);
    this.#fromSelected.addEventListener("input", () => this.refresh());
    find("copy", HTMLElement).addEventListener("click", copyCommand);
  }

  /** @type {(set: string, described: Record<string, string>) => void} */
  open(set, { query = "", start, ...texts }) {
    this.#set = set;
    this.#forms.clear();
    this.#fromSelected.checked = start === "box";
    this.#choose(Object.hasOwn(QUERIES, query) ? query : "", texts);
  }

  /** @returns {Record<string, string>} what `open` takes */
  describe() {
    if (!this.form) return {};
    const texts = Object.entries(this.form.texts).filter(([, text]) => text !== "");
    if (this.#fromSelected.checked) texts.push(["start", "box"]);
    return { query: this.#name, ...Object.fromEntries(texts) };
  }

  refresh() {
    const inputs = this.form?.read() ?? "";
    if (!this.form || typeof inputs === "string") {
      this.#clear(String(inputs));
      return;
    }
    const { query } = this.form;
    this.read.ask({ path: pathOf(this.#set, query.op), body: query.body(inputs), query, inputs });
    this.view.redrawOverlay();
  }

  /** @type {(name: string, texts: Record<string, string>) => void} */
  #choose(name, texts) {
    const query = QUERIES[name];
    const makeForm = () => new QueryForm(query, this.view, texts, () => this.refresh());
    this.#name = name;
    this.form = query && (this.#forms.get(name) ?? makeForm());
    if (this.form) this.#forms.set(name, this.form);
    for (const tab of this.#tabs) tab.ariaPressed = String(tab.value === name);
    find("fields", HTMLElement).replaceChildren(...(this.form?.rows ?? []));
    setText("query-summary", query?.summary ?? "Choose one to see it drawn, with its command.");
    setShown("query", Boolean(query));
    this.#clear("");
    this.refresh();
  }

  /** @param {string} trouble */
  #clear(trouble) {
    this.read.cancel();
    this.#show(undefined, { trouble });
  }

  /** @type {(request: Request | undefined, outcome: Outcome) => void} */
  #show(request, { text = "", trouble = "" }) {
    const answer = request && text ? { ...request, reply: parseReply(text) } : undefined;
    this.#answer = answer;
    this.view.markHits(answer?.reply.hits.map(({ id }) => id) ?? []);
    this.#answerText.show(this.#set, text);
    setText("curl", request ? curlCommand(request.path, request.body) : "");
    setText("hit-count", answer ? (answer.query.verdict ?? hitCount)(answer.reply) : "");
    setText("query-error", trouble);
    find("query-error", HTMLElement).classList.toggle("error", trouble !== WAITING);
  }

  /** @param {Overlay} overlay */
  #draw(overlay) {
    if (!this.form) return;
    if (this.#answer) {
      const { query, inputs, reply } = this.#answer;
      const { scene } = this.view;
      for (const { id } of reply.hits.length <= MOST_OUTLINES ? reply.hits : []) {
        const box = scene.boxOf(id);
        if (box) overlay.box(box, HIT_COLOUR);
      }
      query.draw?.(overlay, inputs, reply, scene);
    }
    for (const { name, place } of handlesOf(this.form)) {
      overlay.dot(place, PROBE_COLOUR, "handle", name);
    }
  }
}
