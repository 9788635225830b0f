"""The clients: a game's batch against a 60 Hz frame, and the Python package against a raw HTTP call.

It needs LuaJIT with LuaSocket, and httpx: run it as `.venv/bin/python -m bench clients`.
`--only` takes either of batch and python.
"""

import asyncio
import importlib.util
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from bench.groups.cells import RULEBOOK, Home
from bench.groups.server import ANSWER, GOAL, QUERY, Served, serving, sync_micros
from bench.harness import ROOT, BenchError, Options, execute, heading, require, row

CLIENTS = ROOT.parent / "clients"
QUARTER_FRAME_MS = 1000 / 60 / 4
WARM_UP = 50
# The bench sends as fast as it can, and an installation's usual rate is that of a game.
SETTINGS = "[server.onramp]\nenabled = true\nrate = 100_000"


def batch(options: Options, home: Home, server: Served) -> None:
    batches = 300 if options.quick else 2000
    environment = {
        "CELLS_URL": f"http://{server.address}",
        "HOME": str(options.scratch),
        "LUA_PATH": f"{CLIENTS}/lua/?.lua;{CLIENTS}/lua/?/init.lua;;",
    }
    sync = f"the disk syncs in {sync_micros(Path(home.env['CELLS_HOME'])) / 1000:.2f} ms"
    notes = [f"LuaJIT on loopback, {batches} batches", f"a quarter of a frame is {QUARTER_FRAME_MS:.2f} ms", sync]
    heading("A batch of twenty", notes, ["Operations", "Median, ms", "99th percentile, ms"])
    for writes in (10, 20, 0):
        command = [require("luajit", "luajit"), str(ROOT / "clients/batch.lua"), str(writes), str(batches + WARM_UP)]
        times = [float(line) * 1000 for line in execute(command, environment).stdout.split()[WARM_UP:]]
        figures = statistics.median(times), statistics.quantiles(times, n=100)[98]
        row(f"{writes} writes, {20 - writes} d20 rulings", *(f"{figure:.2f}" for figure in figures))
    print()


async def race(name: str, rounds: int, *ways: Callable[[], object]) -> None:
    """The package and the raw call take turns, and must give the same rows."""
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(rounds + WARM_UP):
        answers = []
        for way, taken in zip(ways, times, strict=True):
            start = time.perf_counter()
            answer = way()
            answers.append(await answer if isinstance(answer, Awaitable) else answer)
            taken.append(time.perf_counter() - start)
        if answers[0] != answers[1] or not answers[0]:
            raise BenchError(f"{name}: the answers differ or are empty")
    ours, raw = (statistics.median(taken[WARM_UP:]) * 1e6 for taken in times)
    row(name, f"{ours:,.0f}", f"{raw:,.0f}", f"{ours / raw - 1:+.0%}")


def find_package() -> None:
    """Lets `logic_cells` be imported from the checkout."""
    if not importlib.util.find_spec("httpx"):
        raise BenchError("httpx is missing: run the bench with .venv/bin/python")
    sys.path.insert(0, str(CLIENTS / "python"))


async def python(options: Options, server: Served) -> None:
    find_package()
    import httpx
    import logic_cells

    rounds, url = 200 if options.quick else 1500, f"http://{server.address}"
    headers = {"Authorization": f"Bearer {server.key}"}
    many = "between(1, 1000, N)"
    heading("Python", [f"httpx {httpx.__version__}", "medians"], ["Call", "logic_cells, µs", "httpx alone, µs", "Adds"])
    with logic_cells.connect(url, server.key) as cells, httpx.Client(headers=headers) as http:
        cells.load("default", RULEBOOK.read_text())
        server.post(QUERY, {"prolog": GOAL}, ANSWER)

        def raw(goal: str) -> Callable[[], object]:
            return lambda: http.post(url + QUERY, json={"prolog": goal}).json()["results"]

        await race("the rulebook's query", rounds, lambda: list(cells.query("default", GOAL)), raw(GOAL))
        await race("a thousand rows", rounds // 5, lambda: list(cells.query("default", many)), raw(many))

    async with logic_cells.connect_async(url, server.key) as later, httpx.AsyncClient(headers=headers) as client:

        async def ours() -> object:
            return await (await later.query("default", GOAL)).all()

        async def theirs() -> object:
            return (await client.post(url + QUERY, json={"prolog": GOAL})).json()["results"]

        await race("the rulebook's query, async", rounds, ours, theirs)
    print()


def run(options: Options) -> None:
    home = Home(options)
    with serving(home, SETTINGS) as server:
        if not options.only or "batch" in options.only:
            batch(options, home, server)
        if not options.only or "python" in options.only:
            asyncio.run(python(options, server))
