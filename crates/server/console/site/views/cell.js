// One cell: its heading and tabs, and what all the tabs know of it.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { follow } from "../lib/live.js";
import { href } from "../lib/routes.js";
import { badge, heading, muted, problem } from "../widgets/parts.js";
import { clausesTab } from "./clauses.js";
import { graphTab } from "./graph.js";
import { historyTab } from "./history.js";
import { queryTab } from "./query.js";
import { servedTab } from "./served.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** What a tab is given. `reflection` is kept up to date, and `onChange` is called after each new one.
 * @typedef {import("../lib/routes.js").Route & {namespace: string, reflection: Json,
 *   refresh: () => Promise<unknown>, onChange?: () => unknown}} Cell */

const TABS = /** @type {const} */ ([
  ["query", "Query", queryTab],
  ["clauses", "Facts and rules", clausesTab],
  ["graph", "Graph", graphTab],
  ["history", "History", historyTab],
  ["served", "Endpoints and triggers", servedTab],
]);

/** @param {import("../lib/routes.js").Route} route */
export async function cellView(route) {
  const [, namespace = "", chosen] = route.path;
  /** @type {Cell} */
  const cell = { ...route, namespace, reflection: undefined, refresh };
  const [summary, failure] = [h("div", { class: "row" }), h("div")];
  async function refresh() {
    try {
      cell.reflection = await call("logic.reflect", { namespace, full: true, samples: 1 }, route.signal);
    } catch (error) {
      return void fill(failure, problem(error));
    }
    const { facts, rules, revision, pinned } = cell.reflection;
    const size = `${counted(facts, "fact")} · ${counted(rules, "rule")} · revision ${revision}`;
    fill(failure);
    fill(summary, muted(size), pinned && badge("pinned"));
    await cell.onChange?.();
    return revision;
  }
  await follow({ namespace }, route.signal, refresh);
  const [open, , tab] = TABS.find(([name]) => name === chosen) ?? TABS[0];
  const links = TABS.map(([name, title]) =>
    h("a", { href: href(["cells", namespace, name]), "aria-current": name === open && "page" }, title),
  );
  const tabs = h("nav", { class: "tabs", "aria-label": "This cell" }, links);
  return [heading(namespace, summary), tabs, failure, cell.reflection && (await tab(cell).catch(problem))];
}
