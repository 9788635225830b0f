"""The termination prover on its corpus, as whole `cells check --mode` processes."""

import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench import systems
from bench.harness import BenchError, Options, heading, row

CORPUS = Path(__file__).parents[2] / "crates/analysis/tests/termination"


def ask(options: Options, program: Path, mode: str) -> tuple[bool, float]:
    started = time.perf_counter()
    command = [str(options.cells), "check", str(program), "--mode", mode, "--json"]
    reply = json.loads(subprocess.run(command, capture_output=True, check=False, timeout=60).stdout)
    if "error" in reply:
        raise BenchError(f"{mode}: {reply['error']['message']}")
    return reply["terminates"], (time.perf_counter() - started) * 1000


def run(options: Options) -> None:
    results: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program.pl"
        for case in (case for file in sorted(CORPUS.glob("*.pl")) for case in file.read_text().split("\n%% ")[1:]):
            claims, text = case.split("\n", 1)
            program.write_text(text)
            for claim, *modes in (claim.split() for claim in claims.split("; ")):
                results["loop" if claim == "loops" else "end"] += [ask(options, program, mode) for mode in modes]
    heading(
        "Termination: the model-labelled corpus",
        systems.versions(options.cells),
        ["Calls that", "Asked", "Proved", "Median ms", "Slowest ms"],
    )
    for name, asked in [*results.items(), ("either", results["end"] + results["loop"])]:
        times = [milliseconds for _, milliseconds in asked]
        proved = sum(proved for proved, _ in asked)
        row(name, str(len(asked)), str(proved), f"{statistics.median(times):.1f}", f"{max(times):.0f}")
    print()
