"""Following a goal or a cell from one revision to the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import errors
from ._wire import Reply, Row, backoff, encode

WAIT_SECONDS = 25
_PASSING = (errors.Unavailable, errors.OutcomeUnknown, errors.Cancelled, errors.RateLimited)


@dataclass(frozen=True)
class Update:
    """What changed up to `revision`. Pass it as `after` to go on from here."""

    revision: int
    epoch: str | None
    reset: bool
    """Whether this starts afresh: `gained` then has every answer."""
    rows: list[Row]
    """All the goal's answers at this revision."""
    gained: list[Row]
    lost: list[Row]
    changes: list[Reply]
    """The commits, when a whole cell is watched."""
    undefined: list[str]
    """Predicates that the goal calls and that do not exist yet, which may be a slip of the pen."""


class Watching:
    """The place that a watch has reached."""

    def __init__(self, arguments: Mapping[str, Any], after: Update | None) -> None:
        self._arguments = arguments
        self._place = {"since": after.revision, "epoch": after.epoch} if after else {}
        self._rows = {encode(row): row for row in after.rows} if after else {}
        self._answered = False
        self._failures = 0

    def arguments(self) -> dict[str, Any]:
        return {**self._arguments, **self._place, "wait": WAIT_SECONDS if self._answered else 0}

    def pause(self, error: errors.CellsError) -> float:
        """Seconds to wait out a failure. Raises one that will not pass, as from a server that never answered."""
        if not (self._answered and isinstance(error, _PASSING)):
            raise error
        self._failures += 1
        return backoff(self._failures)

    def take(self, reply: Reply) -> Update | None:
        self._answered, self._failures = True, 0
        self._place = {"since": reply["revision"], "epoch": reply["epoch"]}
        gained, lost, changes, undefined = (reply.get(name, []) for name in ("gained", "lost", "changes", "undefined"))
        if not (reply["reset"] or gained or lost or changes):
            return None
        if reply["reset"]:
            self._rows.clear()
        for row in lost:
            self._rows.pop(encode(row), None)
        self._rows.update((encode(row), row) for row in gained)
        rows = list(self._rows.values())
        return Update(reply["revision"], reply["epoch"], reply["reset"], rows, gained, lost, changes, undefined)
