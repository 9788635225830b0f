"""The gateway: a call from a proof against one from outside, a cached call, and what policy and accounts add.

Build first with `cargo build --release --bin cells --example gateway_overhead`.
"""

import statistics
from collections.abc import Callable
from pathlib import Path

from bench import systems
from bench.groups.cells import Home, seconds, swipl
from bench.groups.writes import client
from bench.harness import BenchError, Options, execute, heading, row

POLICY = """
forbid (principal == Agent::"clerk", action == Action::"write_rules", resource);
forbid (principal == Agent::"support", action, resource is Cell) unless { resource.name like "support_*" };
"""
PROGRAM = """
fetch(K, R) :- call_tool('store.get', [collection-rates, key-K], R).
cached(K, R) :- call_tool_cached('store.get', [collection-rates, key-K], R).
stored(K, R) :- record('store.get', [collection-rates, key-K], R).
"""
KEYS = 100


def medians(rounds: int, *ways: Callable[[], float]) -> list[float]:
    """The ways take turns."""
    turns = [[way() for way in ways] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def report(work: str, ours: float, against: str, theirs: float) -> None:
    row(work, f"{ours:,.2f}", against, f"{theirs:,.2f}", f"{ours / theirs:.2f}")


def calls(home: Home) -> None:
    with client([home.cells, "mcp"], home.env) as call:

        def query(goal: str) -> Callable[[], float]:
            return lambda: call("logic_query", {"prolog": f"{goal} -> true ; throw(wrong)"}) * 1000

        def each(goal: str, times: int) -> Callable[[], float]:
            loop = query(f"forall((between(1, {times // KEYS}, _), between(1, {KEYS}, _K)), {goal})")
            return lambda: loop() / times

        for key in range(1, KEYS + 1):
            call("store_put", {"collection": "rates", "key": key, "value": {"rate": 3}})
        outside, one, none, hit = medians(
            300,
            lambda: call("store_get", {"collection": "rates", "key": 7}) * 1000,
            query("fetch(7, [rate-3])"),
            query("price(7, 7)"),
            query("cached(7, [rate-3])"),
        )
        report("one `store.get` from a proof, less its query", one - none, "from outside", outside)
        (many,) = medians(5, each("fetch(_K, [rate-3])", 1000))
        report("each of 1,000 from a proof", many, "from outside", outside)
        report("a query of one cached call", hit, "a query of one fact", none)
        cached, stored = medians(7, each("cached(_K, [rate-3])", 500_000), each("stored(_K, [rate-3])", 500_000))
        report("each of 500,000 cached calls", cached, "a fact of the same shape", stored)


def overhead(home: Home, setting: str) -> None:
    program = home.cells.parent / "examples" / "gateway_overhead"
    if not program.exists():
        raise BenchError(f"{program} is missing: cargo build --release --example gateway_overhead")
    governed, bare = map(float, execute([program, home.env["CELLS_HOME"]], home.env).stdout.split())
    report(f"a point query, {setting}", governed, "with no gateway", bare)
    whole, halt = medians(
        20,
        lambda: home.seconds("query", "default", "price(7, P)", shows="7") * 1e6,
        lambda: seconds(swipl("true")) * 1e6,
    )
    report(f"`cells query`, {setting}", whole, "starting SWI-Prolog", halt)


def run(options: Options) -> None:
    home, source = Home(options), options.scratch / "gateway.pl"
    records = (f"record('store.get', [collection-rates, key-{key}], [rate-3]).\n" for key in range(1, KEYS + 1))
    source.write_text(PROGRAM + "".join(records) + "".join(f"price({n}, {n}).\n" for n in range(1000)))
    home.seconds("load", "default", source)
    versions = systems.versions(options.cells, systems.swipl_path())
    heading("The gateway", versions, ["Work", "µs", "Against", "µs", "Ratio"])
    calls(home)
    overhead(home, "default policy")
    folder = Path(home.env["CELLS_HOME"])
    (folder / "policy.cedar").write_text(POLICY)
    overhead(home, "a policy file")
    (folder / "cells.toml").write_text("[credits]\nmetered = true\n")
    home.seconds("credits", "grant", "1000000")
    overhead(home, "a policy file and a balance")
