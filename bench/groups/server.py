"""The server: throughput beside SWI-Prolog, many cells awake and asleep, and one tenant's effect on another.

`--only` takes any of throughput, crowd and neighbours. Memory is read from /proc, so crowd needs Linux.
"""

import json
import os
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socket import SHUT_RDWR

from bench import systems
from bench.groups.cells import RULEBOOK, Home
from bench.groups.gateway import POLICY
from bench.harness import ROOT, BenchError, Command, Options, execute, heading, require, row

GOAL, ANSWER = "final_price(o7, P)", "48000"
QUERY = "/v1/tools/logic.query"
CONNECTIONS = 32


@dataclass(frozen=True)
class Served:
    """A running server, as the holder of one key sees it."""

    address: str
    pid: int
    key: str

    def connect(self) -> HTTPConnection:
        return HTTPConnection(self.address, timeout=120)

    def post(self, path: str, body: object, shows: str = "", connection: HTTPConnection | None = None) -> str:
        link = connection or self.connect()
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        link.request("POST", path, json.dumps(body), headers)
        reply = link.getresponse().read().decode()
        if connection is None:
            link.close()
        if shows not in reply:
            raise BenchError(f"{path} gave {reply[:300]}, without {shows!r}")
        return reply

    def wrk(self, path: str, body: object, connections: int, seconds: int, shows: str = ANSWER) -> dict[str, float]:
        """The rate, and the percentiles in µs, of a request whose answer is checked first."""
        self.post(path, body, shows)
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s", "-s", str(ROOT / "server/post.lua")]
        command = [require("wrk", "wrk"), *options, f"http://{self.address}{path}", "--", self.key, json.dumps(body)]
        figures: dict[str, float] = json.loads(execute(command).stdout.splitlines()[-1])
        if figures["failed"] or not figures["rate"]:
            raise BenchError(f"requests to {path} failed: {figures}")
        return figures


@contextmanager
def started(command: Command, env: dict[str, str] | None = None, key: str = "none") -> Iterator[Served]:
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout
            _, found, address = process.stdout.readline().strip().partition("listening on http://")
            if not found:
                raise BenchError(f"{command} did not start")
            yield Served(address, process.pid, key)
        finally:
            process.kill()


def new_key(home: Home, user: str) -> str:
    return execute([home.cells, "keys", "create", "--user", user], home.env).stdout.strip()


@contextmanager
def serving(home: Home, settings: str = "") -> Iterator[Served]:
    """With a key, a policy file and the default store."""
    key, folder = new_key(home, "local"), Path(home.env["CELLS_HOME"])
    (folder / "policy.cedar").write_text(POLICY)
    (folder / "cells.toml").write_text(settings)
    with started([home.cells, "serve", "--listen", "127.0.0.1:0"], home.env, key) as server:
        yield server


def sync_micros(folder: Path) -> float:
    times = []
    with (folder / "sync").open("wb", buffering=0) as file:
        for _ in range(200):
            file.write(bytes(4096))
            start = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def throughput(options: Options) -> None:
    home, seconds = Home(options), 2 if options.quick else 3
    home.seconds("load", "default", RULEBOOK)
    with ExitStack() as stack:

        def peer(name: str) -> Served:
            return stack.enter_context(started(systems.swipl(ROOT / "server/peers.pl", f"{name}('{RULEBOOK}')")))

        ways = {
            "`cells serve`": (stack.enter_context(serving(home)), QUERY, {"prolog": GOAL}),
            "a bare SWI-Prolog handler": (peer("bare"), "/", {"prolog": GOAL}),
            "Pengines": (peer("pengines"), "/pengine/create", {"ask": GOAL, "format": "json"}),
        }
        rounds = [
            [server.wrk(path, body, CONNECTIONS, seconds) for server, path, body in ways.values()]
            for _ in range(options.runs)
        ]
    notes = [
        *systems.versions(options.cells, systems.swipl_path()),
        f"a sync takes {sync_micros(options.scratch):.0f} µs",
    ]
    columns = ["Server", "Requests a second", "Median ms", "99th percentile ms", "Ours over it"]
    heading(f"The rulebook query at {CONNECTIONS} connections, medians of {options.runs}", notes, columns)
    medians = [
        [statistics.median(run[figure] for run in runs) for figure in ("rate", "p50", "p99")]
        for runs in zip(*rounds, strict=True)
    ]
    for name, (rate, p50, p99) in zip(ways, medians, strict=True):
        row(name, f"{rate:,.0f}", f"{p50 / 1000:.1f}", f"{p99 / 1000:.1f}", f"{medians[0][0] / rate:.2f}")


def footprint(server: Served) -> list[str]:
    """Its workers, and the MiB of them all, where a shared page counts once."""
    listed = subprocess.run(["pgrep", "-P", str(server.pid)], capture_output=True, text=True, check=False)
    workers = listed.stdout.split()
    lines = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in [str(server.pid), *workers])
    kib = sum(int(text.split("\nPss:")[1].split()[0]) for text in lines)
    return [f"{len(workers):,}", f"{kib / 1024:,.0f}"]


