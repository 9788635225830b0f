"""How each Prolog system is told to run a goal of a program."""

from pathlib import Path

from bench.harness import ROOT, Command, Options, execute, require


def versions(*programs: str | Path) -> list[str]:
    replies = (execute([program, "--version"]) for program in programs)
    return [(reply.stdout or reply.stderr).splitlines()[0] for reply in replies]


def swipl_path() -> str:
    return require("swipl", "SWI-Prolog")


def gplc_path() -> str:
    return require("gplc", "GNU Prolog")


def cells(options: Options, program: Path, goal: str = "main") -> Command:
    return [options.cells, "run", program, "-g", goal]


def swipl(program: Path, goal: str = "main") -> Command:
    return [swipl_path(), "-O", "-f", "none", "--table-space=8g", "-g", goal, "-t", "halt", program]


def gplc(options: Options, program: Path) -> Command:
    """Compiles to native code first, which is not timed. GNU Prolog has no collector, so it gets large stacks."""
    binary = options.scratch / program.stem
    sizes = ["--global-size", "1000000", "--local-size", "200000", "--trail-size", "200000"]
    execute([gplc_path(), "--no-top-level", *sizes, "-o", binary, program, ROOT / "gnu.pl"])
    return [binary]
