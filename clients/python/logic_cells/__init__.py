"""The Python client for Logic Cells. Start with `connect()` or `connect_async()`."""

from . import errors
from ._async import AsyncClient, AsyncRows, AsyncToolbox, connect_async
from ._explanation import Explanation
from ._sync import Client, Rows, Toolbox, connect
from ._watch import Update
from ._wire import Reply, Row
from .errors import CellsError, IncompleteWarning

__all__ = [
    "AsyncClient",
    "AsyncRows",
    "AsyncToolbox",
    "CellsError",
    "Client",
    "Explanation",
    "IncompleteWarning",
    "Reply",
    "Row",
    "Rows",
    "Toolbox",
    "Update",
    "connect",
    "connect_async",
    "errors",
]
