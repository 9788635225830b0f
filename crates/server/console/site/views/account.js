// The caller's credits, and the audit log of their calls.

import { call } from "../lib/api.js";
import { debounced, h, successive } from "../lib/dom.js";
import { counted, duration, grouped, time } from "../lib/format.js";
import { href, redraw, remember } from "../lib/routes.js";
import { badge, button, empty, figure, heading, labelled, load, muted, row } from "../widgets/parts.js";
import { table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */

const PERIODS = /** @type {const} */ ([
  [3600, "The last hour"],
  [86_400, "The last day"],
  [604_800, "The last week"],
  [3_153_600_000, "All that is kept"],
]);

/** @param {Json} entry */
const line = ({ time: moment, tool, namespaces = [], agent, outcome, credits, micros, call: id, parent }) => [
  time(moment),
  h("a", { href: href(["account"], { call: parent ?? id, within: "3153600000" }) }, parent ? `↳ ${tool}` : tool),
  namespaces.join(", "),
  agent,
  badge(outcome, outcome === "ok" ? "good" : "warn"),
  credits,
  duration(micros),
];

/** @param {import("../lib/routes.js").Route} route */
export async function accountView({ query, signal }) {
  const [log, next] = [h("div", { class: "stack" }), successive(signal)];
  const input = (/** @type {string} */ name, /** @type {string} */ placeholder) =>
    h("input", { type: "search", value: query.get(name), placeholder, oninput: debounced(show, 300) });
  const periods = PERIODS.map(([value, title]) =>
    h("option", { value, selected: String(value) === query.get("within") }, title),
  );
  const filters = {
    tool: input("tool", "logic.query, or store"),
    namespace: input("namespace", "Any"),
    outcome: input("outcome", "ok, or forbidden"),
    within: h("select", { onchange: show }, periods),
  };

  async function show() {
    const chosen = Object.fromEntries(
      Object.entries(filters).map(([name, { value }]) => [name, value.trim() || undefined]),
    );
    chosen.call = query.get("call") ?? undefined;
    const signal = next();
    if (!signal.aborted) remember(chosen);
    await load(log, signal, async () => {
      const { entries, total, complete } = await call(
        "account.audit",
        { ...chosen, within: Number(chosen.within), limit: 200 },
        signal,
      );
      const count = complete ? counted(total, "call") : `The latest ${entries.length} of ${counted(total, "call")}`;
      return [
        row(muted(count), chosen.call && h("a", { href: href(["account"]) }, "Show all calls")),
        entries.length
          ? table("Audit log", ["Time", "Tool", "Cell", "Agent", "Outcome", "Credits", "Took"], entries.map(line))
          : empty("No call matches."),
      ];
    });
  }

  const [{ used, balance, metered, user, gateway }] = await Promise.all([call("account.credits", {}, signal), show()]);
  return [
    heading("Credits and audit", muted(`${user}, through the gateway ${gateway}`), button("Refresh", redraw, "push")),
    h(
      "div",
      { class: "figures" },
      figure("Credits used", grouped(used)),
      figure("Balance", metered ? grouped(balance) : "Not metered"),
    ),
    h(
      "div",
      { class: "columns" },
      labelled("Tool", filters.tool),
      labelled("Cell", filters.namespace),
      labelled("Outcome", filters.outcome),
      labelled("Period", filters.within),
    ),
    log,
  ];
}
