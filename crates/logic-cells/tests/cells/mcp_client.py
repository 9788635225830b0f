"""Scenarios for `cells mcp`, on the official client. Usage: mcp_client.py CELLS SCENARIO"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

import jsonschema
from mcp import Client, MCPError, StdioServerParameters

CELLS, SCENARIO = sys.argv[1:]
PROTOCOLS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


class Host:
    """Starts servers that share one home, as an agent's host does."""

    def __init__(self, mode):
        self.mode = mode
        self.home = Path(os.environ["CELLS_HOME"]) / mode
        self.home.mkdir()

    def connect(self, *options):
        server = StdioServerParameters(
            command=CELLS, args=["mcp", *options], env={"CELLS_HOME": str(self.home)}
        )
        return Client(server, mode=self.mode, read_timeout_seconds=60)


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    reply = json.loads(result.content[0].text)
    assert result.is_error == fails, reply
    assert reply == result.structured_content
    return reply


async def remembers(host):
    edges = ["depends_on(api, auth)", "depends_on(web, api)", "depends_on(auth, web)"]
    rules = "affects(A, B) :- depends_on(B, A). affects(A, C) :- affects(A, B), depends_on(C, B)."
    numbers = [2**70, -(2**200), 0.1]
    async with host.connect() as today:
        assert today.protocol_version == PROTOCOLS[host.mode]
        assert (await call(today, "logic_assert", facts=edges))["asserted_count"] == 3
        await call(
            today,
            "logic_assert",
            facts=[{"entity": "x", "attribute": "n", "value": numbers}],
        )
        await call(today, "logic_constrain", prolog=rules)
    async with host.connect() as tomorrow:
        reply = await call(tomorrow, "logic_ask", prolog="affects(auth, X)")
        assert sorted(row["X"] for row in reply["results"]) == ["api", "auth", "web"]
        assert (await call(tomorrow, "logic_query", prolog="attribute(x, n, N)"))[
            "results"
        ] == [{"N": numbers}]
        typo = await call(tomorrow, "logic_ask", fails=True, prolog="depend_on(X, Y)")
        assert typo["error"]["code"] == "unknown_predicate"


async def lists(host):
    async with host.connect() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert 10 <= len(tools) <= 14
        assert all(
            tools[name].annotations.read_only_hint
            for name in ("logic_ask", "logic_reflect")
        )
        for name in (
            "logic_query",
            "logic_batch",
            "logic_forget",
            "logic_clear",
            "logic_drop",
        ):
            assert not tools[name].annotations.read_only_hint
            assert tools[name].annotations.destructive_hint
        assert tools["logic_assert"].annotations.destructive_hint is False
        try:
            await client.call_tool("logic_qeury", {})
        except MCPError as error:
            assert "logic.query" in str(error)
        else:
            raise AssertionError("an unknown tool was called")
    async with host.connect("--tools", "all") as client:
        for tool in (await client.list_tools()).tools:
            schema = tool.input_schema
            jsonschema.Draft202012Validator.check_schema(schema)
            assert re.fullmatch(r"[a-z_]{1,64}", tool.name)
            assert tool.description
            assert schema["type"] == "object"
            assert not {"oneOf", "anyOf", "allOf"} & schema.keys()
            assert '"$' not in json.dumps(schema)
            for parameter in schema["properties"].values():
                assert isinstance(parameter["type"], str)
                assert parameter["description"]


async def pages(host):
    budget = 1000

    async def fitting(client, tool, **arguments):
        reply = await call(client, tool, **arguments)
        assert (
            len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False))
            <= 3 * budget
        ), reply
        return reply

    async def follow(client, tool, field, **arguments):
        parts = [await fitting(client, tool, **arguments)]
        while not parts[-1]["complete"]:
            parts.append(
                await fitting(client, tool, cursor=parts[-1]["cursor"], **arguments)
            )
        assert len(parts) > 1
        return [item for part in parts for item in part[field]]

    async with host.connect("--token-budget", str(budget)) as client:
        facts = [f"n({n})" for n in range(600)] + [f"p{n}(a)" for n in range(60)]
        stored = await fitting(client, "logic_assert", facts=facts)
        assert stored["asserted_count"] == len(facts)
        assert stored["truncated"]
        for tool in ("logic_ask", "logic_query"):
            assert await follow(client, tool, "results", prolog="n(X)") == [
                {"X": n} for n in range(600)
            ]
        names = {
            held["predicate"]
            for held in await follow(client, "logic_reflect", "predicates")
        }
        assert names >= {"n/1"} | {f"p{n}/1" for n in range(60)}
        exported = "".join(await follow(client, "logic_export", "prolog"))
        assert (
            await fitting(client, "logic_import", namespace="copy", prolog=exported)
        )["asserted_count"] == 660
        huge = await fitting(
            client, "logic_ask", prolog="numlist(1, 50000, L), write(L)"
        )
        assert huge["truncated"]
        assert not huge["complete"]
        await fitting(
            client, "logic_batch", ops=[{"op": "query", "prolog": "n(X)"}] * 20
        )
        await fitting(client, "logic_import", fails=True, prolog="a b.\n" * 2000)


async def stops(host):
    spin = "between(1, inf, N), N < 0"
    limits = host.home / "cells.toml"
    limits.write_text("[limits]\nsteps = 100000\n")
    async with host.connect() as client:
        await call(client, "logic_assert", facts=["p(1)"])
        assert (await call(client, "logic_ask", fails=True, prolog=spin))["error"][
            "limit"
        ] == "steps"
        assert (await call(client, "logic_ask", prolog="p(X)"))["results"] == [{"X": 1}]
    # With no limit in reach, only the cancellation can free the one worker.
    limits.write_text(
        "[limits]\nsteps = 1000000000000000\nseconds = 3600\n[workers]\nawake = 1\n"
    )
    async with host.connect() as client:
        runaway = asyncio.create_task(
            call(client, "logic_query", prolog=f"assertz(p(2)), {spin}")
        )
        await asyncio.sleep(0.3)
        runaway.cancel()
        await call(client, "logic_query", prolog="assertz(p(3))")
        assert (await call(client, "logic_ask", prolog="p(X)"))["results"] == [
            {"X": 1},
            {"X": 3},
        ]


async def only_reads(host):
    writes = {
        "logic_assert": {"facts": ["p(2)"]},
        "logic_constrain": {"prolog": "p(2) :- true."},
        "logic_import": {"prolog": "p(2)."},
        "logic_query": {"prolog": "assertz(p(2))"},
        "logic_batch": {"ops": [{"op": "forget", "pattern": "p(1)"}]},
        "logic_forget": {"pattern": "p(1)"},
        "logic_clear": {},
        "logic_drop": {},
    }
    async with host.connect() as writer, host.connect("--read-only") as reader:
        await call(writer, "logic_assert", facts=["p(1)"])
        assert all(
            tool.annotations.read_only_hint
            for tool in (await reader.list_tools()).tools
        )
        for tool, arguments in writes.items():
            assert (await call(reader, tool, fails=True, **arguments))["error"][
                "code"
            ] == "forbidden"
        assert (await call(reader, "logic_ask", prolog="p(X)"))["results"] == [{"X": 1}]


for protocol in PROTOCOLS:
    asyncio.run(globals()[SCENARIO](Host(protocol)))
