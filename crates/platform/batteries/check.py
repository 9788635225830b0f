"""Runs each battery's example and tests on `cells run` and on bare SWI-Prolog."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
EXPLAINER = sorted((ROOT.parents[1] / "engine" / "library").glob("explain*.pl"))
FOLDERS = {
    checks.parent.name: checks.parent for checks in sorted(ROOT.glob("*/*/checks"))
}


def rules(battery: str) -> list[Path]:
    """The battery's files, after those of all that it requires."""
    own = sorted(FOLDERS[battery].glob("*.pl"))
    headers = [
        re.findall(r"(?m)^%% Requires: (.*)", file.read_text("utf-8")) for file in own
    ]
    required = [
        name
        for lines in headers
        for line in lines
        for name in line.split(", ")
        if name != "(nothing)"
    ]
    before = [] if battery == "core" else ["core", *required]
    return list(dict.fromkeys([file for name in before for file in rules(name)] + own))


def passes(label: str, command: list[str]) -> bool:
    """A warning counts as a failure."""
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=120,
        check=False,
    )
    output = (done.stdout + done.stderr).strip()
    print(f"{label}: {output}")
    return done.returncode == 0 and re.fullmatch(r"passed\(\d+\)", output) is not None


def check(battery: str, checks: Path, cells: str, swipl: str | None) -> bool:
    files = [*rules(battery), ROOT / "harness.pl", checks]
    label = f"{battery} {checks.stem}"
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder) / "whole.pl"
        whole.write_text("\n".join(file.read_text("utf-8") for file in files), "utf-8")
        good = passes(
            f"{label} on cells", [cells, "run", str(whole), "-g", "check_battery"]
        )
    if swipl:
        paths = map(str, (EXPLAINER if battery == "explain" else []) + files)
        good &= passes(
            f"{label} on swipl",
            [swipl, "-q", "-g", "check_battery", "-t", "halt", *paths],
        )
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cells", default=str(ROOT.parents[2] / "target" / "debug" / "cells")
    )
    parser.add_argument("batteries", nargs="*", metavar="ID", help="by default, all")
    options = parser.parse_args()
    if unknown := set(options.batteries) - set(FOLDERS):
        parser.error(f"no such battery: {', '.join(sorted(unknown))}")
    swipl = shutil.which("swipl")
    if not swipl:
        print("skipped: swipl is not installed")
    results = [
        check(battery, checks, options.cells, swipl)
        for battery in options.batteries or FOLDERS
        for checks in sorted((FOLDERS[battery] / "checks").glob("*.pl"))
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
