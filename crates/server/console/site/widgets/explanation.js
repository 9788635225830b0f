// A proof, or the reasons why there is none, as a picture and as an outline.

import { fill, h } from "../lib/dom.js";
import { shortSource, text } from "../lib/format.js";
import { code } from "../lib/prolog.js";
import { diagram, MOST_BOXES } from "./diagram.js";
import { badge, button, facts, muted, row } from "./parts.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {{text: string, note: string, kind: string, from: Json, children: Step[]}} Step */

/** @type {Record<string, string>} */
const NOTES = {
  rule: "by rule",
  builtin: "holds",
  negation: "has no proof",
  aggregate: "over all solutions",
  effect: "simulated write",
  repeated: "proved earlier",
  cut_off: "holds; its proof is left out",
  goal: "the goal",
};

/** @param {Json} from @returns {Step} */
function proved(from) {
  const source = from.sources?.[0] ? `from ${shortSource(from.sources[0])}` : "fact";
  const note = NOTES[from.kind] ?? source;
  return { text: from.goal, note, kind: from.kind, from, children: (from.children ?? []).map(proved) };
}

/** One rule's attempt: the conditions that held, and then the one that did not. @param {Json} from @returns {Step[]} */
function failed(from) {
  const similar = (from.similar ?? []).map((/** @type {Json} */ it) =>
    leaf(it.fact ?? it.goal ?? text(it), "a similar fact", "fact"),
  );
  const children = [...(from.because ?? []).flatMap(failed), ...(from.proof ?? []).map(proved), ...similar];
  const note = from.proof
    ? "what it rules out holds"
    : from.goal === from.condition
      ? "fails"
      : `needs ${from.condition}`;
  const condition = {
    text: from.goal ?? from.message,
    note: from.goal ? note : "fails",
    kind: "failed",
    from,
    children,
  };
  if (!from.rule) return [condition];
  const held = (from.held ?? []).map((/** @type {string} */ goal) => leaf(goal, "holds", "fact"));
  return [
    { text: from.rule.split(" :- ")[0], note: "rule tried", kind: "tried", from, children: [...held, condition] },
  ];
}

/** @param {string} text @param {string} note @param {string} kind @returns {Step} */
const leaf = (text, note, kind) => ({ text, note, kind, from: {}, children: [] });

/** @param {Step} step */
function detail({ text: goal, from }) {
  return facts([
    ["Goal", code(goal)],
    ["Reason", from.message],
    ["Rule", from.rule && code(from.rule)],
    ["Sources", from.sources?.join(", ")],
  ]);
}

/** @param {Step} step @returns {HTMLElement} */
function outline({ text, note, kind, from, children }) {
  const line = [
    code(kind === "tried" ? from.rule : text),
    " ",
    muted(kind === "failed" ? (from.message ?? note) : note),
  ];
  const inner = h("ul", {}, children.map(outline));
  return h("li", { class: kind }, children.length ? h("details", { open: true }, h("summary", {}, line), inner) : line);
}

/** @param {Json} reply From `logic.explain`. */
export async function explanation(reply) {
  const reasons = (reply.why_not ?? []).flatMap(failed);
  const root = reply.holds
    ? proved(reply.proof)
    : { ...leaf(reply.goal, "does not hold", "failed"), children: reasons };
  const chosen = h("div", { class: "chosen" }, muted("Select a step to see its rule and its sources."));
  /** @type {import("./diagram.js").Box[]} */
  const boxes = [];
  /** @type {import("./diagram.js").Arrow[]} */
  const arrows = [];
  /** @param {Step} step */
  function add(step) {
    const id = `step-${boxes.length}`;
    boxes.push({ ...step, id, select: () => fill(chosen, detail(step)) });
    for (const child of step.children) arrows.push({ from: id, to: add(child), kind: child.kind });
    return id;
  }
  add(root);

  const name = reply.holds ? "Proof" : "Why not";
  const written = h("ul", { class: "outline", "aria-label": name }, outline(root));
  const picture =
    boxes.length <= MOST_BOXES && h("div", {}, await diagram(name, boxes, arrows, { ordered: true }), chosen);
  const isNarrow = innerWidth < 600;
  const body = h("div", {}, (!isNarrow && picture) || written);
  const toggle = button(
    isNarrow ? "Picture" : "Outline",
    () => {
      const isDrawn = body.contains(written);
      fill(body, isDrawn ? picture : written);
      fill(toggle, isDrawn ? "Outline" : "Picture");
    },
    "small push",
  );
  const answer = Object.entries(reply.answer ?? {}).map(([variable, value]) => `${variable} = ${text(value)}`);
  const verdict =
    reply.holds === null
      ? badge("Undecided", "warn")
      : reply.holds
        ? badge("Holds", "good")
        : badge("Does not hold", "bad");
  return [
    row(
      verdict,
      answer.length > 0 && h("code", {}, answer.join(", ")),
      reply.withheld && muted(`${text(reply.withheld)} was not run, since it has an effect.`),
      reply.complete === false && badge("Parts are left out", "warn"),
      picture ? toggle : muted("This is too large to draw."),
    ),
    body,
  ];
}
