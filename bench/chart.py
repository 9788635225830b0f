"""Draws the first table of docs/speed.md as docs/images/speed.svg: `python3 -m bench.chart`."""

import math
import re
from html import escape

from bench.harness import ROOT

DOCS = ROOT.parent / "docs"
WIDTH, LABELS, ROW, TOP = 860, 400, 22, 34
TICKS = [0.25, 1, 4, 16, 64, 256, 1024]
WIN, LOSS, INK = "#2a7ab0", "#d1603d", "#333"


def ratios() -> list[tuple[str, float]]:
    """Each row's work and peer, and its ratio."""
    table = re.search(r"(^\|.*\n)+", (DOCS / "speed.md").read_text(), re.MULTILINE)
    assert table, "docs/speed.md has no table"
    rows = [[field.strip(" *") for field in line.split("|")[1:-1]] for line in table[0].splitlines()[2:]]
    return [(f"{work}, against {peer}".replace("`", ""), float(ratio)) for work, peer, ratio, *_ in rows]


def across(ratio: float) -> float:
    return LABELS + (WIDTH - LABELS - 30) * math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: list[tuple[str, float]]) -> str:
    height = TOP + ROW * len(rows) + 8
    shapes = [f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>']
    for tick in TICKS:
        stroke = INK if tick == 1 else "#ddd"
        shapes.append(f'<path d="M{across(tick):.0f} {TOP - 6}V{height - 6}" stroke="{stroke}"/>')
        shapes.append(text(across(tick), TOP - 12, "middle", f"{tick:g}\N{MULTIPLICATION SIGN}"))
    for number, (label, ratio) in enumerate(sorted(rows, key=lambda row: -row[1])):
        y, (left, right) = TOP + ROW * number, sorted([across(1), across(ratio)])
        fill = WIN if ratio >= 1 else LOSS
        shapes.append(f'<rect x="{left:.0f}" y="{y}" width="{max(right - left, 1):.0f}" height="15" fill="{fill}"/>')
        shapes += [text(LABELS - 10, y + 12, "end", label), text(right + 5, y + 12, "start", f"{ratio:g}")]
    frame = f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{INK}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images/speed.svg").write_text(draw(ratios()))
