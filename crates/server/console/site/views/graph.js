// Which rules call which, as a picture.

import { call } from "../lib/api.js";
import { fill, h, successive } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { code, generalGoal } from "../lib/prolog.js";
import { href, remember } from "../lib/routes.js";
import { diagram, MOST_BOXES } from "../widgets/diagram.js";
import { button, empty, load, muted, row, termination } from "../widgets/parts.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {{from: string, to: string, kind?: string}} Call */

/** The predicates that lead to `centre` and that it leads to, nearest first. @param {Call[]} calls @param {string} centre */
function around(calls, centre) {
  const distance = new Map([[centre, 0]]);
  for (const [near, far] of /** @type {const} */ ([
    ["from", "to"],
    ["to", "from"],
  ])) {
    const [onward, reached] = [Map.groupBy(calls, (it) => it[near]), new Map([[centre, 0]])];
    for (const [name, steps] of reached) {
      distance.set(name, Math.min(steps, distance.get(name) ?? steps));
      for (const it of onward.get(name) ?? []) if (!reached.has(it[far])) reached.set(it[far], steps + 1);
    }
  }
  return [...distance].sort((a, b) => a[1] - b[1]).map(([name]) => name);
}

/** @param {import("./cell.js").Cell} cell */
export async function graphTab(cell) {
  const { namespace } = cell;
  const [picture, chosen, next] = [
    h("div", { class: "stack" }),
    h("div", { class: "chosen" }),
    successive(cell.signal),
  ];
  /** @type {HTMLSelectElement} */
  const focus = h("select", { "aria-label": "Predicate to focus on", onchange: () => focusOn(focus.value) });
  let [centre, drawn] = [cell.query.get("focus") ?? "", ""];

  /** @param {string} name */
  function focusOn(name) {
    centre = name;
    remember({ focus: name });
    show();
  }

  /** @param {string} id @param {Json} held @param {boolean} isForeign */
  function box(id, held, isForeign) {
    const isTyped = /^(entity\/1|attribute\/3|relation\/3|metric\/3|tag\/2)$/.test(id);
    const absent = isForeign
      ? ["aggregate", "in another cell"]
      : isTyped
        ? ["fact", "no facts yet"]
        : ["failed", "not defined here"];
    const [kind = "", note = ""] = !held
      ? absent
      : held.rules
        ? ["rule", counted(held.rules, "rule")]
        : ["fact", counted(held.facts, "fact")];
    const links = held && [
      h("a", { href: href(["cells", namespace, "clauses"], { predicate: id }) }, "Its clauses"),
      h("a", { href: href(["cells", namespace, "query"], { goal: generalGoal(held) }) }, "Query it"),
    ];
    const select = () =>
      fill(
        chosen,
        row(
          code(id),
          held?.termination && termination(held.termination),
          links,
          button("Focus on it", () => focusOn(id), "small"),
        ),
      );
    return { id, text: id, note, kind, select };
  }

  async function show() {
    const signal = next();
    await load(picture, signal, async () => {
      const reply = await call("logic.graph", { namespace }, signal);
      /** @type {Map<string, Json>} */
      const held = new Map(cell.reflection.predicates.map((/** @type {Json} */ it) => [it.predicate, it]));
      // A change that the picture does not show leaves it, and what is selected in it, as it is.
      const content = JSON.stringify([
        reply.calls,
        centre,
        [...held.values()].map((it) => [it.predicate, it.rules, it.facts]),
      ]);
      if (content === drawn) return [...picture.children];
      /** @type {Call[]} */
      const calls = reply.calls.map((/** @type {Json} */ { from, to, under }) => ({
        from,
        to: under === "other_cell" ? `…:${to}` : to,
        kind: under,
      }));
      const ruled = [...held.keys()].filter((name) => held.get(name).rules);
      const all = [...new Set([...ruled, ...calls.map(({ to }) => to)])].sort();
      fill(
        focus,
        h("option", { value: "" }, "All predicates"),
        all.map((name) => h("option", { selected: name === centre }, name)),
      );
      if (all.length === 0) return empty("This cell has no rules.");
      const wanted = all.includes(centre) ? around(calls, centre) : all;
      const shown = new Set(wanted.slice(0, MOST_BOXES));
      const among = () => calls.filter(({ from, to }) => shown.has(from) && shown.has(to));
      while (among().length > MOST_BOXES) shown.delete(wanted[shown.size - 1]);
      const boxes = [...shown].map((name) => box(name, held.get(name), name.startsWith("…:")));
      const whole = await diagram("Dependency graph", boxes, among());
      if (!signal.aborted) drawn = content;
      fill(chosen, muted("An arrow leads from a rule to what it calls. Select a predicate for more."));
      return [
        wanted.length > shown.size &&
          muted(`This shows ${shown.size} of ${wanted.length} predicates. Focus on one to see its own.`),
        h("div", {}, whole, chosen),
      ];
    });
  }

  cell.onChange = show;
  await show();
  const legend = [
    ["", "calls"],
    ["negation", "negates"],
    ["aggregation", "aggregates"],
  ].map(([kind, name]) => h("small", { class: `legend ${kind}` }, name));
  return [row(focus, h("div", { class: "row push" }, legend)), picture];
}
