"""A proof, or the reasons why there is none, as a tree for a terminal or a notebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from ._pages import AS_TEXT
from ._wire import Reply

OPEN_LEVELS = 3


@dataclass
class _Node:
    text: str
    note: str
    children: list["_Node"]


def _step(step: Reply) -> _Node:
    note = "" if step["kind"] in ("rule", "builtin", "goal") else step["kind"].replace("_", " ")
    if step["kind"] == "fact" and step.get("sources"):
        note += f" from {', '.join(step['sources'])}"
    return _Node(step["goal"], note, [_step(child) for child in step.get("children", ())])


def _reason(reason: Reply) -> _Node:
    below = [*map(_reason, reason.get("because", ())), *map(_step, reason.get("proof", ()))]
    below += [_Node(fact, "similar", []) for fact in reason.get("similar", ())]
    needs = _Node(reason["message"], "", below)
    return _Node(reason["rule"], "", [needs]) if "rule" in reason else needs


def _lines(node: _Node, lead: str = "", indent: str = "") -> Iterator[str]:
    yield lead + node.text + (f"  [{node.note}]" if node.note else "")
    for child in node.children:
        branch, trunk = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, indent + branch, indent + trunk)


def _html(node: _Node, level: int = 0) -> str:
    label = f"<code>{escape(node.text)}</code>" + (f" <small>{escape(node.note)}</small>" if node.note else "")
    if not node.children:
        return f"<div>{label}</div>"
    children = "".join(_html(child, level + 1) for child in node.children)
    return (
        f'<details{" open" if level < OPEN_LEVELS else ""}><summary style="display:list-item">{label}</summary>'
        f'<div style="margin-left:.4em;padding-left:1.2em;border-left:1px solid #8886">{children}</div></details>'
    )


class Explanation(dict[str, Any]):
    """The reply of `logic.explain`. It is true if the goal holds."""

    def __bool__(self) -> bool:
        return self["holds"] is True

    def _tree(self) -> _Node:
        if "proof" in self:
            root = _step(self["proof"])
        else:
            root = _Node(f"{self['goal']} does not hold", "", [_reason(reason) for reason in self.get("why_not", ())])
        if self["holds"] is None:
            return _Node(f"{self['goal']} is undecided", f"if {self['withheld']} fails, which was not run", [root])
        if not self["complete"]:
            root.note = f"{root.note}; parts are left out".removeprefix("; ")
        return root

    def __repr__(self) -> str:
        return str(self["text"]) if "text" in self else "\n".join(_lines(self._tree()))

    def _repr_html_(self) -> str:
        tree = f"<pre>{escape(self['text'])}</pre>" if "text" in self else _html(self._tree())
        return f'<div class="{AS_TEXT}">{tree}</div>'
