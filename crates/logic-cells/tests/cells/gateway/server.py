"""An MCP server on the official SDK, as an upstream. Usage: server.py stdio|http"""

import asyncio
import os
import socket
import sys
import threading

import uvicorn
from mcp.server import MCPServer

server = MCPServer("shop")


@server.tool()
def rate(zone: str) -> dict[str, str | int]:
    """Gives a zone's rate."""
    return {"zone": zone, "rate": len(zone)}


@server.tool()
def order(items: list[str], options: dict[str, str] | None) -> str:
    return f"{type(items).__name__} {type(options).__name__}"


@server.tool()
def fail() -> str:
    raise ValueError("out of stock")


@server.tool()
def closed() -> str:
    """Is never allowed."""
    return "reached"


@server.tool()
def huge() -> str:
    return "x" * 100_000


@server.tool()
async def slow() -> str:
    await asyncio.sleep(60)
    return "late"


@server.tool()
def environment() -> dict[str, str]:
    return dict(os.environ)


@server.tool()
def crash() -> str:
    os._exit(1)


def end_with_input():
    sys.stdin.read()
    os._exit(0)


if sys.argv[1] == "stdio":
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    threading.Thread(target=end_with_input, daemon=True).start()
    config = uvicorn.Config(server.streamable_http_app(), access_log=False)
    uvicorn.Server(config).run(sockets=[listener])
