"""Plain Prolog programs, beside SWI-Prolog and GNU Prolog's native code."""

from statistics import geometric_mean

from bench import systems
from bench.harness import Options, heading, race, row


def run(options: Options) -> None:
    programs = options.programs("programs")
    heading(
        "The suite: seconds for the whole process",
        systems.versions(options.cells, systems.swipl_path(), systems.gplc_path()),
        ["Program", "cells", "swipl -O", "gplc", "swipl / cells", "gplc / cells", "MiB: cells, swipl, gplc"],
    )
    ratios = []
    for program in programs:
        commands = [systems.cells(options, program), systems.swipl(program), systems.gplc(options, program)]
        results = race(program.stem, commands, options.runs)
        ratios.append([peer.seconds / results[0].seconds for peer in results[1:]])
        row(
            program.stem,
            *(f"{result.seconds:.3f}" for result in results),
            *(f"{ratio:.2f}" for ratio in ratios[-1]),
            ", ".join(f"{result.mebibytes:.0f}" for result in results),
        )
    means = (f"**{geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True))
    row("geometric mean", "", "", "", *means, "")
    print()
