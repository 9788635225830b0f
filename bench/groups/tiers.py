"""The full tier against bare SWI-Prolog: waking a large cell, and constraint solving, from a cold start and awake."""

import subprocess
import time
from functools import partial

from bench import mcp, systems
from bench.groups.cells import Home, compare, seconds, swipl
from bench.harness import ROOT, BenchError, Options, execute, heading

FACTS = 200_000
PUZZLES = {"send_more": [9, 5, 6, 7, 1, 0, 8, 2], "sudoku": [6, 9, 3, 7, 8, 4, 5, 1, 2]}


def wake(options: Options) -> None:
    facts = options.scratch / "facts.pl"
    lines = (
        f"attribute(entity_{n // 5}, field_{n % 5}, {f'value_{n % 977}' if n % 2 else n}).\n" for n in range(FACTS)
    )
    facts.write_text("".join(lines))
    home, goal, answer = Home(options), "attribute(entity_12346, field_2, V)", "61732"
    home.seconds("configure", "big", "--engine", "full")
    home.seconds("load", "big", facts)
    execute(swipl(f"qcompile('{facts}')"))
    peer = swipl(f"load_files('{facts.with_suffix('.qlf')}', []), {goal}, print(V)")
    compare(
        f"wake {FACTS:,} facts and answer a lookup, against `.qlf`",
        partial(home.seconds, "query", "big", goal, shows=answer),
        partial(seconds, peer, answer),
        options.runs,
    )


def constraints(options: Options) -> None:
    home = Home(options)
    for name, answer in PUZZLES.items():
        program = ROOT / "constraints" / f"{name}.pl"
        home.seconds("load", name, program)
        peer = swipl(f"consult('{program}'), answer(A), print(A)")
        compare(
            f"{name} by CLP(FD), whole processes",
            partial(home.seconds, "query", name, "answer(A)", shows=str(answer)),
            partial(seconds, peer, str(answer).replace(" ", "")),
            max(options.runs, 9),
        )
        awake(home, name, answer)


def awake(home: Home, name: str, answer: list[int]) -> None:
    """Over MCP, against a SWI-Prolog that has the program loaded and solves it for each line that it reads."""
    loop = "repeat, read(T), (T == end_of_file -> ! ; once(answer(A)), print(A), nl, flush_output, fail)"
    command, pipe = swipl(f"consult('{ROOT / 'constraints' / name}'), prompt(_, ''), {loop}"), subprocess.PIPE
    with (
        mcp.connected([home.cells, "mcp"], home.env) as session,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as peer,
    ):

        def ours() -> float:
            reply, elapsed = session.call("logic_query", {"namespace": name, "prolog": "once(answer(A))"})
            if str(answer).replace(" ", "") not in str(reply).replace(" ", ""):
                raise BenchError(f"{name} gave {reply}")
            return elapsed

        def theirs() -> float:
            assert peer.stdin and peer.stdout
            start = time.perf_counter()
            peer.stdin.write("go.\n")
            if (line := peer.stdout.readline().strip()) != str(answer).replace(" ", ""):
                raise BenchError(f"SWI-Prolog gave {line} for {name}")
            return time.perf_counter() - start

        compare(f"{name}, awake", ours, theirs, 31)


def run(options: Options) -> None:
    versions = systems.versions(options.cells, systems.swipl_path())
    heading("The full tier", versions, ["Work", "Unit", "Cells", "SWI-Prolog", "Ratio"])
    wake(options)
    constraints(options)
    print()
