// A table whose columns sort.

import { fill, h } from "../lib/dom.js";
import { isNumber, text } from "../lib/format.js";

/** @param {unknown} value */
const plain = (value) => (value instanceof Node ? value.textContent : text(value)) ?? "";

/** @param {unknown} a @param {unknown} b */
function compare(a, b) {
  if (isNumber(a) && isNumber(b)) return Number(a > b) - Number(a < b);
  return plain(a).localeCompare(plain(b), undefined, { numeric: true });
}

/** @typedef {{column: number, direction: number}} Order Its owner may keep it, so that new rows sort alike. */

/** @param {string} name @param {string[]} columns @param {unknown[][]} rows Values, or elements.
 * @param {{show?: (value: unknown) => string, order?: Order}} options */
export function table(name, columns, rows, { show = text, order = { column: -1, direction: 1 } } = {}) {
  const styles = columns.map((_, index) =>
    rows.length && rows.every((row) => isNumber(row[index])) ? "number" : null,
  );
  const body = h("tbody");
  const headers = columns.map((title, column) => {
    const onclick = () => {
      Object.assign(order, { column, direction: order.column === column ? -order.direction : 1 });
      draw();
    };
    return title
      ? h("th", { scope: "col", class: styles[column] }, h("button", { type: "button", onclick }, title))
      : h("td");
  });
  function draw() {
    const { column, direction } = order;
    const sorted = column < 0 ? rows : rows.toSorted((a, b) => direction * compare(a[column], b[column]));
    const cell = (/** @type {unknown} */ value, /** @type {number} */ index) =>
      h("td", { class: styles[index] }, value instanceof Node ? value : show(value));
    fill(
      body,
      sorted.map((row) => h("tr", {}, row.map(cell))),
    );
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[column]?.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  }
  draw();
  const whole = h("table", {}, h("thead", {}, h("tr", {}, headers)), body);
  return h("div", { class: "table", role: "group", "aria-label": name, tabindex: 0 }, whole);
}

/** A query's `results`. @param {string} name @param {Record<string, unknown>[]} results */
export const answerTable = (name, results) => table(name, Object.keys(results[0] ?? {}), results.map(Object.values));
