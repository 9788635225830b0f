"""Search, resources and the prompt, through the official MCP client."""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

CELL = "my cell/é"


async def main():
    server = StdioServerParameters(
        command=sys.argv[1], args=["mcp"], env=dict(os.environ)
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def call(tool, **arguments):
            result = await session.call_tool(tool, {"namespace": CELL, **arguments})
            assert not result.is_error, result
            return result.structured_content

        async def found(text):
            return [
                hit["text"]
                for hit in (await call("logic_search", text=text))["results"]
            ]

        await call("logic_assert", facts=["likes(ada, quiz)", "likes(bo, golf)"])
        await asyncio.sleep(3)
        assert "likes(ada, quiz)" in await found("zqiu")
        await call("logic_forget", pattern="likes(ada, _)")
        assert "quiz" not in str(await found("quiz"))
        await call(
            "logic_query", prolog="retract(likes(bo, golf)), assertz(likes(bo, judo))"
        )
        assert [text for text in await found("bo golf judo") if "(" in text] == [
            "likes(bo, judo)"
        ]

        (resource,) = (await session.list_resources()).resources
        assert resource.name == CELL
        summary = json.loads(
            (await session.read_resource(resource.uri)).contents[0].text
        )
        assert [it["predicate"] for it in summary["predicates"]] == ["likes/2"]
        (prompt,) = (await session.list_prompts()).prompts
        advice = (await session.get_prompt(prompt.name)).messages[0].content.text
        tools = {tool.name for tool in (await session.list_tools()).tools}
        named = {
            word.strip(".,:") for word in advice.split() if word.startswith("logic_")
        }
        assert named
        assert named <= tools

        await call("logic_clear")
        assert "judo" not in str(await found("judo"))


asyncio.run(main())
