"""The tools that have a method of their own, written once for both clients."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

from . import _frames
from ._pages import Paging

Fact = str | Mapping[str, Any]
R = TypeVar("R")
P = TypeVar("P")


class Calls(ABC, Generic[R, P]):
    """`R` is a reply and `P` is rows, or coroutines that give them. Further keyword arguments are parameters of the tool."""

    @abstractmethod
    def call(self, tool: str, /, **arguments: Any) -> R:
        """Calls any tool."""

    @abstractmethod
    def _rows(self, paging: Paging) -> P:
        """Fetches the first page."""

    def query(
        self,
        namespace: str,
        goal: str | None = None,
        bindings: Mapping[str, Any] | None = None,
        *,
        limit: int | None = None,
        page_size: int | None = None,
        **options: Any,
    ) -> P:
        """Runs a goal now. Values belong in `bindings`, where they are never read as Prolog."""
        arguments = dict(namespace=namespace, prolog=goal, bindings=bindings, **options)
        return self._rows(Paging("logic.query", arguments, limit, page_size))

    def table(
        self, namespace: str, predicate: str, *, limit: int | None = None, page_size: int | None = None, **options: Any
    ) -> P:
        """The facts of a predicate, such as "order/3", under the names of its arguments."""
        arguments = dict(namespace=namespace, predicate=predicate, **options)
        return self._rows(Paging("logic.tabulate", arguments, limit, page_size))

    def assert_(self, namespace: str, facts: Fact | Iterable[Fact], **options: Any) -> R:
        """Stores facts: Prolog text, or typed facts such as {"subject": …, "relation": …, "object": …}."""
        listed = [facts] if isinstance(facts, str | Mapping) else list(facts)
        return self.call("logic.assert", namespace=namespace, facts=listed, **options)

    def constrain(self, namespace: str, prolog: str, **options: Any) -> R:
        """Stores rules. The reply's `warnings` are worth reading."""
        return self.call("logic.constrain", namespace=namespace, prolog=prolog, **options)

    def load(self, namespace: str, prolog: str, **options: Any) -> R:
        """Loads the text of a program. With `source`, loading again replaces what that source held."""
        return self.call("logic.import", namespace=namespace, prolog=prolog, **options)

    def load_frame(self, namespace: str, predicate: str, frame: _frames.Frame, **options: Any) -> R:
        """Stores each row of a pandas or Polars DataFrame as a fact of `predicate`."""
        data = _frames.as_json(frame)
        return self.call("logic.import", namespace=namespace, predicate=predicate, format="json", data=data, **options)

    def forget(self, namespace: str, pattern: str | None = None, **options: Any) -> R:
        """Removes what matches `pattern`, or else what `source`, `handles` or `entity` names."""
        return self.call("logic.forget", namespace=namespace, pattern=pattern, **options)

    def batch(self, namespace: str, ops: Iterable[Mapping[str, Any]], **options: Any) -> R:
        """Runs up to twenty operations, all or nothing."""
        return self.call("logic.batch", namespace=namespace, ops=list(ops), **options)

    def install(self, namespace: str, *batteries: str, **options: Any) -> R:
        """Installs batteries, with those that they need."""
        return self.call("batteries.install_many", namespace=namespace, ids=batteries, **options)
