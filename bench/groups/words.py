"""How good search, hydration and translation are, on model-labelled questions and statements (bench/words).

A question is labelled with a goal, and its relevant facts are those of that goal's proof. `--only` takes recall,
hydration, tokens and anchoring. The last needs an OpenAI-compatible endpoint, in CELLS_BENCH_LANGUAGE_URL.
"""

import json
import os
import random
import re
import statistics
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from bench import systems
from bench.groups.cells import Home
from bench.harness import BenchError, Options, execute, heading, row
from bench.words import domains
from bench.words.domains import Case

RANKINGS: dict[str, dict[str, object]] = {
    "Keywords": {"ranking": "keywords"},
    "Meaning": {"ranking": "meaning"},
    "Both": {},
}


class Memory(Home):
    """The three domains, embedded."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.seconds("fetch-model")
        self.proof = cache(self.facts_of_proof)
        for domain in ("orders", "services", "people"):
            self.call("logic.import", domain, prolog=domains.program(domain))
            self.call("logic.search", domain, text=domain, wait=True)

    def call(self, tool: str, namespace: str, **arguments: object) -> dict[str, Any]:
        command: list[str | Path] = [self.cells, "call", tool, json.dumps({"namespace": namespace, **arguments})]
        return dict(json.loads(execute(command, self.env).stdout))

    def facts_of_proof(self, case: Case) -> set[str]:
        explanation = self.call("logic.explain", case.domain, prolog=case.prolog)
        if not explanation["holds"]:
            raise BenchError(f"the label {case.prolog} does not hold")
        return {fact["fact"] for fact in explanation["facts"]}

    def share(self, case: Case, found: Sequence[str]) -> float:
        return len(self.proof(case) & set(found)) / len(self.proof(case))


def tabulate(memory: Memory, measures: Sequence[Callable[[Case], float]]) -> None:
    for is_held_out, half in ((False, "tuning"), (True, "held out")):
        cases = [case for case in domains.cases("questions") if case.is_held_out == is_held_out]
        scores = {case: [measure(case) for measure in measures] for case in cases}
        parts = {
            "one fact": [case for case in cases if len(memory.proof(case)) == 1],
            "several facts": [case for case in cases if len(memory.proof(case)) > 1],
            "all": cases,
        }
        for name, part in parts.items():
            columns = zip(*(scores[case] for case in part), strict=True)
            row(f"{half}, {name}", str(len(part)), *(f"{statistics.mean(column):.2f}" for column in columns))


def recall(memory: Memory, options: Options) -> None:
    def measure(ranking: dict[str, object]) -> Callable[[Case], float]:
        def found(case: Case) -> float:
            hits = memory.call("logic.search", case.domain, text=case.words, kind="fact", **ranking)["results"]
            return memory.share(case, [hit["text"] for hit in hits])

        return found

    heading("Search: recall at 10 facts", systems.versions(options.cells), ["Questions", "Count", *RANKINGS])
    tabulate(memory, [measure(ranking) for ranking in RANKINGS.values()])


def hydration(memory: Memory, options: Options) -> None:
    def measure(given: str, budget: int) -> Callable[[Case], float]:
        def kept(case: Case) -> float:
            subject = {"question": case.words} if given == "Question" else {"prolog": case.prolog}
            context = memory.call("logic.hydrate", case.domain, budget=budget, **subject)["context"]
            return memory.share(case, context.split(".\n"))

        return kept

    ways = [(given, budget) for given in ("Question", "Goal") for budget in (500, 2000)]
    columns = ["Questions", "Count", *(f"{given}, {budget:,} tokens" for given, budget in ways)]
    heading("Hydration: the share of a proof's facts that is kept", systems.versions(options.cells), columns)
    tabulate(memory, [measure(*way) for way in ways])


def tokens(memory: Memory, options: Options) -> None:
    def count(text: str) -> int:
        """By the binary's own tokenizer: the text is the one fact of a cell, whose wrapping adds a few tokens."""
        memory.call("logic.clear", "count")
        memory.call("logic.assert", "count", facts=[{"type": "entity", "name": text}])
        return int(memory.call("logic.hydrate", "count", prolog="entity(_)", budget=200_000)["tokens"])

    columns = ["Cell", "Facts", "Call and reply", "With logic.reflect first", "All its clauses", "Ratio"]
    heading("Tokens to answer final_price(o7, P), by cl100k_base", systems.versions(options.cells), columns)
    for name, orders in (("rulebook", 0), ("large", 7130)):
        file = options.scratch / f"{name}.pl"
        file.write_text("\n".join([domains.RULEBOOK.read_text(), *domains.orders(random.Random(8), orders)]))
        memory.seconds("load", name, file)
        summary, goal = memory.call("logic.reflect", name), {"prolog": "final_price(o7, P)"}
        exchange = [{"name": "logic_ask", "arguments": goal}, memory.call("logic.ask", name, **goal)]
        asking, looking = (count(json.dumps(it, separators=(",", ":"))) for it in (exchange, summary))
        everything = "order_rec(_, _, _, _, _, _), lifetime_spend(_, _), years_active(_, _), final_price(_, _)"
        whole = memory.call("logic.hydrate", name, prolog=everything, budget=200_000)
        if whole["clauses"] != summary["facts"] + summary["rules"]:
            raise BenchError(f"{name}: {whole['left_out']} were left out of the count")
        figures = summary["facts"], asking, asking + looking, whole["tokens"]
        row(name, *(f"{figure:,}" for figure in figures), f"{whole['tokens'] / asking:,.1f}")


def anchoring(memory: Memory, options: Options) -> None:
    url, model = os.environ.get("CELLS_BENCH_LANGUAGE_URL"), os.environ.get("CELLS_BENCH_LANGUAGE_MODEL", "local")
    if not url:
        print("Anchoring is not measured: CELLS_BENCH_LANGUAGE_URL names no endpoint.")
        return
    settings = f"[language]\nurl = '{url}'\nmodel = '{model}'\nseconds = 250\noptions = {{ temperature = 0 }}"
    (Path(memory.env["CELLS_HOME"]) / "cells.toml").write_text(settings)
    cases = [case for case in domains.cases("statements") if case.is_held_out or not options.quick]
    columns = ["Anchoring", "Statements", "Failed", "Predicates invented", "Statements under the labelled name"]
    heading("Anchoring: in the domain's cell, and in an empty one", [model], columns)
    for is_anchored in (True, False):
        failed, invented, right = 0, set[tuple[str, str]](), 0
        for case in cases:
            memory.call("logic.drop", "empty")
            cell = case.domain if is_anchored else "empty"
            try:
                names = topics("\n".join(memory.call("logic.remember", cell, statement=case.words)["facts"]))
            except BenchError:
                failed += 1
                continue
            invented |= {(case.domain, name) for name in names - topics(domains.program(case.domain))}
            right += case.prolog in names
        row("with" if is_anchored else "without", *map(str, (len(cases), failed, len(invented), right)))


def topics(program: str) -> set[str]:
    """The predicates of a program's clauses, or for typed facts their names."""
    heads = re.findall(r"^(?:(?:relation|attribute|metric)\([^,]+, (\w+)|(\w+)\()", program, re.MULTILINE)
    return {typed or plain for typed, plain in heads}


def run(options: Options) -> None:
    memory = Memory(options)
    for part in (recall, hydration, tokens, anchoring):
        if not options.only or part.__name__ in options.only:
            part(memory, options)
            print()
