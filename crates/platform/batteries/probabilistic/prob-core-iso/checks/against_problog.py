"""Compares probability/3 with ProbLog on generated programs, or times the two."""

import argparse
import importlib
import itertools
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

BATTERY = Path(__file__).resolve().parents[1]
RULES = [BATTERY.parents[3] / "cell/system/core/core.pl", *BATTERY.glob("*.pl")]
TOLERANCE = 1e-9
REPORT = """
prob_rule(warm, 0.5) :- warm ; \\+ cold.
prob_rule(cold, 0.5).
report :-
    probability(warm, _),  % Leaves start-up out of the time.
    statistics(cputime, Start),
    findall(Goal-P, ( asked(Goal, Given), probability(Goal, Given, P) ), Answers),
    statistics(cputime, End),
    forall(member(Goal-P, Answers), format('~q ~15e~n', [Goal, P])),
    Seconds is End - Start,
    format('seconds ~6f~n', [Seconds]).
"""


@dataclass
class Program:
    """One program, in ProbLog's notation and in the battery's."""

    theirs: list[str] = field(default_factory=list)
    ours: list[str] = field(default_factory=list)

    def plain(self, clause: str) -> None:
        self.theirs.append(f"{clause}.")
        self.ours.append(f"{clause}.")

    def weighted(self, heads: list[tuple[float, str]], body: str = "") -> None:
        end = f" :- {body}." if body else "."
        self.theirs.append("; ".join(f"{p}::{head}" for p, head in heads) + end)
        if len(heads) == 1:
            self.ours.append(f"prob_rule({heads[0][1]}, {heads[0][0]}){end}")
        else:
            pairs = ", ".join(f"{p}-{head}" for p, head in heads)
            self.ours.append(f"prob_choice([{pairs}]){end}")

    def ask(self, goals: list[str], evidence: list[str]) -> None:
        self.theirs += [f"query({goal})." for goal in goals]
        self.theirs += [f"evidence({goal})." for goal in evidence]
        self.ours += [f"asked({goal}, [{', '.join(evidence)}])." for goal in goals]


def weight(rng: random.Random, most: int = 95) -> float:
    return rng.randint(5, most) / 100


def layered(rng: random.Random) -> Program:
    """Layers of predicates, recursive within a layer and negated only from above."""
    program = Program()
    for item in "abc":
        program.plain(f"item({item})")
        program.weighted([(weight(rng), f"p0({item})")])
        program.weighted([(weight(rng), f"q0({rng.choice('abc')})")])
    for _ in range(5):
        link = f"link({rng.choice('abc')},{rng.choice('abc')})"
        program.weighted([(weight(rng), link)])
    for layer in (1, 2):
        heads = [f"p{layer}(X)", f"q{layer}(X)"]
        for head in heads * 2:
            body = [
                rng.choice(["item(X), Y = X", "link(X,Y)", "link(Y,X)"]),
                "item(X), item(Y)",
            ]
            for _ in range(rng.randint(0, 2)):
                level = rng.randint(0, layer)
                sign = "\\+ " if level < layer and rng.random() < 0.4 else ""
                body.append(f"{sign}{rng.choice('pq')}{level}({rng.choice('XYa')})")
            text = ", ".join(body)
            match rng.randrange(3):
                case 0:
                    program.plain(f"{head} :- {text}")
                case 1:
                    program.weighted([(weight(rng), head)], text)
                case _:
                    program.weighted([(weight(rng, 50), h) for h in heads], text)
    evidence = rng.choice([[], ["p0(a)"], ["\\+ p0(b)", "seen"]])
    program.weighted([(0.1, "seen")])
    program.weighted([(0.8, "seen")], "q2(_)")
    program.ask(["p2(_)", "q2(a)", "p1(_)", "p0(c)"], evidence)
    return program


def grid(rng: random.Random, rows: int, columns: int, both_ways: bool) -> Program:
    """The reliability of a network, from corner to corner."""
    program = Program()
    for row, column in itertools.product(range(rows), range(columns)):
        for down, right in ((row, column + 1), (row + 1, column)):
            if down < rows and right < columns:
                edge = f"edge(n{row}_{column},n{down}_{right})"
                program.weighted([(weight(rng), edge)])
    program.plain("link(X,Y) :- edge(X,Y)")
    if both_ways:
        program.plain("link(X,Y) :- edge(Y,X)")
    program.plain("path(X,Y) :- link(X,Y)")
    program.plain("path(X,Y) :- link(X,Z), path(Z,Y)")
    program.ask([f"path(n0_0,n{rows - 1}_{columns - 1})"], [])
    return program


