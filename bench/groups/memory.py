"""Long runs whose memory must stay flat: each at its full size and at a tenth."""

from bench import systems
from bench.harness import BenchError, Options, heading, measure, row

STEPS = {"loop": 1_000_000_000, "churn": 10_000_000, "atoms": 10_000_000}


def run(options: Options) -> None:
    programs = options.programs("memory")
    heading(
        "Flat memory: peak resident set",
        systems.versions(options.cells),
        ["Program", "Steps", "Seconds", "MiB at a tenth", "MiB", "Growth"],
    )
    for program in programs:
        steps = STEPS[program.stem] // (10 if options.quick else 1)
        tenth, whole = (measure(systems.cells(options, program, f"main({n})")) for n in (steps // 10, steps))
        if whole.output != str(steps):
            raise BenchError(f"{program.stem}: counted {whole.output!r} steps of {steps}")
        sizes = f"{tenth.mebibytes:.1f}", f"{whole.mebibytes:.1f}", f"{whole.mebibytes / tenth.mebibytes:.2f}"
        row(program.stem, f"{steps:,}", f"{whole.seconds:.2f}", *sizes)
    print()
