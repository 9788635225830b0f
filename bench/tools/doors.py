"""The four ways to call a tool. Each gives the tool's reply."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from bench import mcp
from bench.groups.cells import Home
from bench.groups.clients import find_package
from bench.groups.server import serving
from bench.harness import execute
from bench.tools.cases import TRANSLATION, Reply

Call = Callable[[str, dict[str, object]], Reply]


def configure(home: Home, settings: str) -> None:
    (Path(home.env["CELLS_HOME"]) / "cells.toml").write_text(settings)


@contextmanager
def command_line(home: Home, settings: str) -> Iterator[Call]:
    configure(home, settings)
    yield lambda tool, given: json.loads(execute([home.cells, "call", tool, json.dumps(given)], home.env).stdout)


@contextmanager
def model_context(home: Home, settings: str) -> Iterator[Call]:
    configure(home, settings)
    with mcp.connected([home.cells, "mcp", "--tools", "all"], home.env) as session:
        yield lambda tool, given: session.call(tool.replace(".", "_"), given)[0]["structuredContent"]


@contextmanager
def http(home: Home, settings: str) -> Iterator[Call]:
    with serving(home, settings) as server, closing(server.connect()) as link:
        yield lambda tool, given: json.loads(server.post(f"/v1/tools/{tool}", given, connection=link))


@contextmanager
def python(home: Home, settings: str) -> Iterator[Call]:
    find_package()
    import logic_cells

    with serving(home, settings) as server, logic_cells.connect(f"http://{server.address}", server.key) as cells:
        yield lambda tool, given: cells.call(tool, **given)


Door = Callable[[Home, str], AbstractContextManager[Call]]
DOORS: dict[str, Door] = {"CLI": command_line, "MCP": model_context, "HTTP": http, "Python": python}


class Translator(BaseHTTPRequestHandler):
    """A language model that takes no time, so that only our own part is timed."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"choices": [{"message": {"content": json.dumps(TRANSLATION)}, "finish_reason": "stop"}]})
        head = f"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write((head + body).encode())


@contextmanager
def translator() -> Iterator[str]:
    """Gives the settings that name it."""
    with HTTPServer(("127.0.0.1", 0), Translator) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield f'[language]\nurl = "http://127.0.0.1:{model.server_port}/v1"\nmodel = "fixed"\n'
        finally:
            model.shutdown()
