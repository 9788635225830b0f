"""The suite in a cell, where rules are recorded, recursion is watched and limits are on, beside `cells run`."""

from statistics import geometric_mean

from bench import systems
from bench.groups.cells import Home, seconds
from bench.harness import Options, heading, row


def run(options: Options) -> None:
    heading(
        "The suite in a cell: seconds, less those of the goal `true`",
        systems.versions(options.cells),
        ["Program", "In a cell", "cells run", "Ratio"],
    )
    ratios = []
    # A program that asserts would be measuring its commit.
    for program in (path for path in options.programs("programs") if "assert" not in path.read_text()):
        home = Home(options)
        home.seconds("load", "suite", program)
        rounds = [
            [
                *(home.seconds("query", "suite", goal) for goal in ("main", "true")),
                *(seconds(systems.cells(options, program, goal)) for goal in ("main", "true")),
            ]
            for _ in range(2 * options.runs)
        ]
        cell, cell_idle, plain, plain_idle = map(min, zip(*rounds, strict=True))
        ratios.append((cell - cell_idle) / (plain - plain_idle))
        row(program.stem, f"{cell - cell_idle:.3f}", f"{plain - plain_idle:.3f}", f"{ratios[-1]:.2f}")
    row("geometric mean", "", "", f"**{geometric_mean(ratios):.2f}**")
    print()
