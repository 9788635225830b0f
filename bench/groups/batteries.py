"""Batteries in a cell: the time to install each, and its main predicates at a realistic size and at ten times that."""

import http.client
import json
import re
import subprocess
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

from bench.groups.cells import Home
from bench.harness import ROOT, BenchError, Options, execute, heading, row

Call = Callable[[str, dict[str, object]], float]


@contextmanager
def serving(options: Options) -> Iterator[Call]:
    """Calls a tool of a private server, and gives the milliseconds that it took."""
    pipe, command = subprocess.PIPE, [str(options.cells), "serve", "--private"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=Home(options).env, text=True) as server:
        assert server.stdout
        address = json.loads(server.stdout.readline())
        headers = {"Authorization": f"Bearer {address['key']}", "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(urlsplit(address["url"]).netloc)) as connection:

            def call(tool: str, arguments: dict[str, object]) -> float:
                body, start = json.dumps(arguments), time.perf_counter()
                connection.request("POST", f"/v1/tools/{tool}", body, headers)
                reply = json.load(connection.getresponse())
                elapsed = time.perf_counter() - start
                if "error" in reply or reply.get("results") == []:
                    raise BenchError(f"{tool} with {body[:300]} gave {reply}")
                return elapsed * 1000

            yield call


def program(workload: dict[str, Any], size: int) -> str:
    each = (workload["each"].format(i=i, j=i + 1, half=i // 2, k=i % 10, tenth=i // 10) for i in range(1, size + 1))
    text = "\n".join([workload.get("once", "").format(n=size), *each])
    return re.sub(r"\br\(", "relation(", re.sub(r"\ba\(", "attribute(", text))


def measure(call: Call, battery: str, workload: dict[str, Any], runs: int) -> None:
    sizes, installs = [workload["size"], workload["size"] * 10], []
    for size in sizes:
        namespace = f"{battery} {size}"
        installs.append(call("batteries.install_many", {"namespace": namespace, "ids": [battery]}))
        call("logic.constrain", {"namespace": namespace, "prolog": program(workload, size)})
    for goal in workload["goals"]:
        times = []
        for size in sizes:
            counted = f"aggregate_all(count, ({goal.format(n=size)}), _Count), _Count > 0"
            query: dict[str, object] = {"namespace": f"{battery} {size}", "prolog": counted}
            # The first run also wakes the cell and compiles the rules.
            times.append(min(call("logic.query", query) for _ in range(runs + 1)))
        figures = [f"{min(installs):.1f}", f"{sizes[0]:,}", f"{times[0]:.1f}", f"{times[1]:.1f}"]
        row(battery, f"`{goal}`", *figures, f"{times[1] / times[0]:.1f}")


def run(options: Options) -> None:
    workloads = tomllib.loads((ROOT / "batteries" / "workloads.toml").read_text())
    listed = json.loads(execute([options.cells, "battery", "search", "--json"], Home(options).env).stdout)
    if unmatched := {battery["id"] for battery in listed["results"]} ^ set(workloads):
        raise BenchError(f"these have a battery or a workload, and not both: {', '.join(sorted(unmatched))}")
    version = execute([options.cells, "--version"]).stdout.strip()
    columns = ["Battery", "Goal", "Install, ms", "Size", "ms", "ms at ten times the size", "Growth"]
    heading("Batteries: in an awake cell, over HTTP", [version], columns)
    with serving(options) as call:
        for battery, workload in workloads.items():
            if not options.only or battery in options.only:
                measure(call, battery, workload, options.runs)
    print()
