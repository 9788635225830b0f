"""A node on a local PostgreSQL beside one on SQLite, the database's work for each request, and what a cell takes.

`--only` takes throughput or sizes. CPU time and memory are read from /proc, so both need Linux.
"""

import statistics
import time
from dataclasses import replace

from bench import systems
from bench.groups.cells import RULEBOOK, Home
from bench.groups.server import ANSWER, CONNECTIONS, GOAL, QUERY, each, footprint, serving, sync_micros
from bench.harness import BenchError, Options, heading, row
from bench.postgresql import Database, database

CELLS = 32  # as in post.lua
WRITTEN = '"revision":'


def home_on(options: Options, server: Database | None) -> Home:
    home = Home(replace(options, scratch=options.scratch / ("postgresql" if server else "sqlite")))
    if server:
        home.env["CELLS_DATABASE_URL"] = server.url
    return home


def load(home: Home, writes: bool, cell: str, connections: int, seconds: int) -> float:
    """Requests a second, from a node that has just started."""
    with serving(home) as node:
        if not writes:
            return node.wrk(QUERY, {"namespace": cell, "prolog": GOAL}, connections, seconds)["rate"]
        body = {"namespace": cell, "facts": [f"seen(t{time.time_ns()}_TURN)"]}
        return node.wrk("/v1/tools/logic.assert", body, connections, seconds, WRITTEN)["rate"]


def throughput(options: Options) -> None:
    seconds = 1 if options.quick else 3
    loads = {
        "reads of one cell": (False, "c0", CONNECTIONS),
        f"reads of {CELLS} cells": (False, "cCELL", CONNECTIONS),
        "reads, one at a time": (False, "c0", 1),
        "writes to one cell": (True, "w0", CONNECTIONS),
        f"writes to {CELLS} cells": (True, "wCELL", CONNECTIONS),
        "writes, one at a time": (True, "w0", 1),
    }
    with database() as server:
        sqlite, postgresql = home_on(options, None), home_on(options, server)
        for home in (sqlite, postgresql):
            with serving(home) as node:
                each(node, CELLS, "/v1/tools/logic.constrain", RULEBOOK.read_text(), WRITTEN)
                node.post("/v1/tools/logic.constrain", {"namespace": "cCELL", "prolog": RULEBOOK.read_text()}, WRITTEN)
        version, fsync = server.sql("SELECT current_setting('server_version'), current_setting('fsync')")
        notes = [*systems.versions(options.cells), f"PostgreSQL {version} with fsync {fsync}"]
        notes.append(f"a sync takes {sync_micros(options.scratch):.0f} µs")
        columns = ["Load", "SQLite", "PostgreSQL", "Ratio", "Statements", "Transactions", "WAL bytes", "CPU µs"]
        title = f"Requests a second at {CONNECTIONS} connections, and PostgreSQL's work for each"
        heading(f"{title}, medians of {options.runs}", notes, columns)
        for name, shape in loads.items():
            runs = []
            for _ in range(options.runs):
                alone, before = load(sqlite, *shape, seconds), server.work()
                rate = load(postgresql, *shape, seconds)
                time.sleep(0.2)
                work = [(new - old) / (rate * seconds) for old, new in zip(before, server.work(), strict=True)]
                runs.append([alone, rate, rate / alone, *work])
            medians = map(statistics.median, zip(*runs, strict=True))
            row(name, *(f"{figure:,.{digits}f}" for figure, digits in zip(medians, [0, 0, 2, 2, 2, 0, 0], strict=True)))


def sizes(options: Options) -> None:
    cells, awake = (500, 50) if options.quick else (10_000, 500)
    with database() as server:
        home = home_on(options, server)

        def stored() -> tuple[int, int]:
            """The bytes of all but the log, and those of the log, indexes and free space included."""
            total = "sum(pg_total_relation_size(relid)) FILTER (WHERE relname {} 'log')"
            rest, log = server.sql(f"SELECT {total.format('<>')}, {total.format('=')} FROM pg_stat_user_tables")
            return int(rest), int(log)

        heading(f"{cells:,} cells, each with the rulebook", systems.versions(options.cells), ["What", "Bytes"])
        with serving(home) as node:
            before = stored()
            each(node, cells, "/v1/tools/logic.constrain", RULEBOOK.read_text(), WRITTEN)
        row("a cell, in the database", f"{(stored()[0] - before[0]) / cells:,.0f}")
        with serving(home) as node:
            idle, before = footprint(node), stored()
            each(node, awake, QUERY, GOAL, ANSWER)
            mib = [float(figures[1].replace(",", "")) for figures in (idle, footprint(node))]
            row("an awake cell, in a node's memory", f"{(mib[1] - mib[0]) * 2**20 / awake:,.0f}")
            each(node, cells, QUERY, GOAL, ANSWER)
        row("a query, in the log", f"{(stored()[1] - before[1]) / (awake + cells):,.0f}")


def run(options: Options) -> None:
    parts = [part for part in (throughput, sizes) if not options.only or part.__name__ in options.only]
    if not parts:
        raise BenchError("--only names none of throughput, sizes")
    for part in parts:
        part(options)
        print()
