"""The blocking client."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import httpx

from . import _frames, _local
from ._calls import Calls
from ._explanation import Explanation
from ._pages import FirstPage, Paging
from ._toolbox import Definitions, for_model
from ._watch import Update, Watching
from ._wire import Reply, Row, Wire
from .errors import CellsError

if TYPE_CHECKING:
    import pandas
    import polars
    from typing_extensions import Self


def connect(
    url: str | None = None,
    key: str | None = None,
    *,
    home: _local.Location | None = None,
    binary: _local.Location | None = None,
    timeout: float | None = 120,
    retries: int = 0,
) -> "Client":
    """Connects to `url` or `CELLS_URL`. With neither, starts a private `cells` on the cells in `home`.

    With `retries`, each call has an idempotency key, and is sent again when it was turned away or its reply was lost.
    """
    return Client(_local.find(url, key, home, binary), timeout, retries)


class Client(Calls[Reply, "Rows"]):
    """A connection, which threads may share."""

    def __init__(self, server: _local.Server, timeout: float | None, retries: int) -> None:
        self._server = server
        self._wire = Wire(server.url, server.key, timeout, retries)
        self._http = httpx.Client(trust_env=server.stop is None)

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection, and stops the server if it is a private one."""
        self._http.close()
        if self._server.stop:
            self._server.stop()

    def _send(self, request: httpx.Request) -> Reply:
        failures: list[CellsError] = []
        while True:
            try:
                outcome = self._wire.outcome(self._http.send(request))
            except httpx.TransportError as error:
                outcome = self._wire.outcome(error)
            if not isinstance(outcome, CellsError):
                return outcome
            failures.append(outcome)
            time.sleep(self._wire.pause(request, failures))

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        return self._send(self._wire.call(tool, arguments))

    def _rows(self, paging: Paging) -> "Rows":
        return Rows(self, paging, self.call(paging.tool, **paging.arguments()))

    def explain(
        self, namespace: str, goal: str, bindings: Mapping[str, Any] | None = None, **options: Any
    ) -> Explanation:
        """Why a goal holds, or why not."""
        return Explanation(self.call("logic.explain", namespace=namespace, prolog=goal, bindings=bindings, **options))

    def watch(
        self,
        namespace: str,
        goal: str | None = None,
        bindings: Mapping[str, Any] | None = None,
        *,
        after: Update | None = None,
        **options: Any,
    ) -> Iterator[Update]:
        """A goal's answers now and at each change, or with no goal a cell's commits. It outlasts a lost connection."""
        watching = Watching(dict(namespace=namespace, prolog=goal, bindings=bindings, **options), after)
        while True:
            try:
                update = watching.take(self.call("logic.watch", **watching.arguments()))
            except CellsError as error:
                time.sleep(watching.pause(error))
            else:
                if update:
                    yield update

    def tools(
        self, names: Iterable[str] | None = None, *, namespace: str | None = None, read_only: bool = False
    ) -> "Toolbox":
        """Tools to give a model: the everyday ones, or those named."""
        return Toolbox(self, self._send(self._wire.tools()), names, namespace, read_only)


class Rows(FirstPage[Client]):
    """Answers as dicts. Iterating fetches the later pages as they are reached."""

    def __iter__(self) -> Iterator[Row]:
        page, seen = self.reply, 0
        while True:
            yield from page[self._paging.field]
            seen += len(page[self._paging.field])
            if (arguments := self._paging.after(page, seen)) is None:
                return
            page = self._client.call(self._paging.tool, **arguments)

    def all(self) -> list[Row]:
        return list(self)

    def to_pandas(self) -> "pandas.DataFrame":
        return _frames.to_pandas(self.all(), self.columns)

    def to_polars(self) -> "polars.DataFrame":
        return _frames.to_polars(self.all(), self.columns)


class Toolbox(Definitions[Client]):
    def run(self, name: str, arguments: Mapping[str, Any] | str | None) -> str:
        """Runs a model's call, and gives the text to send back to it, even for an error."""
        try:
            request = self._client._wire.call_for_model(name, self._checked(name, arguments))
            return for_model(self._client._send(request))
        except CellsError as error:
            return for_model(error)
