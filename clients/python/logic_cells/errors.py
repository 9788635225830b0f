"""An exception for each error code. A code with no class of its own is a plain `CellsError`."""

from collections.abc import Mapping
from typing import Any

_BY_CODE: dict[str, type["CellsError"]] = {}


class CellsError(Exception):
    """A call failed. `details` is the whole error, with fields such as `line`, `hint` or `violations`."""

    def __init__(self, details: Mapping[str, Any]) -> None:
        super().__init__(dict(details))
        self.details: dict[str, Any] = dict(details)
        self.code: str = details["code"]
        self.message: str = details["message"]

    def __init_subclass__(cls, code: str | None = None) -> None:
        if code:
            _BY_CODE[code] = cls

    def __str__(self) -> str:
        text = self.message
        if "line" in self.details:
            column = f", column {self.details['column']}" if "column" in self.details else ""
            text += f" (line {self.details['line']}{column})"
        notes = [self.details[name] for name in ("excerpt", "hint") if name in self.details]
        return "\n  ".join([f"[{self.code}] {text}", *notes])


def from_details(details: Mapping[str, Any]) -> CellsError:
    """The exception for an error as the server gives it."""
    return _BY_CODE.get(details["code"], CellsError)(details)


class IncompleteWarning(UserWarning):
    """The rows ended, and there may be more that cannot be fetched."""


class InvalidArgument(CellsError, code="invalid_argument"):
    """A parameter has a bad value, or is missing."""


class UnknownParameter(CellsError, code="unknown_parameter"):
    """The tool has no such parameter."""


class UnknownTool(CellsError, code="unknown_tool"):
    """There is no such tool."""


class InvalidCursor(CellsError, code="invalid_cursor"):
    """The cursor is from another query."""


class PrologSyntaxError(CellsError, code="syntax_error"):
    """Prolog text cannot be read."""


class InvalidClause(CellsError, code="invalid_clause"):
    """A clause cannot be stored."""


class InvalidFile(CellsError, code="invalid_file"):
    """A table cannot be read as it is."""


class Refused(CellsError, code="refused"):
    """A goal or a rule would leave the sandbox."""


class UnknownPredicate(CellsError, code="unknown_predicate"):
    """The goal reached a predicate that is not defined."""


class PrologException(CellsError, code="exception"):
    """The goal threw `details["term"]`, and nothing caught it."""


class LimitExceeded(CellsError, code="limit_exceeded"):
    """The goal reached the limit that `details["limit"]` names."""


class Cancelled(CellsError, code="cancelled"):
    """The call was cancelled, as when the server shuts down."""


class Unauthorized(CellsError, code="unauthorized"):
    """The key is missing, wrong, expired or revoked."""


class Forbidden(CellsError, code="forbidden"):
    """The key may not do this."""


class InsufficientCredits(CellsError, code="insufficient_credits"):
    """The balance is spent."""


class RateLimited(CellsError, code="rate_limited"):
    """Too many calls. Nothing was run."""


class TooLarge(CellsError, code="too_large"):
    """The request is larger than the server takes."""


class Conflict(CellsError, code="conflict"):
    """The cell is not at the revision that the call needs."""


class IntegrityViolation(CellsError, code="integrity_violation"):
    """The write would break a key or an integrity rule."""


class HistoryExpired(CellsError, code="history_expired"):
    """That revision is no longer kept."""


class NotFound(CellsError, code="not_found"):
    """The thing named does not exist."""


class UnknownCell(CellsError, code="unknown_cell"):
    """The goal names a cell that does not exist."""


class ToolFailed(CellsError, code="tool_failed"):
    """An upstream tool answered with an error."""


class Timeout(CellsError, code="timeout"):
    """An upstream tool took too long."""


class Unavailable(CellsError, code="unavailable"):
    """The server or an upstream tool could not be reached, so nothing was run."""


class OutcomeUnknown(CellsError, code="outcome_unknown"):
    """The call was sent and no reply came, so it may have taken effect."""
