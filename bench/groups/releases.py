"""Releases: deciding a refund policy's past requests again, its tests, and a whole promotion."""

import json
import statistics
from pathlib import Path

from bench import systems
from bench.groups.cells import Home
from bench.harness import BenchError, Options, execute, heading, row

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "refunds"
GOAL = "may_refund(Order, Amount)"
TIMED = f"get_time(T0), findall(Order-Amount, {GOAL}, All), get_time(T1), length(All, N), T is T1 - T0, print(N-T)"


def measure(options: Options, requests: int) -> None:
    home, past = Home(options), options.scratch / "past.pl"
    live, fork = f"shop{requests}", f"dev{requests}"

    def cells(*arguments: str | Path) -> str:
        return execute([home.cells, *arguments], home.env).stdout

    past.write_text(cells("run", EXAMPLE / "history.pl", "-g", f"history({requests})"))
    longer = options.scratch / "longer.pl"
    longer.write_text((EXAMPLE / "policy.pl").read_text().replace("window_days(30)", "window_days(45)"))
    cells("load", live, EXAMPLE / "policy.pl", EXAMPLE / "tests.pl", past)
    cells("fork", live, fork)
    cells("query", fork, "retract(window_days(30)), assertz(window_days(45))")
    cells("forget", fork, "test(day_31_is_too_late, _) :- _")
    promote = ["promote", fork, live, "--retire", "day_31_is_too_late"]

    ours, theirs, whole = [], [], []
    for _ in range(options.runs):
        (flips,) = json.loads(cells(*promote, "--dry-run", "--goal", GOAL, "--json"))["flips"]
        peer = execute([systems.swipl_path(), "-q", "-g", TIMED, "-t", "halt", longer, past]).stdout
        count, time = peer.split("-", 1)
        if int(count) != flips["after"]:
            raise BenchError(f"SWI-Prolog refunds {count} requests, and we refund {flips['after']}")
        ours.append(flips["seconds"])
        theirs.append(float(time))
        whole.append(home.seconds(*promote, "--goal", GOAL, shows="published"))
        cells("rollback", live)
    decided, against, promoted = (statistics.median(times) * 1000 for times in (ours, theirs, whole))
    row(f"{requests:,}", f"{decided:,.1f}", f"{against:,.1f}", f"{decided / against:.2f}", f"{promoted:,.0f}")


def run(options: Options) -> None:
    columns = [
        "Past requests",
        "Decided again in a cold worker, ms",
        "SWI-Prolog with them loaded, ms",
        "Ratio",
        "`cells promote` with flips and 200 test cases, ms",
    ]
    heading("Releases", systems.versions(options.cells, systems.swipl_path()), columns)
    for requests in (10_000, 100_000):
        measure(options, requests)
