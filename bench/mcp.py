"""A client of any MCP server on standard input and output."""

import json
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench.harness import BenchError, Command


@dataclass(frozen=True)
class Session:
    server: subprocess.Popen[str]

    def send(self, message: Mapping[str, object]) -> str:
        assert self.server.stdout
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)
        return str(self.server.stdout.readline()) if "id" in message else ""

    def call(self, tool: str, arguments: Mapping[str, object]) -> tuple[dict[str, Any], float]:
        """The result of a call, which must succeed, and the seconds that it took to arrive."""
        start = time.perf_counter()
        reply = self.send({"id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        elapsed = time.perf_counter() - start
        result = json.loads(reply or "{}").get("result")
        if result is None or result.get("isError"):
            raise BenchError(f"{tool} {arguments} gave {reply!r}")
        return result, elapsed


@contextmanager
def connected(command: Command, env: Mapping[str, str]) -> Iterator[Session]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, env=env, text=True) as server:
        session = Session(server)
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}}
        session.send({"id": 0, "method": "initialize", "params": hello})
        session.send({"method": "notifications/initialized"})
        yield session
