"""What every group shares: options, running and timing a process, and printing a table."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TIMEOUT = 600

Command = Sequence[str | Path]


class BenchError(Exception):
    """A measurement that cannot be trusted: a missing peer, a failed run or a wrong answer."""


@dataclass(frozen=True)
class Options:
    cells: Path
    scratch: Path
    runs: int
    quick: bool
    only: tuple[str, ...]

    def programs(self, folder: str) -> list[Path]:
        """The selected Prolog files of a folder under bench/."""
        files = sorted((ROOT / folder).rglob("*.pl"))
        chosen = [file for file in files if not self.only or file.stem in self.only]
        if not chosen:
            raise BenchError(f"--only names none of {', '.join(file.stem for file in files)}")
        return chosen


@dataclass(frozen=True)
class Measured:
    """One whole process, start-up included."""

    seconds: float
    mebibytes: float
    output: str


def require(program: str, package: str) -> str:
    """The path of a program that a measurement needs."""
    path = shutil.which(program)
    if path is None:
        raise BenchError(f"{program} is not on the PATH: install {package}")
    return path


def execute(command: Command, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command, which must succeed."""
    text = " ".join(map(str, command))
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise BenchError(f"`{text}` ran for more than {TIMEOUT} s") from error
    if done.returncode != 0:
        raise BenchError(f"`{text}` ended with status {done.returncode}\n{done.stdout}{done.stderr}")
    return done


def measure(command: Command, env: Mapping[str, str] | None = None) -> Measured:
    """Wall time and peak resident memory of one run."""
    # A direct child would inherit Python's own peak, so a small process in between reads it.
    gnu_time = shutil.which("gtime") or require("time", "GNU time")
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = execute([gnu_time, "-f", "%M", "-o", peak.name, *command], env)
        seconds = time.perf_counter() - start
        return Measured(seconds, int(peak.read()) / 1024, done.stdout.strip())


def race(name: str, commands: Sequence[Command], runs: int) -> list[Measured]:
    """Each command's fastest run. They take turns, and all must print the same answer."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    outputs = [measured.output for turn in rounds for measured in turn]
    if len(set(outputs)) != 1 or not outputs[0]:
        raise BenchError(f"{name}: the answers differ or are empty: {outputs}")
    return [min(column, key=lambda measured: measured.seconds) for column in zip(*rounds, strict=True)]


def heading(title: str, versions: Iterable[str], columns: Sequence[str]) -> None:
    """Starts a Markdown table, whose rows follow as they are measured."""
    print(f"## {title}\n\n{'; '.join(versions)}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*fields: str) -> None:
    print(f"| {' | '.join(fields)} |", flush=True)
