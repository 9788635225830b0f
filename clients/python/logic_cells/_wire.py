"""What goes over HTTP, and when a request is sent again. It does no I/O, so both clients share it."""

import datetime
import decimal
import json
import uuid
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from . import errors

Reply = dict[str, Any]
Row = dict[str, Any]
C = TypeVar("C")  # Either client.

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_TURNED_AWAY = (errors.RateLimited, errors.Unavailable)


def _plain(value: Any) -> Any:
    """The JSON form of a value that `json` does not know."""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent to a cell: use text, numbers, lists and dicts")


encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=_plain).encode


def _decode(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (json.JSONDecodeError, UnicodeDecodeError):
        return None
    except ValueError:  # `int` reads at most 4,300 digits, and a cell's integers have any size.
        return json.loads(body, parse_int=lambda digits: int(decimal.Decimal(digits)))


def backoff(failures: int) -> float:
    return min(0.1 * 2.0 ** min(failures, 10), 5.0)


class Wire:
    """Builds the requests for one server and key, and judges what comes back."""

    def __init__(self, url: str, key: str, timeout: float | None, retries: int) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"the server's address must start with http:// or https://, and is {url!r}")
        self.url = url.rstrip("/")
        self._timeout = timeout
        self._retries = retries
        self._headers = {"Authorization": f"Bearer {key.strip()}", "Content-Type": "application/json"}
        self._mcp_url = httpx.URL(f"{self.url}/mcp")
        self._tool_urls: dict[str, httpx.URL] = {}

    def call(self, tool: str, arguments: Mapping[str, Any]) -> httpx.Request:
        if tool not in self._tool_urls:
            self._tool_urls[tool] = httpx.URL(f"{self.url}/v1/tools/{quote(tool, safe='')}")
        given = {name: value for name, value in arguments.items() if value is not None}
        # A key is what makes it safe to send a write twice.
        needs_key = self._retries > 0 and "idempotency_key" not in given
        headers = {"Idempotency-Key": uuid.uuid4().hex} if needs_key else {}
        wait = given.get("wait")
        return self._request(
            "POST", self._tool_urls[tool], given, headers, wait if isinstance(wait, int | float) else 0
        )

    def tools(self) -> httpx.Request:
        return self._request("GET", f"{self.url}/v1/tools", None, {})

    def call_for_model(self, tool: str, arguments: Mapping[str, Any]) -> httpx.Request:
        """A call by way of MCP, whose replies fit the server's token budget."""
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        return self._request("POST", self._mcp_url, body, {"Accept": "application/json, text/event-stream"})

    def _request(
        self, method: str, url: httpx.URL | str, body: object, headers: dict[str, str], wait: float = 0
    ) -> httpx.Request:
        timeout = None if self._timeout is None else self._timeout + wait
        return httpx.Request(
            method,
            url,
            content=None if body is None else encode(body).encode(),
            headers=self._headers | headers,
            extensions={"timeout": dict.fromkeys(("connect", "read", "write", "pool"), timeout)},
        )

    def outcome(self, response: httpx.Response | httpx.TransportError) -> Reply | errors.CellsError:
        if isinstance(response, httpx.TransportError):
            code = "unavailable" if isinstance(response, _NOT_SENT) else "outcome_unknown"
            cause = str(response) or type(response).__name__
            error = errors.from_details({"code": code, "message": f"no reply from {self.url}: {cause}"})
            error.__cause__ = response
            return error
        reply = _decode(response.content)
        if isinstance(reply, dict):
            if response.is_success:
                return reply
            if isinstance(details := reply.get("error"), dict) and {"code", "message"} <= details.keys():
                return errors.from_details(details)
        # A proxy's own page: after a 5xx, the server behind it may have run the call.
        code = "outcome_unknown" if response.is_server_error else "unavailable"
        message = f"{self.url} answered with status {response.status_code}, and not as Logic Cells does"
        return errors.from_details({"code": code, "message": message})

    def pause(self, request: httpx.Request, failures: list[errors.CellsError]) -> float:
        """Seconds to wait before the request is sent again. Raises an error if it must not be."""
        error = failures[-1]
        keyed = request.url != self._mcp_url  # With retries on, every other write has an idempotency key.
        repeatable = isinstance(error, _TURNED_AWAY) or (keyed and isinstance(error, errors.OutcomeUnknown))
        if not repeatable:
            raise error
        if len(failures) > self._retries:
            # Being turned away now does not show that an earlier attempt was.
            raise next((lost for lost in failures if isinstance(lost, errors.OutcomeUnknown)), error)
        return float(error.details.get("retry_after", backoff(len(failures) - 1)))
