"""Durable cells, whole processes: loading, waking, starting, the size of a worker, and admitting rules."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from bench import mcp, systems
from bench.harness import ROOT, BenchError, Command, Options, execute, heading, measure, row

RULEBOOK = ROOT.parent / "examples" / "discount_rules.pl"
CROWD = 100


class Home:
    """An empty CELLS_HOME, and the commands that run in it."""

    def __init__(self, options: Options) -> None:
        self.cells = options.cells
        path = options.scratch / "home"
        shutil.rmtree(path, ignore_errors=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("CELLS_")}
        self.env["CELLS_HOME"] = str(path)

    def seconds(self, *arguments: str | Path, shows: str = "") -> float:
        return seconds([self.cells, *arguments], shows, self.env)

    @contextmanager
    def awake(self, namespaces: Sequence[str], goal: str, shows: str) -> Iterator[tuple[int, list[int]]]:
        """A server that has answered the goal in each cell: its process id, and those of its workers."""
        with mcp.connected([self.cells, "mcp"], self.env) as session:
            for namespace in namespaces:
                reply, _ = session.call("logic_query", {"namespace": namespace, "prolog": goal})
                if shows not in str(reply):
                    raise BenchError(f"`{goal}` gave {reply}")
            host = session.server.pid
            yield host, [int(pid) for pid in execute(["pgrep", "-P", str(host)]).stdout.split()]


def seconds(command: Command, shows: str = "", env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    output = execute(command, env).stdout
    elapsed = time.perf_counter() - start
    if shows not in output:
        raise BenchError(f"{command} printed {output!r}, without {shows!r}")
    return elapsed


def mebibytes(pid: int, file: str, field: str) -> float:
    """One figure of a live process. Only Linux has these."""
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


def swipl(goal: str) -> Command:
    return [systems.swipl_path(), "-f", "none", "-g", goal, "-t", "halt"]


def report(work: str, unit: str, ours: float, theirs: float) -> None:
    row(work, unit, f"{ours:,.2f}", f"{theirs:,.2f}", f"{theirs / ours:.2f}")


def compare(work: str, ours: Callable[[], float], theirs: Callable[[], float], runs: int) -> None:
    """The median of runs that take turns."""
    mine, peer = zip(*((ours(), theirs()) for _ in range(runs)), strict=True)
    report(work, "ms", statistics.median(mine) * 1000, statistics.median(peer) * 1000)


def write_facts(options: Options) -> tuple[Path, int]:
    count = 100_000 if options.quick else 1_000_000
    path = options.scratch / "facts.pl"
    facts = (
        f"attribute(entity_{n // 5}, field_{n % 5}, {f'value_{n % 977}' if n % 2 else n}).\n" for n in range(count)
    )
    path.write_text("".join(facts))
    return path, count


def load(options: Options) -> None:
    facts, count = write_facts(options)
    compare(
        f"load {count:,} facts, against consult",
        lambda: Home(options).seconds("load", "big", facts),
        lambda: seconds(swipl(f"consult('{facts}')")),
        options.runs,
    )


def wake(options: Options) -> None:
    facts, count = write_facts(options)
    home = Home(options)
    home.seconds("load", "big", facts)
    execute(swipl(f"qcompile('{facts}')"))
    # The store finds facts by their first argument. For any other, the worker loads the predicate.
    for argument, goal, answer in [
        ("first", "attribute(entity_12346, field_2, V)", "61732"),
        ("last", "attribute(V, field_2, 61732)", "entity_12346"),
    ]:
        peer = swipl(f"load_files('{facts.with_suffix('.qlf')}', []), {goal}, print(V)")
        compare(
            f"wake {count:,} facts and find one by its {argument} argument, against .qlf",
            partial(home.seconds, "query", "big", goal, shows=answer),
            partial(seconds, peer, answer),
            max(options.runs, 5),
        )
        with home.awake(["big"], goal, answer) as (host, workers):
            peak = sum(mebibytes(pid, "status", "VmHWM") for pid in [host, *workers])
        report("the same, peak memory of host and worker", "MiB", peak, measure(peer).mebibytes)


def start(options: Options) -> None:
    home = Home(options)
    home.seconds("load", "shop", RULEBOOK)
    compare(
        "cells query on the rulebook, against swipl -g halt",
        lambda: home.seconds("query", "shop", "final_price(o7, P)", shows="48000"),
        lambda: seconds(swipl("halt")),
        101,
    )


def crowd(options: Options) -> None:
    home, namespaces = Home(options), [f"shop{n}" for n in range(CROWD)]
    for namespace in namespaces:
        home.seconds("load", namespace, RULEBOOK)
    with home.awake(namespaces, "final_price(o7, P)", "48000") as (_, workers):
        if len(workers) != CROWD:
            raise BenchError(f"{len(workers)} workers are awake, of {CROWD}")
        ours = statistics.mean(mebibytes(pid, "smaps_rollup", "Pss") for pid in workers)
    with ExitStack() as stack:
        idle, pipe = swipl("writeln(ready), flush_output, get_char(_)"), subprocess.PIPE
        peers = [stack.enter_context(subprocess.Popen(idle, stdin=pipe, stdout=pipe)) for _ in range(CROWD)]
        if not all(peer.stdout and peer.stdout.readline() for peer in peers):
            raise BenchError("a SWI-Prolog process did not start")
        theirs = statistics.mean(mebibytes(peer.pid, "smaps_rollup", "Pss") for peer in peers)
    report(f"a worker among {CROWD}, against an idle process: proportional set size", "MiB", ours, theirs)


def rules(options: Options) -> None:
    """A tree of predicates of two rules each. Every tenth is recursive."""
    path, lines = options.scratch / "rules.pl", ["edge(a, b).\nscore(a, 1).\nr0(X, Y) :- edge(X, Y).\n"]
    for n in range(1, 2500):
        lines.append(f"r{n}(X, Y) :- r{n // 2}(X, Y), score(X, S), S > {n}.\n")
        lines.append(f"r{n}(X, Y) :- edge(X, Z), {f'r{n}' if n % 10 == 0 else 'edge'}(Z, Y), \\+ score(Y, {n}).\n")
    path.write_text("".join(lines) + "top(X) :- r7(X, _).\n")

    def consult() -> float:
        return seconds(swipl(f"consult('{path}')"))

    runs = max(options.runs, 5)
    compare("load 5,000 rules, against consult", lambda: Home(options).seconds("load", "r", path), consult, runs)
    home, numbers = Home(options), iter(range(runs))
    home.seconds("load", "r", path)
    compare(
        "admit one more from a cold start, against that consult",
        lambda: home.seconds("assert", "r", f"extra{next(numbers)}(X) :- r2000(X, _)"),
        consult,
        runs,
    )


def run(options: Options) -> None:
    parts = [part for part in (load, wake, start, crowd, rules) if not options.only or part.__name__ in options.only]
    if not parts:
        raise BenchError("--only names none of load, wake, start, crowd, rules")
    versions = systems.versions(options.cells, systems.swipl_path())
    heading("Cells: durable, encrypted and certified", versions, ["Work", "Unit", "Cells", "SWI-Prolog", "Ratio"])
    for part in parts:
        part(options)
    print()
