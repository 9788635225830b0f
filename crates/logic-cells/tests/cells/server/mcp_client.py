"""The official MCP client against `cells serve`. Usage: mcp_client.py URL KEY KEY_OF_ANOTHER_WHO_ONLY_READS"""

import asyncio
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

URL, KEY, READER = sys.argv[1:]


@asynccontextmanager
async def connect(path, key, mode):
    async with (
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
        ) as http,
        Client(
            streamable_http_client(URL + path, http_client=http), mode=mode
        ) as client,
    ):
        yield client, http


async def until(http, line):
    async with asyncio.timeout(30):
        while line not in (await http.get(URL + "/metrics")).text.splitlines():
            await asyncio.sleep(0.02)


async def main():
    for mode, version in [("auto", "2026-07-28"), ("legacy", "2025-11-25")]:
        async with connect("/mcp", KEY, mode) as (client, _):
            assert client.protocol_version == version
            assert "logic_assert" in [
                tool.name for tool in (await client.list_tools()).tools
            ]
            result = await client.call_tool("logic_ask", {"prolog": "p(X)"})
            assert result.structured_content["results"] == [{"X": 1}]
        async with connect("/servers/local/mcp", READER, mode) as (client, _):
            assert "logic_assert" not in [
                tool.name for tool in (await client.list_tools()).tools
            ]
            for tool, arguments, code in [
                ("logic_ask", {"prolog": "p(X)"}, "unknown_predicate"),
                ("logic_assert", {"facts": ["p(2)"]}, "forbidden"),
            ]:
                assert (await client.call_tool(tool, arguments)).structured_content[
                    "error"
                ]["code"] == code
    async with connect("/mcp", KEY, "auto") as (client, http):
        call = asyncio.create_task(
            client.call_tool("logic_ask", {"prolog": "repeat, fail"})
        )
        await until(http, "cells_calls_running 1")
        call.cancel()
        await until(http, "cells_calls_running 0")


asyncio.run(main())