def bayesian(rng: random.Random, size: int) -> Program:
    """Each node has a full table over two of the four nodes before it."""
    program = Program()
    for node in range(size):
        parents = rng.sample(range(max(0, node - 4), node), min(node, 2))
        for signs in itertools.product(["", "\\+ "], repeat=len(parents)):
            body = ", ".join(f"{s}v{p}" for s, p in zip(signs, parents, strict=True))
            program.weighted([(weight(rng), f"v{node}")], body)
    program.ask([f"v{size // 2}"], [f"v{size - 1}", "\\+ v1"])
    return program


def problog(program: Program) -> dict[str, float]:
    """The answers, and under `seconds` the time from text to answers."""
    evaluatable = importlib.import_module("problog").get_evaluatable()
    parse = importlib.import_module("problog.program").PrologString
    start = time.perf_counter()
    answers = evaluatable.create_from(parse("\n".join(program.theirs))).evaluate()
    seconds = time.perf_counter() - start
    return {str(goal): p for goal, p in answers.items()} | {"seconds": seconds}


def battery(program: Program, command: list[str]) -> dict[str, float]:
    rules = [file.read_text("utf-8") for file in RULES]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "whole.pl"
        file.write_text("\n".join([*rules, *sorted(program.ours), REPORT]), "utf-8")
        output = subprocess.check_output(
            [word.replace("FILE", str(file)) for word in command],
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=120,
        )
    return {goal: float(p) for goal, p in map(str.split, output.splitlines())}


def difference(ours: dict[str, float], theirs: dict[str, float]) -> float:
    goals = (ours.keys() | theirs.keys()) - {"seconds"}
    return max(abs(ours.get(goal, 0) - theirs.get(goal, 0)) for goal in goals)


def compare(count: int, engines: dict[str, list[str]]) -> float:
    # ProbLog fails on a few of these programs, though all are stratified.
    faults = importlib.import_module("problog.eval_nodes").NegativeCycle, AssertionError
    worst = 0.0
    for seed in range(count):
        rng = random.Random(seed)
        match seed % 10:
            case 0:
                program = grid(rng, 2, 3, both_ways=True)
            case 1:
                program = bayesian(rng, 8)
            case _:
                program = layered(rng)
        try:
            theirs = problog(program)
        except faults as fault:
            print(f"skipped seed {seed}: ProbLog fails with {type(fault).__name__}")
            continue
        for name, command in engines.items():
            ours = battery(program, command)
            gap = difference(ours, theirs)
            worst = max(worst, gap)
            if gap > TOLERANCE:
                print(f"seed {seed} on {name}: {ours}, but ProbLog gives {theirs}")
    return worst


def measure(engines: dict[str, list[str]]) -> float:
    rng = random.Random(0)
    programs = {
        "one-way grid, 6 by 6": grid(rng, 6, 6, both_ways=False),
        "one-way grid, 7 by 7": grid(rng, 7, 7, both_ways=False),
        "two-way grid, 3 by 4": grid(rng, 3, 4, both_ways=True),
        "two-way grid, 4 by 4": grid(rng, 4, 4, both_ways=True),
        "two-way grid, 4 by 5": grid(rng, 4, 5, both_ways=True),
        "Bayesian network, 20 nodes": bayesian(rng, 20),
        "Bayesian network, 60 nodes": bayesian(rng, 60),
        "Bayesian network, 200 nodes": bayesian(rng, 200),
    }
    problog(bayesian(rng, 3))  # Leaves ProbLog's start-up out of the times.
    worst = 0.0
    for label, program in programs.items():
        theirs = problog(program)
        print(f"{label}: ProbLog {theirs['seconds']:.4f} s", end="", flush=True)
        for name, command in engines.items():
            ours = battery(program, command)
            worst = max(worst, difference(ours, theirs))
            ratio = theirs["seconds"] / ours["seconds"]
            print(f", {name} {ours['seconds']:.4f} s ({ratio:.1f}x)", end="")
        print()
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    debug = BATTERY.parents[4] / "target" / "debug" / "cells"
    parser.add_argument("--cells", default=str(debug))
    parser.add_argument("--programs", type=int, default=30)
    parser.add_argument("--time", action="store_true", help="use a release build")
    options = parser.parse_args()
    engines = {"cells": [options.cells, "run", "FILE", "-g", "report"]}
    if swipl := shutil.which("swipl"):
        engines["swipl"] = [swipl, "-q", "-g", "report", "-t", "halt", "FILE"]
    else:
        print("skipped: swipl is not installed")
    worst = measure(engines) if options.time else compare(options.programs, engines)
    print(f"largest difference from ProbLog: {worst:.1e}")
    return 0 if worst <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
