// The panels that the facts of `_panels` describe: the list of them, or one.

import { call } from "../lib/api.js";
import { fill, h, successive } from "../lib/dom.js";
import { label, text } from "../lib/format.js";
import { follow } from "../lib/live.js";
import { href } from "../lib/routes.js";
import { body, nested, titleOf } from "../panels/panel.js";
import { badge, empty, heading, muted, problem, row } from "../widgets/parts.js";

/** @typedef {import("../panels/panel.js").Panel} Panel */

/** @param {Panel[]} roots */
function gallery(roots) {
  const tile = (/** @type {Panel} */ panel) =>
    h(
      "a",
      { class: "card tile", href: href(["panels", panel.id], { group: panel.namespace }) },
      h("strong", {}, titleOf(panel)),
      muted(text(panel.props.description)),
      row(badge(label(panel.kind)), String(panel.props.published) !== "true" && badge("Draft", "warn")),
    );
  const groups = [...Map.groupBy(roots, (panel) => panel.namespace)];
  return [
    heading("Panels"),
    groups.map(([name, members]) =>
      h("section", { class: "stack" }, h("h2", {}, name), h("div", { class: "tiles" }, members.map(tile))),
    ),
    roots.length === 0 &&
      empty("No panels yet.", "Publish a table, a chart or a form with ", h("code", {}, "smart_panel.publish"), "."),
  ];
}

/** @param {import("../lib/routes.js").Route} route */
export async function panelsView({ path: [, id], query, signal }) {
  const [page, failure, next] = [h("div", { class: "page" }), h("div"), successive(signal)];
  let drawn = "";
  await follow({ namespace: "_panels" }, signal, async () => {
    const reply = await call("smart_panel.list", { rows: Boolean(id) }, signal).catch(
      (error) => void fill(failure, problem(error)),
    );
    if (!reply) return undefined;
    const { roots, all } = nested(reply.panels);
    const panel = all.find((it) => it.id === id && it.namespace === (query.get("group") ?? it.namespace));
    // A change to another panel must not empty a form that is half filled in.
    const content = text({ shown: id ? panel : roots });
    fill(failure);
    if (content === drawn) return reply.revision;
    drawn = content;
    const shown = next();
    if (!id) fill(page, gallery(roots));
    else if (!panel)
      fill(page, heading(id), empty("There is no such panel.", h("a", { href: href(["panels"]) }, "See the panels")));
    else {
      const inner = await body(panel, shown);
      fill(
        page,
        heading(titleOf(panel), muted(text(panel.props.description))),
        panel.kind === "dashboard" ? inner : h("div", { class: "card" }, inner),
      );
    }
    return reply.revision;
  });
  return [failure, page];
}
