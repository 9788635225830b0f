"""Tabled programs, beside SWI-Prolog: Datalog, then recursion that needs general tabling."""

from statistics import geometric_mean

from bench import systems
from bench.harness import Options, heading, race, row


def run(options: Options) -> None:
    programs = options.programs("tabled")
    heading(
        "Tables: the whole process",
        systems.versions(options.cells, systems.swipl_path()),
        ["Program", "cells, s", "swipl -O, s", "swipl / cells", "cells, MiB", "swipl, MiB", "swipl / cells"],
    )
    for kind in sorted({program.parent.name for program in programs}):
        speed, memory = [], []
        for program in (program for program in programs if program.parent.name == kind):
            ours, peer = race(program.stem, [systems.cells(options, program), systems.swipl(program)], options.runs)
            speed.append(peer.seconds / ours.seconds)
            memory.append(peer.mebibytes / ours.mebibytes)
            times = f"{ours.seconds:.3f}", f"{peer.seconds:.3f}", f"{speed[-1]:.1f}"
            row(program.stem, *times, f"{ours.mebibytes:.0f}", f"{peer.mebibytes:.0f}", f"{memory[-1]:.1f}")
        means = f"**{geometric_mean(speed):.1f}**", "", "", f"**{geometric_mean(memory):.1f}**"
        row(f"geometric mean, {kind}", "", "", *means)
    print()
