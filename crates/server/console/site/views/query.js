// Asking a cell: answers, what-ifs, and why.

import { call } from "../lib/api.js";
import { fill, h, successive } from "../lib/dom.js";
import { counted, duration } from "../lib/format.js";
import { code, generalGoal, tokens } from "../lib/prolog.js";
import { remember } from "../lib/routes.js";
import { editor } from "../widgets/editor.js";
import { explanation } from "../widgets/explanation.js";
import {
  badge,
  button,
  card,
  certificateLink,
  empty,
  folded,
  json,
  labelled,
  load,
  muted,
  problem,
  row,
} from "../widgets/parts.js";
import { answerTable, table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */

const [PAGE, MOST_RECALLED] = [100, 50];

/** The goals that were asked of each cell since the page was opened, newest first. @type {Map<string, string[]>} */
const asked = new Map();

/** JSON does not tell `a-b` from `'a-b'`, so the cell itself writes out the goal as that answer leaves it.
 * @param {Json} input @param {Json} answer @param {number} place From 1. @param {AbortSignal} signal */
async function explainAnswer(input, answer, place, signal) {
  const written = tokens(input.prolog).filter(({ kind }) => kind !== "comment");
  const goal = `(${written
    .map(({ text }) => text)
    .join("")
    .replace(/\.\s*$/, "")})`;
  const prolog = `call_nth(${goal}, ${place}), format(atom(Instance__), "~q", [${goal}])`;
  const [{ Instance__: instance, ...again } = {}] = (await call("logic.ask", { ...input, prolog }, signal)).results;
  const isSame = JSON.stringify(again) === JSON.stringify(answer);
  const reply = isSame && (await call("logic.explain", { ...input, prolog: String(instance) }, signal));
  if (reply && reply.holds !== false) return explanation(reply);
  return empty("This answer cannot be singled out.", "It depends on chance, the clock or the order of the goals.");
}

/** @param {Json} reply */
function remarks({ output, diff, tabled, tool_calls: calls, hint, asserted_count: added, retracted, revision }) {
  return [
    added !== undefined &&
      row(badge("Written", "good"), `${added} added and ${retracted} removed, in revision ${revision}.`),
    hint && row(badge("Incomplete", "warn"), hint),
    tabled && muted(`${tabled.join(", ")} was tabled, since its recursion would not have ended.`),
    output && card("Output", h("pre", {}, output)),
    diff?.gained.length > 0 && card("Gained by the what-if", answerTable("Gained", diff.gained)),
    diff?.lost.length > 0 && card("Lost by the what-if", answerTable("Lost", diff.lost)),
    calls && folded(counted(calls.count, "tool call"), json(calls)),
  ];
}

/** @param {import("./cell.js").Cell} cell */
export async function queryTab(cell) {
  const { namespace, query, signal } = cell;
  const predicates = () => cell.reflection.predicates;
  const next = successive(signal);
  const result = h("div", { class: "stack" });
  let recalled = -1;

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const [goals, step] = [asked.get(namespace) ?? [], { ArrowUp: 1, ArrowDown: -1 }[event.key]];
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      run(event.ctrlKey || event.metaKey);
    } else if (step && !goal.input.value.includes("\n") && goals[recalled + step] !== undefined) {
      event.preventDefault();
      recalled += step;
      goal.set(goals[recalled] ?? "");
    }
  }
  const goal = editor({
    predicates,
    onkeydown,
    value: query.get("goal") ?? "",
    placeholder: "A goal, such as member(X, [1, 2, 3])",
  });
  goal.input.ariaLabel = "Goal";
  goal.input.dataset.first = "";
  const given = editor({ predicates, value: query.get("given") ?? "" });
  const without = editor({ predicates, value: query.get("without") ?? "" });
  const asOf = h("input", { value: query.get("as_of"), placeholder: "A revision, a snapshot or a time" });
  const writes = h("input", { type: "checkbox" });
  const whatIf = folded(
    "What if",
    h(
      "div",
      { class: "columns" },
      labelled("Assume these clauses", given.element),
      labelled("Hide these, one pattern a line", without.element),
      labelled("As of", asOf),
    ),
  );
  whatIf.open = ["given", "without", "as_of"].some((name) => query.has(name));

  /** @param {Json} input @param {AbortSignal} signal */
  async function answer(input, signal) {
    const [began, tool] = [performance.now(), writes.checked ? "logic.query" : "logic.ask"];
    const request = { ...input, limit: PAGE, diff: input.given.length + input.without.length > 0 };
    let reply = await call(tool, request, signal);
    const took = duration((performance.now() - began) * 1000);
    const [results, notes] = [[...reply.results], remarks(reply)];
    const [shown, why, nextWhy] = [h("div", { class: "stack" }), h("div", { class: "stack" }), successive(signal)];
    const then = { ...input, as_of: input.as_of ?? String(reply.revision) };
    /** @param {number} index */
    const explain = async (index) => {
      const signal = nextWhy();
      await load(why, signal, () => explainAnswer(then, results[index], index + 1, signal));
      why.scrollIntoView({ block: "nearest" });
    };
    const more = async () => {
      try {
        reply = await call(tool, { ...request, cursor: reply.cursor }, signal);
        results.push(...reply.results);
        show();
      } catch (error) {
        fill(why, problem(error));
      }
    };
    function show() {
      const [columns, isYes] = [Object.keys(results[0] ?? {}), results.length > 0];
      const count = reply.complete
        ? counted(results.length, "answer")
        : `The first ${counted(results.length, "answer")}`;
      const verdict = isYes
        ? badge(columns.length ? count : "Yes", "good")
        : reply.complete
          ? badge("No", "bad")
          : badge("No answer so far", "warn");
      const canExplain = reply.asserted_count === undefined;
      const rows = results.map((it, index) => [
        ...Object.values(it),
        canExplain ? button("Why?", () => explain(index), "small quiet") : "",
      ]);
      fill(
        shown,
        h(
          "div",
          { class: "row", role: "status" },
          verdict,
          muted(`${took} · revision ${reply.revision}`),
          certificateLink(reply.certificate),
          !columns.length && canExplain && button(isYes ? "Why?" : "Why not?", () => run(true), "small"),
        ),
        columns.length > 0 && table("Answers", [...columns, ""], rows),
        reply.cursor &&
          row(
            button("More answers", (event) => {
              /** @type {HTMLButtonElement} */ (event.target).disabled = true;
              more();
            }),
          ),
      );
    }
    show();
    return [shown, notes, why];
  }

  function run(explains = false) {
    const prolog = goal.input.value.trim();
    if (!prolog) return;
    const [assumed, hidden, moment] = [given.input.value.trim(), without.input.value.trim(), asOf.value.trim()];
    remember({ goal: prolog, given: assumed, without: hidden, as_of: moment, explain: explains ? "yes" : "" });
    asked.set(namespace, [...new Set([prolog, ...(asked.get(namespace) ?? [])])].slice(0, MOST_RECALLED));
    recalled = 0;
    const lists = { given: assumed ? [assumed] : [], without: hidden.split("\n").filter((line) => line.trim()) };
    const [input, signal] = [{ namespace, prolog, ...lists, as_of: moment || undefined }, next()];
    const stop = () => {
      next();
      result.removeAttribute("aria-busy");
      fill(result, row(badge("Stopped", "warn")));
    };
    fill(result, h("div", { class: "row late" }, muted("Running…"), button("Stop", stop, "small")));
    return load(result, signal, async () =>
      explains ? explanation(await call("logic.explain", input, signal)) : answer(input, signal),
    );
  }

  const suggestion = (/** @type {Json} */ predicate) =>
    button(code(generalGoal(predicate)), () => {
      goal.set(generalGoal(predicate));
      goal.input.focus();
      run();
    });
  const ranked = predicates().toSorted(
    (/** @type {Json} */ a, /** @type {Json} */ b) => Math.sign(b.rules) - Math.sign(a.rules),
  );
  fill(result, ranked.length > 0 && [muted("Start from a predicate"), row(ranked.slice(0, 12).map(suggestion))]);
  // A link can ask, and cannot write: the box for writes is never ticked by an address.
  run(query.has("explain"));

  const actions = row(
    button(["Run", h("kbd", { "aria-hidden": "true" }, "↵")], () => run(), "primary"),
    button("Explain", () => run(true)),
    h("label", { class: "check" }, writes, "Allow writes"),
    h("small", { class: "muted push keys" }, "Tab completes · ↑ recalls · Ctrl ↵ explains"),
  );
  return [h("div", { class: "stack" }, goal.element, actions, whatIf), result];
}
