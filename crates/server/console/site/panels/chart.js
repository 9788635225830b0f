// The kinds of panel that Chart.js draws. The first column has the labels, and each numeric one after it a series.

import { fill, h } from "../lib/dom.js";
import { isNumber, text } from "../lib/format.js";
import { table } from "../widgets/table.js";

/** @typedef {import("./displays.js").Data} Data */

/** @type {Map<string, import("chart.js").ChartType>} */
const TYPES = new Map([
  ["bar_chart", "bar"],
  ["funnel", "bar"],
  ["line_chart", "line"],
  ["area_chart", "line"],
  ["pie_chart", "doughnut"],
  ["scatter", "scatter"],
]);

/** Each stands out on both backgrounds. */
const COLOURS = ["#14998a", "#d9822b", "#5b7fe0", "#c7559b", "#8a9a2b", "#8b6fd6", "#d4574e", "#7b8794"];

/** @param {string} kind */
export const isChart = (kind) => TYPES.has(kind);

/** @param {string} kind @param {Data} data */
function series(kind, { columns, rows }) {
  const numeric = [...columns.keys()].filter((index) => rows.some((row) => isNumber(row[index])));
  const [x = 0] = kind === "scatter" ? numeric : [];
  const datasets = numeric
    .filter((index) => index !== x || columns.length === 1)
    .map((index, place) => {
      const colour = COLOURS[place % COLOURS.length];
      const value = (/** @type {unknown[]} */ row) => (isNumber(row[index]) ? Number(row[index]) : null);
      return {
        label: columns[index],
        data: rows.map((row) => (kind === "scatter" ? { x: Number(row[x]), y: value(row) } : value(row))),
        backgroundColor: kind === "pie_chart" ? COLOURS : kind === "area_chart" ? `${colour}44` : colour,
        borderColor: kind === "pie_chart" ? "transparent" : colour,
        borderRadius: 3,
        maxBarThickness: 48,
        fill: kind === "area_chart",
      };
    });
  return { labels: rows.map((row) => text(row[0]).replace(/(?<=^.{24}).+/su, "…")), datasets };
}

/** @param {string} kind @param {number} count Of the series. */
function options(kind, count) {
  const { color, borderColor } = getComputedStyle(document.body);
  const axis = (/** @type {boolean} */ display) => ({
    ticks: { color },
    grid: { display, color: borderColor },
    border: { display: false },
  });
  return {
    maintainAspectRatio: false,
    animation: false,
    indexAxis: kind === "funnel" ? "y" : "x",
    scales:
      kind === "pie_chart" ? {} : { x: axis(kind === "scatter" || kind === "funnel"), y: axis(kind !== "funnel") },
    plugins: {
      legend: { display: count > 1 || kind === "pie_chart", position: "bottom", labels: { color, boxWidth: 12 } },
    },
  };
}

/** @param {import("./panel.js").Panel} panel @param {AbortSignal} signal */
export function chart({ id, kind }, signal) {
  // A screen reader gets the rows as a table.
  const [canvas, figures] = [h("canvas", { "aria-hidden": "true" }), h("div", { class: "unseen" })];
  const element = h("div", { class: "chart" }, canvas, figures);
  /** @type {any} */
  let drawn;
  const paint = () => {
    if (!drawn) return;
    drawn.options = options(kind, drawn.data.datasets.length);
    drawn.update();
  };
  addEventListener("theme", paint, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint, { signal });
  signal.addEventListener("abort", () => drawn?.destroy());
  return async (/** @type {Data} */ data) => {
    await import("../vendor/chart.umd.min.js");
    if (signal.aborted) return element;
    const { Chart } = /** @type {any} */ (window);
    drawn ??= new Chart(canvas, { type: TYPES.get(kind), options: options(kind, 0) });
    drawn.data = series(kind, data);
    paint();
    fill(figures, table(id, data.columns, data.rows));
    for (const control of figures.querySelectorAll("button, [tabindex]")) control.setAttribute("tabindex", "-1");
    return element;
  };
}
