"""Live cells: how soon a change is told or acted on, a served rule beside a query, and the cost of waiting.

Processor time is read from /proc, so this needs Linux.
"""

import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from bench.groups.cells import RULEBOOK, Home
from bench.groups.server import CONNECTIONS, GOAL, QUERY, Served, serving
from bench.harness import BenchError, Options, heading, row

WATCH = "/v1/tools/logic.watch"
IDLE_SECONDS = 3


def delay(server: Served, namespace: str, goal: str, commits: int, rounds: int) -> str:
    """From sending a write of ping/1 until a long poll that waits for `goal` has its reply."""
    times = []
    with closing(server.connect()) as poll, closing(server.connect()) as writer:
        for number in range(rounds):
            watch = {"namespace": namespace, "prolog": goal, "since": 1 + number * commits, "wait": 30}
            poll.request("POST", WATCH, json.dumps(watch), {"Authorization": f"Bearer {server.key}"})
            time.sleep(0.02)
            start = time.perf_counter()
            server.post(QUERY, {"namespace": namespace, "prolog": f"assertz(ping({number}))"}, "revision", writer)
            reply = json.load(poll.getresponse())
            times.append((time.perf_counter() - start) * 1e3)
            if reply.get("gained") != [{"N": number}]:
                raise BenchError(f"the watch gave {reply}")
    return f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"


def furnish(server: Served, namespace: str) -> None:
    """A cell with a trigger that answers each ping."""
    with closing(server.connect()) as link:
        rules = {"namespace": namespace, "prolog": ":- dynamic ping/1, pong/1."}
        server.post("/v1/tools/logic.constrain", rules, "revision", link)
        trigger = {"namespace": namespace, "name": "answer", "when": "ping(N)", "then": "assertz(pong(N))"}
        server.post("/v1/tools/triggers.set", trigger, "active", link)


def idle_cost(server: Served) -> str:
    def ticks() -> int:
        fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    time.sleep(1)
    before = ticks()
    time.sleep(IDLE_SECONDS)
    share = (ticks() - before) / os.sysconf("SC_CLK_TCK") / IDLE_SECONDS
    threads = len(list(Path(f"/proc/{server.pid}/task").iterdir()))
    return f"{share:.1%} of a core, {threads} threads"


def run(options: Options) -> None:
    home = Home(options)
    rounds, cells, polls = (30, 1000, 200) if options.quick else (200, 10_000, 900)
    home.seconds("load", "default", RULEBOOK)
    heading("Live cells", ["over HTTP on loopback, with a key and a policy"], ["What", "Measured"])
    with serving(home, "[workers]\nawake = 16\n") as server:
        server.post("/v1/tools/logic.constrain", {"namespace": "plain", "prolog": ":- dynamic ping/1."}, "revision")
        row("a write, to its watcher", delay(server, "plain", "ping(N)", 1, rounds))
        furnish(server, "echo")
        row("a write, through a trigger, to the watcher of its action", delay(server, "echo", "pong(N)", 2, rounds))
        exposure = {"rule": "final_price", "modes": "+order:atom, -price:number"}
        server.post("/v1/tools/reactor.expose", exposure, "/r/final_price")
        for name, path, body in [
            ("a query", QUERY, {"prolog": GOAL}),
            ("the rule served", "/r/final_price", {"order": "o7"}),
        ]:
            row(f"{name}, {CONNECTIONS} connections", f"{server.wrk(path, body, CONNECTIONS, 2)['rate']:,.0f} a second")
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda number: furnish(server, f"cell{number}"), range(cells)))
    with serving(home) as server, ExitStack() as stack:
        row(f"a new server, idle, with {cells:,} cells that have a trigger", idle_cost(server))
        for number in range(polls):
            watch = json.dumps({"namespace": f"cell{number}", "since": 1, "wait": 60})
            link = stack.enter_context(closing(server.connect()))
            link.request("POST", WATCH, watch, {"Authorization": f"Bearer {server.key}"})
            time.sleep(0.002)
        row(f"the same, while {polls} long polls wait", idle_cost(server))
