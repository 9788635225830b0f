"""Tools as the model APIs want them defined, and the checks on a call that a model made."""

import copy
import json
from collections.abc import Iterable, Mapping
from typing import Any, Generic

from . import errors
from ._wire import C, Reply, encode

Definition = dict[str, Any]


def _api_name(name: str) -> str:
    return name.replace(".", "_")


class Definitions(Generic[C]):
    """Some tools. With a namespace, they work on that cell, and the model is not asked for one."""

    def __init__(
        self, client: C, table: Reply, names: Iterable[str] | None, namespace: str | None, read_only: bool
    ) -> None:
        self._client = client
        known = {_api_name(tool["name"]): tool for tool in table["tools"]}
        if names is None:
            chosen = [name for name, tool in known.items() if tool["everyday"]]
        else:
            chosen = [_api_name(name) for name in ([names] if isinstance(names, str) else names)]
        if missing := [name for name in chosen if name not in known]:
            raise errors.UnknownTool({"code": "unknown_tool", "message": f"there is no tool {missing[0]}"})
        self._tools = {name: known[name] for name in chosen if not read_only or known[name]["effect"] == "reads"}
        self._fixed = {
            name: {"namespace": namespace}
            for name, tool in self._tools.items()
            if namespace is not None and tool["input_schema"].get("properties", {}).pop("namespace", None)
        }

    def __contains__(self, name: str) -> bool:
        return _api_name(name) in self._tools

    def _as(self, schema_field: str) -> list[Definition]:
        return [
            {"name": name, "description": tool["description"], schema_field: copy.deepcopy(tool["input_schema"])}
            for name, tool in self._tools.items()
        ]

    def anthropic(self) -> list[Definition]:
        """For `tools` in Anthropic's Messages API."""
        return self._as("input_schema")

    def openai(self) -> list[Definition]:
        """For `tools` in Chat Completions, as OpenAI and the servers that follow it have them."""
        return [{"type": "function", "function": tool} for tool in self._as("parameters")]

    def openai_responses(self) -> list[Definition]:
        """For `tools` in OpenAI's Responses API."""
        return [{"type": "function", **tool, "strict": False} for tool in self._as("parameters")]

    def gemini(self) -> list[Definition]:
        """For `tools` in the Gemini API."""
        return [{"function_declarations": self._as("parameters_json_schema")}]

    def _checked(self, name: str, arguments: Mapping[str, Any] | str | None) -> dict[str, Any]:
        if name not in self:
            message = f"there is no tool {name}: use one of {', '.join(self._tools)}"
            raise errors.UnknownTool({"code": "unknown_tool", "message": message})
        try:
            given = json.loads(arguments) if arguments and isinstance(arguments, str) else arguments or {}
            encode(given).encode()
        except ValueError as error:
            message = f"the arguments are not JSON: {error}"
            raise errors.InvalidArgument({"code": "invalid_argument", "message": message}) from error
        if not isinstance(given, Mapping):
            raise errors.InvalidArgument({"code": "invalid_argument", "message": "the arguments must be an object"})
        return {**given, **self._fixed.get(_api_name(name), {})}


def for_model(outcome: Reply | errors.CellsError) -> str:
    """The text of an MCP reply, or of an error, which the model can often mend."""
    if isinstance(outcome, errors.CellsError):
        return encode({"error": outcome.details})
    return encode(outcome["error"]) if "error" in outcome else str(outcome["result"]["content"][0]["text"])
