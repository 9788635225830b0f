// Browsing and editing a cell's facts and rules, one predicate at a time.

import { call } from "../lib/api.js";
import { debounced, fill, h, successive } from "../lib/dom.js";
import { counted, grouped, shortSource, time } from "../lib/format.js";
import { code, generalGoal } from "../lib/prolog.js";
import { href, remember } from "../lib/routes.js";
import { editor } from "../widgets/editor.js";
import {
  badge,
  button,
  certificateLink,
  confirm,
  empty,
  labelled,
  load,
  muted,
  row,
  termination,
} from "../widgets/parts.js";

/** @typedef {import("../lib/api.js").Json} Json */

const [PAGE, LARGEST_PAGE] = [100, 10_000];

/** @param {import("./cell.js").Cell} cell */
export async function clausesTab(cell) {
  const { namespace } = cell;
  /** @returns {Json[]} */
  const predicates = () => cell.reflection.predicates;
  let [chosen, limit] = [cell.query.get("predicate"), PAGE];
  const next = successive(cell.signal);
  const [index, about, list] = [
    h("div", { class: "predicates" }),
    h("div", { class: "stack" }),
    h("div", { class: "stack" }),
  ];
  const notices = h("div", { class: "stack", role: "status" });
  const named = h("input", {
    type: "search",
    "aria-label": "Filter predicates",
    placeholder: "Filter predicates",
    oninput: showIndex,
  });
  const containing = h("input", {
    type: "search",
    "aria-label": "Search clauses",
    placeholder: "Search these clauses",
    oninput: debounced(showClauses),
  });

  /** @param {string} title @param {string} value @param {(text: string) => Promise<Json>} store */
  function write(title, value, store) {
    const text = editor({ predicates, value, rows: 8 });
    confirm(title, labelled("Prolog", text.element), "Store", async () => {
      const { warnings = [], rules = [] } = await store(text.input.value);
      chosen = rules[0]?.predicate ?? chosen;
      await cell.refresh();
      fill(
        notices,
        warnings.map((/** @type {Json} */ it) => row(badge("Warning", "warn"), it.message ?? it)),
      );
    });
  }

  /** @param {Json} held */
  function item({ clause, handle, sources, expires, termination: kind, certificate }) {
    const edit = () => write("Edit", clause, (text) => call("logic.update", { namespace, handle, new: text }));
    const forget = () =>
      confirm("Forget this clause?", [h("pre", {}, code(clause)), muted("It stays in the history.")], "Forget", () =>
        call("logic.forget", { namespace, handles: [handle] }).then(cell.refresh),
      );
    return h(
      "li",
      {},
      code(clause),
      row(
        kind && termination(kind),
        certificateLink(certificate),
        expires && muted("expires ", time(expires)),
        h("span", { class: "muted", title: sources.join("\n") }, sources.map(shortSource).join(", ")),
        button("Edit", edit, "small quiet"),
        button("Forget", forget, "small quiet"),
      ),
    );
  }

  function showIndex() {
    const hadFocus = index.contains(document.activeElement);
    const entry = (/** @type {Json} */ { predicate, facts, rules }) => {
      const onclick = () => {
        [chosen, limit, containing.value] = [predicate, PAGE, ""];
        remember({ predicate });
        show();
      };
      return h(
        "button",
        { type: "button", "aria-current": predicate === chosen && "true", onclick },
        h("code", {}, predicate),
        muted(grouped(facts + rules)),
      );
    };
    const found = predicates().filter(({ predicate }) => predicate.toLowerCase().includes(named.value.toLowerCase()));
    const group = (/** @type {string} */ title, /** @type {Json[]} */ members) =>
      members.length > 0 && [h("small", {}, title), members.map(entry)];
    fill(
      index,
      group(
        "Rules",
        found.filter((it) => it.rules),
      ),
      group(
        "Facts",
        found.filter((it) => !it.rules),
      ),
    );
    if (hadFocus) /** @type {HTMLElement | null} */ (index.querySelector("[aria-current]"))?.focus();
  }

  async function showClauses() {
    const signal = next();
    await load(list, signal, async () => {
      if (!chosen) return empty("This cell is empty.", "Add facts and rules, in Prolog.");
      const input = { namespace, predicate: chosen, containing: containing.value, limit };
      const { clauses, complete } = await call("logic.clauses", input, signal);
      const more = () => {
        limit = Math.min(limit * 4, LARGEST_PAGE);
        showClauses();
      };
      return [
        clauses.length ? h("ul", { class: "clauses" }, clauses.map(item)) : empty("No clauses."),
        !complete &&
          row(muted(`The first ${grouped(clauses.length)}`), limit < LARGEST_PAGE && button("Show more", more)),
      ];
    });
  }

  function show() {
    const predicate =
      predicates().find((it) => it.predicate === chosen) ?? predicates().find((it) => it.rules) ?? predicates()[0];
    chosen = predicate?.predicate;
    containing.hidden = !predicate;
    showIndex();
    fill(
      about,
      predicate && [
        row(
          h("h2", {}, h("code", {}, chosen)),
          muted(
            [predicate.facts && counted(predicate.facts, "fact"), predicate.rules && counted(predicate.rules, "rule")]
              .filter(Boolean)
              .join(", "),
          ),
          predicate.declared?.map((/** @type {string} */ mark) => badge(mark)),
          h(
            "a",
            { class: "push", href: href(["cells", namespace, "query"], { goal: generalGoal(predicate) }) },
            "Query it",
          ),
        ),
        predicate.description && h("p", {}, predicate.description),
      ],
    );
    return showClauses();
  }

  cell.onChange = show;
  await show();
  const add = () => write("Add facts and rules", "", (prolog) => call("logic.constrain", { namespace, prolog }));
  return h(
    "div",
    { class: "split" },
    h("div", { class: "stack" }, button("Add facts and rules", add, "primary"), named, index),
    h("div", { class: "stack" }, notices, about, containing, list),
  );
}
