// A field for Prolog: a plain textarea over a coloured copy of its text, with completion.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { code, coloured, generalGoal, tokens, variables } from "../lib/prolog.js";
import { choices } from "./choices.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {{insert: string, shown: string, detail: string}} Word */

const MOST_CHOICES = 8;

/** @type {Word[] | undefined} */
let builtins;

async function fetchBuiltins() {
  const word = (/** @type {Json} */ { name, arity, modes, doc }) =>
    arity
      ? { insert: `${name}(`, shown: `${name}(${modes})`, detail: doc }
      : { insert: name, shown: name, detail: doc };
  builtins ??= (await call("logic.builtins")).builtins.map(word);
}

/** @param {Json} predicate @returns {Word} */
function ownWord(predicate) {
  const { description, facts, rules } = predicate;
  const shown = generalGoal(predicate);
  const detail = description || (rules ? counted(rules, "rule") : counted(facts, "fact"));
  return { insert: shown.replace(/\([^(]*$/, "("), shown, detail };
}

/** @param {{predicates: () => Json[], value?: string, placeholder?: string, rows?: number,
 *   onkeydown?: (event: KeyboardEvent) => void}} options */
export function editor({ predicates, value = "", placeholder, rows = 1, onkeydown }) {
  const input = h("textarea", { rows, placeholder, spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  const copy = h("pre", { "aria-hidden": "true" });
  const list = choices(input, "Completions");
  const paint = () => fill(copy, coloured(input.value), "\n");

  function suggest() {
    const before = input.value.slice(0, input.selectionStart);
    const last = tokens(before).at(-1);
    const isInside = /^[\p{L}\p{N}_(]/u.test(input.value.slice(before.length));
    if (!last || isInside || (last.kind !== "atom" && last.kind !== "variable")) return list.show([]);
    const words =
      last.kind === "atom"
        ? [...predicates().map(ownWord), ...(builtins ?? [])]
        : variables(input.value).map((name) => ({ insert: name, shown: name, detail: "" }));
    const choice = (/** @type {Word} */ { insert, shown, detail }) => ({
      title: code(shown),
      detail,
      choose() {
        input.setRangeText(insert, last.start, before.length, "end");
        paint();
        list.show([]);
      },
    });
    const fitting = words.filter(({ insert }) => insert.startsWith(last.text) && insert !== last.text);
    list.show(fitting.slice(0, MOST_CHOICES).map(choice));
  }

  // Completion is a help, and the field works without it.
  input.addEventListener(
    "focus",
    () =>
      builtins ??
      fetchBuiltins().then(
        () => input.matches(":focus") && input.value !== value && suggest(),
        () => {},
      ),
  );
  input.addEventListener("input", () => {
    paint();
    suggest();
  });
  for (const name of ["blur", "click"]) input.addEventListener(name, () => list.show([]));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || list.takes(event, ["Tab"])) return;
    if (event.key === "Escape" && !list.element.hidden) event.preventDefault();
    list.show([]);
    onkeydown?.(event);
  });

  /** @param {string} text */
  function set(text) {
    input.value = text;
    paint();
  }
  set(value);
  return { element: h("div", { class: "editor" }, copy, input, list.element), input, set };
}
