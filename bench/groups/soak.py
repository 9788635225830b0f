"""A steady mixed load through `cells serve`, to show that nothing grows with time.

It runs for an hour, or ten minutes with `--quick`, and only when named. The figures are read from /proc, so this
needs Linux. Retention is two minutes, so that the store reaches its plateau early.
"""

import json
import statistics
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bench.groups.cells import RULEBOOK, Home, mebibytes
from bench.groups.server import GOAL, Served, serving
from bench.harness import BenchError, Options, heading, row

SETTINGS = """
[limits]
steps = 100_000
[workers]
idle_seconds = 5
[storage]
history_seconds = 120
log_seconds = 120
"""
ROUND_SECONDS = 0.5
SAMPLES = 30
# Each figure, and by how much it may rise beyond a tenth: that much is the noise of a single sample.
SLACK = {"Server MiB": 0.5, "Workers MiB": 2, "Descriptors": 4, "Threads": 4, "Processes": 2, "Database MiB": 0.5}


class Load:
    """The calls of one round. Every reply is checked."""

    def __init__(self, server: Served) -> None:
        self.server, self.link, self.calls = server, server.connect(), 0
        self.headers = {"Authorization": f"Bearer {server.key}"}
        self.seen: dict[str, Any] = {}
        self.call("logic.constrain", "game", prolog=":- dynamic ping/2, pong/1.")
        answer = "(retractall(pong(_)), assertz(pong(N)))"
        self.call("triggers.set", "game", name="answer", when="ping(latest, N)", then=answer)
        self.call("logic.assert", "clock", facts=["tick(0)"])
        tick = "(retract(tick(N)), M is N + 1, assertz(tick(M)))"
        self.call("schedules.set", "clock", name="tick", every=2, then=tick)
        self.call("logic.constrain", "full", prolog=":- use_module(library(clpfd)). half(X, Y) :- X #= 2 * Y.")

    def call(self, tool: str, namespace: str, shows: str = "", **arguments: object) -> dict[str, Any]:
        self.calls += 1
        self.link.request("POST", f"/v1/tools/{tool}", json.dumps({"namespace": namespace, **arguments}), self.headers)
        response = self.link.getresponse()
        text = response.read().decode()
        if shows not in text or (response.status != 200 and not shows):
            raise BenchError(f"{tool} on {namespace} with {arguments} gave {text[:300]}")
        reply: dict[str, Any] = json.loads(text)
        return reply

    def round(self, number: int) -> None:
        for step in range(3):
            self.call("logic.assert", "state", facts=[f"level({step}, value_{number})"], key=[1])
        self.call("logic.query", "state", f'"value_{number}"', prolog="level(2, V)")
        self.call("logic.assert", "brief", facts=[f"visit(guest_{number})"], ttl=3)
        self.call("logic.query", "default", "48000", prolog=GOAL)
        self.call("logic.query", "default", "syntax_error", prolog=f"broken_{number}(")
        self.call("logic.query", "default", "exception", prolog=f"throw(ball_{number})")
        self.call("logic.assert", "game", facts=[f"ping(latest, {number})"], key=[1])
        while True:
            reply = self.call("logic.watch", "game", prolog="pong(N)", wait=30, **self.seen)
            self.seen = {"since": reply["revision"], "epoch": reply["epoch"]}
            if {"N": number} in reply["gained"]:
                break
            if not reply["gained"] and not reply["reset"]:
                raise BenchError(f"the trigger did not answer ping({number}): {reply}")
        if number % 4 == 0:
            self.call("logic.query", "default", "limit_exceeded", prolog="between(1, inf, X), X < 0")
            self.call("logic.query", "full", f'"Y":{number}', prolog=f"half({2 * number}, Y)")
            self.call("logic.assert", f"passing_{number}", facts=[f"item({item})" for item in range(50)])
            self.call("logic.query", f"passing_{number}", '"X":49', prolog="item(X)")
            self.call("logic.drop", f"passing_{number}")
            self.vanish(number)

    def check_steady(self) -> None:
        """A load that piled up facts would rightly take more and more memory."""
        for namespace in ("state", "brief", "game", "clock"):
            if (facts := self.call("logic.reflect", namespace)["facts"]) > 100:
                raise BenchError(f"the load has left {facts} facts in {namespace}")

    def vanish(self, number: int) -> None:
        """A client that leaves in the middle of a long poll."""
        with closing(self.server.connect()) as link:
            watch = {"namespace": "default", "prolog": GOAL, "since": 1, "wait": 60}
            link.request("POST", "/v1/tools/logic.watch", json.dumps(watch), self.headers)
            self.call("logic.query", "brief", f"guest_{number}", prolog="visit(G)")


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, file.read_text().split())
    return [*children, *(below for child in children for below in descendants(child))]


def sample(pid: int, folder: Path) -> list[float]:
    """The figures of SLACK. Memory is the anonymous part, since the system takes back mapped files as it likes."""
    workers, memory = descendants(pid), 0.0
    for worker in workers:
        with suppress(OSError, StopIteration):
            memory += mebibytes(worker, "status", "RssAnon")
    descriptors, threads = (len(list(Path(f"/proc/{pid}/{part}").iterdir())) for part in ("fd", "task"))
    disk = sum(file.stat().st_size for file in folder.glob("cells.db*")) / 2**20
    return [mebibytes(pid, "status", "RssAnon"), memory, descriptors, threads, len(workers), disk]


def run(options: Options) -> None:
    home, seconds = Home(options), 600 if options.quick else 3600
    home.seconds("load", "default", RULEBOOK)
    heading("A steady mixed load", [f"{seconds // 60} minutes"], ["Minute", "Calls", *SLACK])
    samples: list[list[float]] = []
    with serving(home, SETTINGS) as server:
        load, number, start = Load(server), 0, time.monotonic()
        while len(samples) < SAMPLES:
            began = time.monotonic()
            load.round(number)
            number += 1
            time.sleep(max(0, began + ROUND_SECONDS - time.monotonic()))
            if began - start >= (len(samples) + 1) * seconds / SAMPLES:
                samples.append(sample(server.pid, Path(home.env["CELLS_HOME"])))
                row(f"{(began - start) / 60:.1f}", f"{load.calls:,}", *(f"{figure:.1f}" for figure in samples[-1]))
        load.check_steady()
        load.link.close()
    # The first third is left out: caches fill, and nothing has expired yet.
    third, grown = SAMPLES // 3, []
    for (name, slack), column in zip(SLACK.items(), zip(*samples, strict=True), strict=True):
        middle, last = statistics.median(column[third : 2 * third]), statistics.median(column[2 * third :])
        if last > middle * 1.1 + slack:
            grown.append(f"{name} from {middle:.1f} to {last:.1f}")
    if grown:
        raise BenchError(f"from the middle third of the run to the last, these grew: {', '.join(grown)}")
    print("\nFlat: from the middle third of the run to the last, no median grew by more than a tenth and its noise.\n")
