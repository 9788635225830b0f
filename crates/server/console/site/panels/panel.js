// One panel: where it nests, where its rows come from, and what draws them.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { text } from "../lib/format.js";
import { follow } from "../lib/live.js";
import { empty, muted, problem } from "../widgets/parts.js";
import { chart, isChart } from "./chart.js";
import { DISPLAYS, tabular } from "./displays.js";
import { form } from "./form.js";
import { markdown } from "./markdown.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** As `smart_panel.list` gives it, with the panels that name it as their parent.
 * @typedef {{id: string, kind: string, namespace: string, props: Json, rows?: Json[], inputs?: string[], emit?: string,
 *   trigger?: {type: string, event: string}, source_info: {namespace: string, query: string} | null, children: Panel[]}} Panel */

const [MOST_ROWS, DEEPEST] = [200, 8];

/** @param {Panel} panel */
export const titleOf = ({ id, props }) => text(props.title ?? props.label ?? id);

/** Puts each panel in its parent. An orphan stays at the top, as does one that is in a cycle or too deep. @param {Panel[]} listed */
export function nested(listed) {
  const all = listed.map((panel) => ({ ...panel, children: /** @type {Panel[]} */ ([]) }));
  const byId = new Map(all.map((panel) => [panel.id, panel]));
  const parentOf = (/** @type {Panel} */ { props }) =>
    props.parent === undefined ? undefined : byId.get(text(props.parent));
  /** @type {Panel[]} */
  const roots = [];
  for (const panel of all) {
    let above = parentOf(panel);
    for (let depth = 0; above && depth < DEEPEST; depth++) above = parentOf(above);
    ((above ? undefined : parentOf(panel)?.children) ?? roots).push(panel);
  }
  for (const { children } of all) children.sort((a, b) => Number(a.props.order ?? 0) - Number(b.props.order ?? 0));
  return { roots, all };
}

/** @param {Panel} panel @param {AbortSignal} signal
 * @param {(rows: Json[]) => import("../lib/dom.js").Child | Promise<Node>} draw */
async function live({ source_info: source, rows = [] }, signal, draw) {
  const [content, note] = [h("div"), h("div")];
  if (!source) return fill(content, await draw(rows));
  const goal = { namespace: source.namespace, prolog: source.query };
  await follow(goal, signal, async () => {
    try {
      const { results, complete, revision } = await call("logic.ask", { ...goal, limit: MOST_ROWS }, signal);
      const drawn = await draw(results.length ? results : rows);
      if (drawn !== content.firstChild) fill(content, drawn);
      fill(note, !complete && muted(`The first ${results.length} rows. There may be more.`));
      return revision;
    } catch (error) {
      fill(content);
      return void fill(note, problem(error));
    }
  });
  return [content, note];
}

/** @param {Panel} panel @param {AbortSignal} signal @returns {Promise<import("../lib/dom.js").Child>} */
function own(panel, signal) {
  const { kind, props } = panel;
  if (kind === "form") return form(panel, signal);
  if (kind === "markdown" || kind === "doc") {
    const written = (/** @type {Json[]} */ rows) =>
      tabular(panel, rows)
        .rows.map((row) => text(row[0]))
        .join("\n\n");
    return live(panel, signal, (rows) => markdown(written(rows) || text(props.content ?? props.text)));
  }
  const display = isChart(kind) ? chart(panel, signal) : DISPLAYS.get(kind)?.(panel);
  if (!display) return Promise.resolve(empty(`The console does not draw “${kind}”.`));
  return live(panel, signal, (rows) => (rows.length ? display(tabular(panel, rows)) : muted("No rows.")));
}

/** @param {Panel} panel @param {AbortSignal} signal @returns {Promise<import("../lib/dom.js").Child>} */
export async function body(panel, signal) {
  const part = async (/** @type {Panel} */ child) => {
    const width = child.props.width ?? { metric: "quarter", gauge: "quarter", dashboard: "full" }[child.kind] ?? "half";
    const size = ["quarter", "half", "full"].includes(width) ? width : "half";
    const { description } = child.props;
    return h(
      "section",
      { class: `card ${size}` },
      h("h2", {}, titleOf(child)),
      description && muted(text(description)),
      await body(child, signal).catch(problem),
    );
  };
  const parts = panel.kind === "form" ? [] : panel.children;
  const [content, ...inner] = await Promise.all([panel.kind !== "dashboard" && own(panel, signal), ...parts.map(part)]);
  const hint =
    panel.kind === "dashboard" &&
    empty("This dashboard is empty.", "A panel joins it with the prop ", h("code", {}, "parent"), ".");
  return [content, inner.length ? h("div", { class: "dashboard" }, inner) : hint];
}
