"""The benchmark command: `python3 -m bench [GROUP…]`, from the repository's root."""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
import tempfile
from pathlib import Path

from bench import groups
from bench.harness import ROOT, BenchError, Options


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(groups.__path__)]
    parser = argparse.ArgumentParser(prog="python3 -m bench", description="Measure Logic Cells beside its peers.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(known)} (default: all but soak)")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="run only these programs of a group")
    parser.add_argument(
        "--cells", type=Path, default=ROOT.parent / "target/release/cells", help="the binary to measure"
    )
    parser.add_argument("--runs", type=int, default=3, help="runs of each command, of which the fastest counts")
    parser.add_argument("--quick", action="store_true", help="one run each, and smaller sizes where a group has them")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(known):
        parser.error(f"no group named {', '.join(sorted(unknown))}: choose from {', '.join(known)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not arguments.cells.is_file():
        parser.error(f"{arguments.cells} does not exist: run `cargo build --release`")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    with tempfile.TemporaryDirectory(prefix="cells-bench-") as scratch:
        runs = 1 if arguments.quick else arguments.runs
        options = Options(arguments.cells.resolve(), Path(scratch), runs, arguments.quick, tuple(arguments.only))
        try:
            for name in arguments.groups or [name for name in known if name != "soak"]:
                importlib.import_module(f"bench.groups.{name}").run(options)
        except BenchError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
