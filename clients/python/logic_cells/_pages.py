"""Rows that come in pages: which page is next, and how they look in a notebook."""

import warnings
from collections.abc import Mapping
from html import escape
from typing import Any, Generic

from ._wire import C, Reply, Row, encode
from .errors import IncompleteWarning

SHOWN = 50
# Keeps a notebook from typesetting what stands between two dollar signs.
AS_TEXT = "tex2jax_ignore mathjax_ignore"


def _warn_incomplete(seen: int, stacklevel: int) -> None:
    message = f"there may be more than these {seen} rows: a tool call failed, or the goal wrote and was cut off"
    warnings.warn(message, IncompleteWarning, stacklevel=stacklevel)


class Paging:
    """The calls that fetch the rows of one request."""

    def __init__(self, tool: str, arguments: Mapping[str, Any], limit: int | None, page_size: int | None) -> None:
        self.tool = tool
        self.field = "records" if tool == "logic.tabulate" else "results"
        self._arguments = arguments
        self._limit = limit
        self._page_size = page_size

    def arguments(self, seen: int = 0) -> dict[str, Any]:
        left = None if self._limit is None else self._limit - seen
        return {**self._arguments, "limit": min((n for n in (left, self._page_size) if n is not None), default=None)}

    def after(self, page: Reply, seen: int) -> dict[str, Any] | None:
        """The arguments for the next page, if there is one."""
        if self._limit is not None and seen >= self._limit:
            return None
        if page.get("cursor"):
            # The key belongs to the first page's arguments, and a query that wrote has no second page.
            return self.arguments(seen) | {"cursor": page["cursor"], "idempotency_key": None}
        if not page["complete"]:
            _warn_incomplete(seen, stacklevel=4)
        return None


class FirstPage(Generic[C]):
    """What is known of some rows without another call."""

    def __init__(self, client: C, paging: Paging, reply: Reply) -> None:
        self._client = client
        self._paging = paging
        self._rows: list[Row] = reply[paging.field]
        self.reply = reply
        """The first page as the tool gave it, with `output`, `certificate`, `diff` and the like."""

    @property
    def revision(self) -> int:
        """The revision that every page is read at."""
        return int(self.reply["revision"])

    @property
    def columns(self) -> list[str]:
        return list(self.reply.get("columns") or next(iter(self._rows), ()))

    def first(self) -> Row | None:
        return self._rows[0] if self else None

    def __bool__(self) -> bool:
        """Whether the goal holds."""
        if not self._rows and not self.reply["complete"]:
            _warn_incomplete(0, stacklevel=3)
        return bool(self._rows)

    def _footer(self) -> str:
        count = len(self._rows)
        text = f"{count:,} row{'' if count == 1 else 's'}"
        if not self.reply["complete"]:
            text += " so far, and there may be more"
        return text + (f"; the first {SHOWN} are shown" if count > SHOWN else "")

    def _shown(self) -> list[list[str]]:
        values = ([row.get(name) for name in self.columns] for row in self._rows[:SHOWN])
        return [[value if isinstance(value, str) else encode(value) for value in row] for row in values]

    def __repr__(self) -> str:
        table = [self.columns, *self._shown()] if self.columns else []
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in table]
        return "\n".join([*lines, f"({self._footer()})"])

    def _repr_html_(self) -> str:
        def line(tag: str, texts: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

        head, body = line("th", self.columns), "".join(line("td", texts) for texts in self._shown())
        table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>" if self.columns else ""
        return f'<div class="{AS_TEXT}">{table}<p><small>{self._footer()}</small></p></div>'
