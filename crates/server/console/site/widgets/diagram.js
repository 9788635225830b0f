// Boxes and arrows, laid out in layers by dagre and drawn as SVG.

import { fill, h, svg, uniqueId } from "../lib/dom.js";
import { button } from "./parts.js";

/** @typedef {{id: string, text: string, note: string, kind: string, select: () => void}} Box */
/** @typedef {{from: string, to: string, kind?: string}} Arrow */

/** Layout takes seconds past this. */
export const MOST_BOXES = 300;

const [LINE, MOST_LINES, LONGEST, PADDING] = [16, 4, 24, 10];

/** A picture is first shown whole, unless that would shrink it below this. */
const LEAST_SCALE = 0.7;

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** @param {string} text @param {string} font */
function widthOf(text, font) {
  if (!ruler) return text.length * 8;
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** @param {string} text */
const clipped = (text) => (text.length > LONGEST + 8 ? `${text.slice(0, LONGEST + 7)}…` : text);

/** Breaks a text at its spaces, since narrow boxes let a deep proof fit the page. @param {string} text */
function wrapped(text) {
  const lines = [""];
  for (const word of text.slice(0, 2 * MOST_LINES * LONGEST).split(" ")) {
    const last = lines.pop();
    lines.push(...(!last ? [word] : last.length + word.length < LONGEST ? [`${last} ${word}`] : [last, `  ${word}`]));
  }
  return (lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "  …"] : lines).map(clipped);
}

/** Curves that leave and meet each point level. @param {{x: number, y: number}[]} points */
function curve(points) {
  const step = (/** @type {{x: number, y: number}} */ { x, y }, /** @type {number} */ index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  };
  return points.map(step).join("");
}

/** @param {string} name @param {Box[]} boxes @param {Arrow[]} arrows @param {{ordered?: boolean}} options
 * `ordered` keeps the boxes of a layer in the order given, as the steps of a proof must be. */
export async function diagram(name, boxes, arrows, { ordered = false } = {}) {
  const { Graph, layout } = await import("../vendor/dagre.esm.js");
  const style = getComputedStyle(document.body);
  const fonts = [`12px ${style.getPropertyValue("--mono")}`, `11px ${style.fontFamily}`];
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 8,
    ranksep: ordered ? 30 : 52,
    edgesep: 8,
    marginx: 16,
    marginy: 16,
  });
  for (const { id, text, note } of boxes) {
    const lines = wrapped(text);
    const width = Math.max(widthOf(clipped(note), fonts[1]), ...lines.map((line) => widthOf(line, fonts[0])));
    graph.setNode(id, { width: Math.ceil(width) + 2 * PADDING, height: 24 + LINE * lines.length });
  }
  for (const { from, to } of arrows) if (from !== to) graph.setEdge(from, to, {});
  layout(graph, { disableOptimalOrderHeuristic: ordered });

  // The boxes of a layer are centred on one line. They read better flush left, and arrows then clear the widest.
  /** @type {Map<number, number>} */
  const halves = new Map();
  for (const { x, width } of boxes.map(({ id }) => graph.node(id)))
    halves.set(x, Math.max(halves.get(x) ?? 0, width / 2));
  /** @param {string} id */
  const place = (id) => {
    const { x, y, width, height } = graph.node(id);
    const half = halves.get(x) ?? 0;
    return { left: x - half, right: x - half + width, edge: x + half, y, top: y - height / 2, width, height };
  };

  const marker = uniqueId();
  const paths = arrows.map(({ from, to, kind }) => {
    const [start, end] = [place(from), place(to)];
    let d = `M${start.right - 8},${start.top}c0,-13 -22,-13 -22,0`;
    if (from !== to) {
      const [isForward, bends] = [
        end.left > start.left,
        /** @type {{x: number, y: number}[]} */ (graph.edge(from, to).points),
      ];
      const lanes = bends.slice(1, -1).flatMap(({ x, y }) => {
        const half = (halves.get(x) ?? 0) * (isForward ? 1 : -1);
        return half
          ? [
              { x: x - half, y },
              { x: x + half, y },
            ]
          : [];
      });
      const [first, last] = isForward ? [[start.right, start.edge], [end.left]] : [[start.left], [end.edge, end.right]];
      const lift = isForward ? 0 : 10;
      d = curve([
        ...first.map((x) => ({ x, y: start.y + lift })),
        ...lanes,
        ...last.map((x) => ({ x, y: end.y + lift })),
      ]);
    }
    return { from, to, path: svg("path", { class: `arrow ${kind ?? ""}`, d, "marker-end": `url(#${marker})` }) };
  });

  const drawn = boxes.map(({ id, text, note, kind, select }) => {
    const { left, top, width, height } = place(id);
    const choose = () => {
      for (const other of drawn) other.setAttribute("aria-pressed", String(other === box));
      for (const { from, to, path } of paths) path.classList.toggle("lit", from === id || to === id);
      select();
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose();
    };
    const transform = `translate(${left},${top})`;
    /** @type {SVGGElement} */
    const box = svg(
      "g",
      { class: `box ${kind}`, transform, role: "button", tabindex: 0, onclick: choose, onkeydown },
      svg("title", {}, `${text}: ${note}`),
      svg("rect", { width, height, rx: 7 }),
      wrapped(text).map((line, index) => svg("text", { x: PADDING, y: 17 + LINE * index }, line)),
      svg("text", { x: PADDING, y: height - 8, class: "note" }, clipped(note)),
    );
    return box;
  });

  const { width = 0, height = 0 } = graph.graph();
  const tip = { id: marker, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, height, role: "group", "aria-label": name },
    svg("marker", { ...tip, markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0L8 4L0 8z" })),
    paths.map(({ path }) => path),
    drawn,
  );
  const frame = h("div", { class: "canvas" }, picture);
  const room = (document.querySelector("main")?.clientWidth ?? innerWidth) - 4 * LINE;
  const isLarge = width > room || height > 0.75 * innerHeight;
  const toggle = () => fill(zoom, frame.classList.toggle("fitted") ? "Full size" : "Fit");
  const zoom = button("Fit", toggle, "small");
  if (isLarge && Math.min(room / width, (0.75 * innerHeight) / height) >= LEAST_SCALE) toggle();
  return h("div", { class: "diagram" }, frame, isLarge && zoom);
}