def each(server: Served, count: int, path: str, text: str, shows: str) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: server.post(path, {"namespace": f"c{n}", "prolog": text}, shows), range(count)))


def crowd(options: Options) -> None:
    home, rules = Home(options), RULEBOOK.read_text()
    awake, asleep = (100, 1000) if options.quick else (1000, 10_000)
    heading("Many cells, each with the rulebook", systems.versions(options.cells), ["Cells", "Workers", "MiB"])

    with serving(home) as server:
        row("none", *footprint(server))
        each(server, asleep, "/v1/tools/logic.constrain", rules, '"revision":1')
    with serving(home) as server:
        row(f"{asleep:,} asleep", *footprint(server))
        each(server, awake, QUERY, GOAL, ANSWER)
        row(f"{awake:,} of them awake", *footprint(server))


class SlowTool(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(1)
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}")


@contextmanager
def pestering(server: Served, bodies: list[Callable[[int], object]]) -> Iterator[None]:
    """Keeps one query under way for each of the bodies, which is given its number in turn."""
    links, done = [server.connect() for _ in bodies], threading.Event()

    def pester(link: HTTPConnection, body: Callable[[int], object]) -> None:
        with suppress(OSError, HTTPException):
            for turn, _ in enumerate(iter(done.is_set, True)):
                server.post(QUERY, body(turn), connection=link)

    with ThreadPoolExecutor(len(bodies)) as pool:
        for link, body in zip(links, bodies, strict=True):
            link.connect()
            pool.submit(pester, link, body)
        try:
            time.sleep(0.5)
            yield
        finally:
            done.set()
            for link in links:
                link.sock.shutdown(SHUT_RDWR)
    time.sleep(0.3)


def neighbours(options: Options) -> None:
    home, facts, big = Home(options), 200_000 if options.quick else 1_000_000, options.scratch / "big.pl"
    big.write_text("".join(f"edge(n{n}, n{n + 1}).\n" for n in range(facts)))
    home.seconds("load", "big", big)
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowTool) as tool:
        threading.Thread(target=tool.serve_forever, daemon=True).start()
        upstream = f'[upstream.slow]\nurl = "http://127.0.0.1:{tool.server_port}"\nallow = ["get"]\n'
        # A cell that is not in constant use sleeps, so each pause in the large one's queries is followed by a wake.
        with serving(home, f"[workers]\nidle_seconds = 0.05\n{upstream}") as noisy:
            quiet = Served(noisy.address, noisy.pid, new_key(home, "quiet"))
            quiet.post("/v1/tools/logic.constrain", {"prolog": RULEBOOK.read_text()}, '"revision":1')
            compare(options, noisy, quiet, facts)
        tool.shutdown()


def compare(options: Options, noisy: Served, quiet: Served, facts: int) -> None:
    def after_sleep(turn: int) -> object:
        time.sleep(0.1)
        return {"namespace": "big", "prolog": f"edge(X, n{turn})"}

    def in_cells(goal: str, cells: int) -> list[Callable[[int], object]]:
        def body(cell: int) -> Callable[[int], object]:
            return lambda _: {"namespace": f"c{cell}", "prolog": goal}

        return [body(n % cells) for n in range(CONNECTIONS)]

    slow = "call_tool('slow.get', [], R)"
    noisy.post(QUERY, {"prolog": slow}, '"R":[]')
    noisy.post(QUERY, after_sleep(1), '"X":"n0"')
    nuisances: dict[str, list[Callable[[int], object]]] = {
        "one runaway query": in_cells("repeat, fail", 1)[:1],
        f"{CONNECTIONS} runaway queries in 8 cells": in_cells("repeat, fail", 8),
        f"{CONNECTIONS} proofs that wait on a slow tool": in_cells(slow, 8),
        f"wakes of {facts:,} facts": [after_sleep],
    }

    def p99() -> float:
        return quiet.wrk(QUERY, {"prolog": GOAL}, 1, 1 if options.quick else 2)["p99"]

    columns = ["The other tenant runs", "99th percentile µs", "Alone, just before", "Ratio"]
    heading("One tenant's rulebook queries, one at a time, beside another's", systems.versions(options.cells), columns)
    for name, bodies in nuisances.items():
        pairs = []
        for _ in range(options.runs):
            alone = p99()
            with pestering(noisy, bodies):
                pairs.append((p99(), alone))
        beside, alone = (statistics.median(column) for column in zip(*pairs, strict=True))
        row(name, f"{beside:,.0f}", f"{alone:,.0f}", f"{beside / alone:.2f}")


def run(options: Options) -> None:
    parts = [part for part in (throughput, crowd, neighbours) if not options.only or part.__name__ in options.only]
    if not parts:
        raise BenchError("--only names none of throughput, crowd, neighbours")
    for part in parts:
        part(options)
        print()
