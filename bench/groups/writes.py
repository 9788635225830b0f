"""A memory under load: durable writes over MCP, loading tables, and a fact that is overwritten without end.

The peer is the reference MCP memory server: `npm install -g @modelcontextprotocol/server-memory`.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from bench import mcp, systems
from bench.groups.cells import Home
from bench.harness import BenchError, Command, Options, heading, require, row

CONSTRAINTS = """
single_valued(balance/2, [1]).
integrity_violation(overdrawn(A)) :- balance(A, N), N < 0.
integrity_violation(unknown(A)) :- balance(A, _), \\+ account(A).
"""

NOTES = ["written in Rust", "owned by the platform team"]

Call = Callable[[str, dict[str, object]], float]


@contextmanager
def client(command: Command, env: dict[str, str]) -> Iterator[Call]:
    """Calls the tools of an MCP server, one at a time, and gives the milliseconds that each took."""
    with mcp.connected(command, env) as session:
        yield lambda tool, arguments: session.call(tool, arguments)[1] * 1000


def median(write: Callable[[int], float], runs: int) -> float:
    """After three that warm up."""
    return statistics.median([write(number) for number in range(runs + 3)][3:])


def report(work: str, unit: str, ours: float, against: str, theirs: float) -> None:
    row(work, unit, f"{ours:,.2f}", against, f"{theirs:,.2f}", f"{theirs / ours:.2f}")


def memory_graph(options: Options) -> tuple[Path, int]:
    """A file of the reference server, and how many entities it has."""
    size = 10_000 if options.quick else 100_000
    graph = options.scratch / "memory.jsonl"
    lines = [{"type": "entity", "name": f"e{n}", "entityType": "service", "observations": NOTES} for n in range(size)]
    lines += [{"type": "relation", "from": f"e{n}", "to": f"e{n // 2}", "relationType": "calls"} for n in range(size)]
    graph.write_text("\n".join(map(json.dumps, lines)))
    return graph, size


def peer(options: Options) -> None:
    graph, size = memory_graph(options)
    home = Home(options)
    home.seconds("load", "default", graph)

    def facts(name: str) -> list[object]:
        entity = {"type": "entity", "name": name, "attributes": {"type": "service"}}
        return [entity, *({"entity": name, "attribute": "observation", "value": note} for note in NOTES)]

    with client([home.cells, "mcp"], home.env) as call:
        ours = median(lambda n: call("logic_assert", {"facts": facts(f"new{n}")}), 500)
    server = require("mcp-server-memory", "@modelcontextprotocol/server-memory from npm")
    with client([server], {**os.environ, "MEMORY_FILE_PATH": str(graph)}) as call:
        entities = ({"name": f"new{n}", "entityType": "service", "observations": NOTES} for n in count())
        theirs = median(lambda _: call("create_entities", {"entities": [next(entities)]}), 11)
    report(f"add an entity to {size:,}, synced", "ms", ours, "server-memory, not synced", theirs)


def growth(options: Options) -> None:
    home, sizes = Home(options), (1000, 100_000 if options.quick else 1_000_000)
    for size in sizes:
        facts = options.scratch / f"accounts{size}.pl"
        facts.write_text("".join(f"account(a{n}). balance(a{n}, 1).\n" for n in range(size // 2)))
        home.seconds("load", f"plain{size}", facts)
        facts.write_text(facts.read_text() + CONSTRAINTS)
        home.seconds("load", f"guarded{size}", facts)
    with client([home.cells, "mcp"], home.env) as call:
        for kind, work in (("plain", "a write"), ("guarded", "a write with a key and two integrity rules")):
            times: dict[int, list[float]] = {size: [] for size in sizes}
            for number in range(1000):
                for size in sizes:
                    fact = f"balance(a{number * 7919 % (size // 2)}, {number + 2})"
                    times[size].append(call("logic_assert", {"namespace": f"{kind}{size}", "facts": [fact]}))
            small, large = (statistics.median(times[size]) for size in sizes)
            report(f"{work}, at {sizes[1]:,} facts", "ms", large, "at 1,000 facts", small)


def table(options: Options) -> None:
    size = 100_000 if options.quick else 1_000_000
    rows = [(f"company_{n // 3}", f"company_{n}", str(n % 100), f"{n % 977}.5") for n in range(size)]
    csv, prolog = options.scratch / "owns.csv", options.scratch / "owns.pl"
    csv.write_text("owner,company,percent,value\n" + "".join(",".join(fields) + "\n" for fields in rows))
    prolog.write_text("".join(f"owns({','.join(fields)}).\n" for fields in rows))

    def load(file: Path) -> float:
        return Home(options).seconds("load", "default", file, shows=f"stored {size} ") * 1000

    ours, theirs = zip(*((load(csv), load(prolog)) for _ in range(max(options.runs, 5))), strict=True)
    report(f"load {size:,} CSV rows", "ms", statistics.median(ours), "as Prolog facts", statistics.median(theirs))


def overwrite(options: Options) -> None:
    """A commit for each value. That takes minutes, so the home is best put in memory, by TMPDIR."""
    times, home = 10_000 if options.quick else 1_000_000, Home(options)
    folder = Path(home.env["CELLS_HOME"])
    home.seconds("assert", "fresh", "single_valued(score/2, [1])", f"score(player, {times - 1})")
    home.seconds("assert", "worn", "single_valued(score/2, [1])")
    (folder / "cells.toml").write_text("[storage]\nhistory_seconds = 1\n")
    with client([home.cells, "mcp"], home.env) as call:
        for number in range(times):
            call("logic_assert", {"namespace": "worn", "facts": [f"score(player, {number})"]})
        # History is swept once a minute, by whoever writes.
        while (
            subprocess.run(
                [home.cells, "query", "worn", "true", "--as-of", str(times)],
                env=home.env,
                capture_output=True,
                check=False,
            ).returncode
            == 0
        ):
            time.sleep(5)
            call("logic_assert", {"namespace": "other", "facts": [f"tick({time.time()})"]})

    def wake(cell: str) -> float:
        return home.seconds("query", cell, "score(player, S)", shows=str(times - 1)) * 1000

    worn, fresh = zip(*((wake("worn"), wake("fresh")) for _ in range(21)), strict=True)
    report(f"wake after {times:,} overwrites", "ms", statistics.median(worn), "a new cell", statistics.median(fresh))
    stored = "SELECT SUM(LENGTH(sealed)) FROM (SELECT sealed FROM documents UNION ALL SELECT sealed FROM pages)"
    with closing(sqlite3.connect(folder / "cells.db")) as database:
        (size,) = database.execute(stored).fetchone()
    row("the same, all that its cells take", "KiB", f"{size / 1024:,.1f}", "", "", "")


def run(options: Options) -> None:
    parts = [part for part in (peer, growth, table, overwrite) if not options.only or part.__name__ in options.only]
    if not parts:
        raise BenchError("--only names none of peer, growth, table, overwrite")
    columns = ["Work", "Unit", "Cells", "Against", "That", "Ratio"]
    heading("Memory: writes and files", systems.versions(options.cells), columns)
    for part in parts:
        part(options)
    print()
