// The kinds of panel that show rows without a chart.

import { h } from "../lib/dom.js";
import { grouped, isNumber, label, text } from "../lib/format.js";
import { figure, muted } from "../widgets/parts.js";
import { table } from "../widgets/table.js";

/** @typedef {import("../lib/api.js").Json} Json */
/** @typedef {import("./panel.js").Panel} Panel */
/** @typedef {{columns: string[], rows: unknown[][]}} Data */

/** A prop that is a list, or text with commas. @param {Json} prop @returns {Json[]} */
export const items = (prop) =>
  Array.isArray(prop)
    ? prop
    : prop
      ? text(prop)
          .split(",")
          .map((it) => it.trim())
      : [];

/** Rows as lists. `columns` picks among an object's fields if it names them, and otherwise renames by place.
 * @param {Pick<Panel, "props">} panel @param {Json[]} given @returns {Data} */
export function tabular({ props }, given) {
  const objects = given.map((row) =>
    typeof row === "object" && row !== null && !isNumber(row) ? { ...row } : { 0: row },
  );
  const keys = [...new Set(objects.flatMap(Object.keys))];
  const names = items(props.columns).map(text);
  const picked = names.map((name) => keys.find((key) => label(key) === label(name)));
  const chosen = names.length && picked.every(Boolean) ? /** @type {string[]} */ (picked) : keys;
  const title = (/** @type {string} */ key) => (/^\d+$/.test(key) ? `Column ${Number(key) + 1}` : label(key));
  return {
    columns: chosen.map((key, index) => names[index] ?? title(key)),
    rows: objects.map((row) => chosen.map((key) => row[key])),
  };
}

/** @param {Json} props @param {unknown} value */
const measured = ({ prefix, unit }, value) => `${text(prefix)}${grouped(value)}${text(unit)}`;

/** A row's figure is its last number. @param {unknown[]} row */
const amount = (row) => row.findLast(isNumber) ?? row.at(-1);

/** @param {Panel} panel */
function metric({ props }) {
  return (/** @type {Data} */ { columns, rows }) => {
    const [first = []] = rows;
    const isWide = rows.length === 1 && first.length > 1 && first.every(isNumber);
    const named = isWide ? first.map((value, index) => [columns[index], value]) : rows;
    const figures = named.map((row) => figure(row.length > 1 ? text(row[0]) : "", measured(props, amount(row))));
    return h("div", { class: "metrics" }, figures);
  };
}

/** @param {Panel} panel */
const gauge =
  ({ id, props }) =>
  (/** @type {Data} */ { rows }) =>
    rows.map((row) => {
      const [name, max] = [row.length > 1 ? text(row[0]) : "", Number(props.max ?? 100)];
      const meter = h("meter", {
        value: Number(amount(row)),
        min: Number(props.min ?? 0),
        max,
        "aria-label": name || id,
      });
      return figure(name || `of ${measured(props, max)}`, [measured(props, amount(row)), meter]);
    });

/** @param {Panel} panel */
function sortable({ id }) {
  const order = { column: -1, direction: 1 };
  return (/** @type {Data} */ { columns, rows }) => table(id, columns, rows, { order });
}

/** @param {"ul" | "ol"} tag @param {string} style */
const listing =
  (tag, style) =>
  () =>
  (/** @type {Data} */ { rows }) =>
    h(
      tag,
      { class: style },
      rows.map(([first, ...rest]) => h("li", {}, h("strong", {}, text(first)), " ", muted(rest.map(text).join(" · ")))),
    );

/** Rows of a row's name, a column's name and a number. @param {Panel} panel */
const heatmap =
  ({ id }) =>
  (/** @type {Data} */ { columns, rows }) => {
    const across = [...new Set(rows.map((row) => text(row[1])))];
    const values = rows.map((row) => Number(row[2])).filter(Number.isFinite);
    const [low, high] = [Math.min(0, ...values), Math.max(...values)];
    /** @param {unknown} value */
    const cell = (value) => {
      const shaded = h("span", { class: "heat" }, grouped(value));
      shaded.style.setProperty("--heat", String((Number(value) - low) / (high - low) || 0));
      return shaded;
    };
    const lines = [...Map.groupBy(rows, (row) => text(row[0]))].map(([name, own]) => [
      name,
      ...across.map((column) => cell(own.findLast((row) => text(row[1]) === column)?.[2])),
    ]);
    return table(id, [columns[0] ?? "", ...across], lines);
  };

/** @type {Map<string, (panel: Panel) => (data: Data) => import("../lib/dom.js").Child>} */
export const DISPLAYS = new Map(
  Object.entries({
    table: sortable,
    list: listing("ul", "items"),
    timeline: listing("ol", "timeline"),
    metric,
    gauge,
    heatmap,
  }),
);
