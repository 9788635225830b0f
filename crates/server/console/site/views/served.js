// What a cell does unasked: the rules that it serves, its triggers and its schedules.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { text } from "../lib/format.js";
import { code } from "../lib/prolog.js";
import { badge, card, muted } from "../widgets/parts.js";
import { table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */

/** @param {string} title @param {string} command @param {string[]} columns @param {unknown[][]} rows */
const section = (title, command, columns, rows) =>
  card(title, rows.length ? table(title, columns, rows) : muted("None. Add one with ", h("code", {}, command), "."));

/** @param {Json} action */
const progress = ({ state, fired, failed, error }) => [
  badge(state, state === "active" ? "good" : state === "done" ? "plain" : "warn"),
  fired,
  failed,
  text(error?.message ?? error ?? ""),
];

/** @param {import("./cell.js").Cell} cell */
export async function servedTab({ namespace, signal }) {
  const lists = ["reactor.list", "triggers.list", "schedules.list"].map((tool) => call(tool, { namespace }, signal));
  const [{ exposures }, { triggers }, { schedules }] = await Promise.all(lists);
  const tally = ["State", "Fired", "Failed", "Last error"];
  /** @param {Json} it */
  const endpoint = (it) => [
    h("code", {}, it.path),
    code(it.rule),
    h("code", {}, it.modes),
    it.methods.join(", "),
    it.public ? badge("public", "warn") : badge("by key"),
  ];
  /** @param {Json} it */
  const trigger = (it) => [it.name, code(it.when), code(it.then), ...progress(it)];
  /** @param {Json} it */
  const schedule = (it) => [it.name, `${it.every} s`, code(it.then), ...progress(it)];
  return [
    section(
      "Endpoints",
      "cells reactor expose",
      ["Path", "Rule", "Modes", "Methods", "Access"],
      exposures.map(endpoint),
    ),
    section("Triggers", "cells triggers set", ["Name", "When", "Then", ...tally], triggers.map(trigger)),
    section("Schedules", "cells schedules set", ["Name", "Every", "Then", ...tally], schedules.map(schedule)),
  ];
}
