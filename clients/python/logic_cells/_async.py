"""The client for asyncio. It mirrors the blocking one, and shares with it all but the waiting."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterable, Mapping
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


def connect_async(
    url: str | None = None,
    key: str | None = None,
    *,
    home: _local.Location | None = None,
    binary: _local.Location | None = None,
    timeout: float | None = 120,
    retries: int = 0,
) -> "AsyncClient":
    """As `connect`, for asyncio."""
    return AsyncClient(_local.find(url, key, home, binary), timeout, retries)


class AsyncClient(Calls[Coroutine[Any, Any, Reply], Coroutine[Any, Any, "AsyncRows"]]):
    """A connection, which tasks may share."""

    def __init__(self, server: _local.Server, timeout: float | None, retries: int) -> None:
        self._server = server
        self._wire = Wire(server.url, server.key, timeout, retries)
        self._http = httpx.AsyncClient(trust_env=server.stop is None)

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the connection, and stops the server if it is a private one."""
        await self._http.aclose()
        if self._server.stop:
            await asyncio.to_thread(self._server.stop)

    async def _send(self, request: httpx.Request) -> Reply:
        failures: list[CellsError] = []
        while True:
            try:
                outcome = self._wire.outcome(await self._http.send(request))
            except httpx.TransportError as error:
                outcome = self._wire.outcome(error)
            if not isinstance(outcome, CellsError):
                return outcome
            failures.append(outcome)
            await asyncio.sleep(self._wire.pause(request, failures))

    async def call(self, tool: str, /, **arguments: Any) -> Reply:
        return await self._send(self._wire.call(tool, arguments))

    async def _rows(self, paging: Paging) -> "AsyncRows":
        return AsyncRows(self, paging, await self.call(paging.tool, **paging.arguments()))

    async def explain(
        self, namespace: str, goal: str, bindings: Mapping[str, Any] | None = None, **options: Any
    ) -> Explanation:
        """Why a goal holds, or why not."""
        return Explanation(
            await self.call("logic.explain", namespace=namespace, prolog=goal, bindings=bindings, **options)
        )

    async def watch(
        self,
        namespace: str,
        goal: str | None = None,
        bindings: Mapping[str, Any] | None = None,
        *,
        after: Update | None = None,
        **options: Any,
    ) -> AsyncIterator[Update]:
        """A goal's answers now and at each change, or with no goal a cell's commits. It outlasts a lost connection."""
        watching = Watching(dict(namespace=namespace, prolog=goal, bindings=bindings, **options), after)
        while True:
            try:
                update = watching.take(await self.call("logic.watch", **watching.arguments()))
            except CellsError as error:
                await asyncio.sleep(watching.pause(error))
            else:
                if update:
                    yield update

    async def tools(
        self, names: Iterable[str] | None = None, *, namespace: str | None = None, read_only: bool = False
    ) -> "AsyncToolbox":
        """Tools to give a model: the everyday ones, or those named."""
        return AsyncToolbox(self, await self._send(self._wire.tools()), names, namespace, read_only)


class AsyncRows(FirstPage[AsyncClient]):
    """Answers as dicts. Iterating fetches the later pages as they are reached."""

    async def __aiter__(self) -> AsyncIterator[Row]:
        page, seen = self.reply, 0
        while True:
            for row in page[self._paging.field]:
                yield row
            seen += len(page[self._paging.field])
            if (arguments := self._paging.after(page, seen)) is None:
                return
            page = await self._client.call(self._paging.tool, **arguments)

    async def all(self) -> list[Row]:
        return [row async for row in self]

    async def to_pandas(self) -> "pandas.DataFrame":
        return _frames.to_pandas(await self.all(), self.columns)

    async def to_polars(self) -> "polars.DataFrame":
        return _frames.to_polars(await self.all(), self.columns)


class AsyncToolbox(Definitions[AsyncClient]):
    async def run(self, name: str, arguments: Mapping[str, Any] | str | None) -> str:
        """Runs a model's call, and gives the text to send back to it, even for an error."""
        try:
            request = self._client._wire.call_for_model(name, self._checked(name, arguments))
            return for_model(await self._client._send(request))
        except CellsError as error:
            return for_model(error)
