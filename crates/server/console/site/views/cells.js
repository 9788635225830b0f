// The first page: all of the caller's cells.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, grouped } from "../lib/format.js";
import { href } from "../lib/routes.js";
import { badge, button, confirm, empty, heading, labelled, muted } from "../widgets/parts.js";
import { table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */

const MOST_SHOWN = 500;

function newCell() {
  const name = h("input", { required: true, maxlength: 255, autocomplete: "off" });
  const body = [labelled("Name", name), muted("The cell is made when you first store something in it.")];
  confirm("New cell", body, "Open", async () => location.assign(href(["cells", name.value, "clauses"])));
}

/** @param {import("../lib/routes.js").Route} route @param {(worlds: Json[]) => void} listed */
export async function cellsView({ signal }, listed) {
  /** @type {{namespaces: Json[]}} */
  const { namespaces } = await call("logic.worlds", {}, signal);
  listed(namespaces);
  const top = heading("Cells", muted(counted(namespaces.length, "cell")), button("New cell", newCell, "primary push"));
  if (namespaces.length === 0) {
    return [
      top,
      empty("You have no cells yet.", "Make one here, or load a file: ", h("code", {}, "cells load pricing rules.pl")),
    ];
  }
  const list = h("div", { class: "stack" });
  const filter = h("input", { type: "search", "aria-label": "Filter cells", placeholder: "Filter", oninput: show });
  function show() {
    const found = namespaces.filter(({ namespace }) => namespace.toLowerCase().includes(filter.value.toLowerCase()));
    const rows = found
      .slice(0, MOST_SHOWN)
      .map(({ namespace, facts, rules, revision, awake }) => [
        h("a", { href: href(["cells", namespace]) }, namespace),
        facts,
        rules,
        revision,
        awake ? badge("awake", "good") : badge("asleep"),
      ]);
    fill(
      list,
      table("Cells", ["Cell", "Facts", "Rules", "Revision", "State"], rows, { show: grouped }),
      found.length > MOST_SHOWN && muted(`These are the first ${MOST_SHOWN}. Filter to find the others.`),
    );
  }
  show();
  return [top, namespaces.length > 10 && filter, list];
}
