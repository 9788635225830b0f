"""Every tool through the CLI, MCP, HTTP and Python on cells of three sizes, by how far each is from its due growth.

It needs httpx: run it as `.venv/bin/python -m bench tools`. `--only` takes any of CLI, MCP, HTTP and Python, and
`huge` for the main reads and writes on ten million facts. A server's cell is awake, and each command wakes it anew.
"""

import json
import statistics
import time
from dataclasses import dataclass, field
from functools import partial

from bench import systems
from bench.groups.cells import Home
from bench.groups.clients import find_package
from bench.harness import BenchError, Options, execute, heading, row
from bench.tools import cases
from bench.tools.cases import Growth, Reply
from bench.tools.doors import DOORS, Call, translator

# Differences under a millisecond are those of a sync or of the scheduler.
NOISE_MS = 1.0
# A case is counted as far off if it is this many times from its due.
FAR = 3.0


@dataclass
class Case:
    growth: Growth
    ms: dict[str, dict[int, float]] = field(default_factory=dict)

    def excess(self, door: str) -> float:
        """How many times its due it takes on the largest cell, going by the smallest if flat, or else the one before."""
        times = self.ms[door]
        *smaller, largest = sorted(times)
        if self.growth is Growth.FLAT:
            return max(times[largest], NOISE_MS) / max(times[smaller[0]], NOISE_MS)
        return times[largest] / (max(times[smaller[-1]], NOISE_MS) * largest / smaller[-1])

    def worst(self) -> float:
        return max(map(self.excess, self.ms))


@dataclass(frozen=True)
class Stopwatch:
    """Keeps the fastest time of each case, through one door on one cell."""

    results: dict[str, Case]
    door: str
    size: int
    call: Call

    def time(self, growth: Growth, case: str, /, shows: str = "", **arguments: object) -> Reply:
        start = time.perf_counter()
        reply = self.call(case.split()[0], arguments)
        elapsed = (time.perf_counter() - start) * 1000
        if reply.get("error") or shows not in str(reply):
            raise BenchError(f"{case} by {self.door} on {self.size} facts gave {str(reply)[:500]}, without {shows!r}")
        times = self.results.setdefault(case, Case(growth)).ms.setdefault(self.door, {})
        times[self.size] = min(elapsed, times.get(self.size, elapsed))
        return reply


def measure(options: Options, doors: list[str], sizes: list[int], is_main_only: bool) -> dict[str, Case]:
    results: dict[str, Case] = {}
    file = options.scratch / "cell.pl"
    with translator() as settings:
        for size in sizes:
            with file.open("w") as text:
                text.writelines(cases.program(size))
            for door in doors:
                home = Home(options)
                home.seconds("load", "default", file)
                with DOORS[door](home, settings) as call:
                    watch = Stopwatch(results, door, size, call)
                    flat, whole = partial(watch.time, Growth.FLAT), partial(watch.time, Growth.CELL)
                    # The first turn builds the cell's stored indexes, and in a server wakes it.
                    for turn in range(max(options.runs, 2)):
                        (cases.main_calls if is_main_only else cases.repeatable)(flat, whole, turn)
                    if not is_main_only:
                        cases.final(flat, whole)
                        check_all_are_timed(home, results)
    return results


def check_all_are_timed(home: Home, results: dict[str, Case]) -> None:
    table = {tool["name"] for tool in json.loads(execute([home.cells, "tools", "--json"], home.env).stdout)["tools"]}
    if missing := table - {case.split()[0] for case in results}:
        raise BenchError(f"bench/tools/cases.py has no case for {', '.join(sorted(missing))}")


def figure(ms: float) -> str:
    return f"{ms:,.1f}" if ms < 10 else f"{ms:,.0f}"


def report(options: Options, results: dict[str, Case], doors: list[str], sizes: list[int]) -> None:
    notes = [*systems.versions(options.cells), f"ms on {' / '.join(f'{size:,}' for size in sizes)} facts"]
    heading("Tools, worst first", notes, ["Tool", "Should grow", *doors, "Times its due"])
    for name, case in sorted(results.items(), key=lambda item: -item[1].worst()):
        times = (" / ".join(figure(case.ms[door][size]) for size in sizes) for door in doors)
        row(name, case.growth.value, *times, f"{case.worst():,.1f} ({max(doors, key=case.excess)})")
    print()
    columns = ["Through", "Should grow", "Cases", "Median ms", f"Over {FAR:.0f} times their due"]
    heading("Tools, in short", notes, columns)
    for door in doors:
        for growth in Growth:
            alike = {name: case for name, case in results.items() if case.growth is growth}
            medians = (figure(statistics.median(case.ms[door][size] for case in alike.values())) for size in sizes)
            far = sum(case.excess(door) > FAR for case in alike.values())
            row(door, growth.value, str(len(alike)), " / ".join(medians), str(far))
    print()


def run(options: Options) -> None:
    if unknown := set(options.only) - {*DOORS, "huge"}:
        raise BenchError(f"--only takes {', '.join(DOORS)} and huge, and not {', '.join(sorted(unknown))}")
    doors = [door for door in DOORS if door in options.only] or list(DOORS)
    if "Python" in doors:
        find_package()
    is_huge = "huge" in options.only
    sizes = [100, 10_000, 100_000] if options.quick else [100, 100_000, 1_000_000]
    if is_huge:
        sizes = [100, sizes[-1], sizes[-1] * 10]
    report(options, measure(options, doors, sizes, is_huge), doors, sizes)
