"""A call of every tool, with how its work should grow with the cell.

The cell has `size` facts: a third are attributes, a third relations, and a third one keyed predicate that rules read.
"""

from collections.abc import Iterator
from enum import Enum
from typing import Any, Protocol

Reply = dict[str, Any]

RULES = """
single_valued(balance/2, [1]).
integrity_violation(overdrawn(A)) :- balance(A, N), N < 0.
solvent(A, N) :- balance(A, N), N > 0.
test(first) :- solvent(a1, _).
"""
GOAL = "solvent(a7, N)"
# What the stand-in for a language model translates every statement into.
TRANSLATION = {"facts": [{"predicate": "likes", "arguments": ["dana", "tea"]}]}


class Growth(Enum):
    FLAT = "flat"
    CELL = "with the cell"


class Timed(Protocol):
    def __call__(self, case: str, /, shows: str = "", **arguments: object) -> Reply:
        """Calls the tool that is the first word of `case`. The reply must hold `shows`."""


def program(size: int) -> Iterator[str]:
    yield RULES
    for n in range(size // 3):
        yield f"attribute(a{n}, city, c{n % 977}). relation(a{n}, pays, a{n // 2}). balance(a{n}, {n + 1}).\n"
    yield from (f"note(n{n}).\n" for n in range(size % 3))


def main_calls(flat: Timed, whole: Timed, turn: int) -> None:
    """The reads and writes that are also timed on the largest cell."""
    flat("logic.query", prolog=GOAL, shows="8")
    flat("logic.ask", prolog="attribute(a7, city, C)", shows="c7")
    flat("logic.ask (a page)", prolog="balance(A, N)", limit=10, shows="a7")
    flat("logic.ask (what if)", prolog="solvent(new, N)", given=["balance(new, 4711)"], shows="4711")
    whole("logic.ask (a sum)", prolog="aggregate_all(sum(_N), balance(_, _N), Sum)", shows="Sum")
    flat("logic.explain", prolog=GOAL, shows="balance(a7")
    flat("logic.assert", facts=[f"relation(a3, knows, b{turn})", f"balance(b{turn}, 5)"])
    flat("logic.query (a write)", prolog="retract(balance(a9, N)), M is N + 1, assertz(balance(a9, M))", shows="M")
    flat("logic.update", old=f"balance(b{turn}, _)", new=f"balance(b{turn}, 6)")
    flat("logic.forget", pattern=f"balance(b{turn}, _)", shows=f"balance(b{turn}")
    ops = [{"op": "assert", "facts": [f"balance(a11, {turn + 4711})"]}, {"op": "query", "prolog": "solvent(a11, N)"}]
    flat("logic.batch", ops=ops, shows=str(turn + 4711))
    flat("logic.constrain", prolog=f"over{turn}(A) :- balance(A, N), N > {turn}.")
    flat("logic.reflect", shows="balance")


def memory(flat: Timed, turn: int) -> None:
    before = flat("logic.snapshot", name=f"before{turn}")["revision"]
    flat("logic.import", prolog="".join(f"balance(i{turn}_{n}, 1).\n" for n in range(20)), source=f"file{turn}")
    flat("logic.changes", since=str(before), shows=f"i{turn}_7")
    flat("logic.diff", shows=f"i{turn}_7", **{"from": f"before{turn}"})
    flat("logic.watch", prolog=f"solvent(i{turn}_7, N)", since=before, shows="gained")
    flat("logic.ask (as of)", prolog=GOAL, as_of=f"before{turn}", shows="8")
    flat("logic.forget (a source)", source=f"file{turn}", shows=f"i{turn}_")
    flat("logic.assert (with a source)", facts=["relation(a5, knows, nobody)"], source="guess")
    flat("logic.restore", name=f"before{turn}")
    flat("logic.declare", predicate="balance/2", description=f"what an account holds, {turn}")
    flat("logic.ground", claims=["solvent(a7, 8)", "relation(a3, pays, a7)"], shows="inverted")
    flat("logic.search", text="a7", shows="a7")
    flat("logic.hydrate", prolog=GOAL, budget=300, shows="balance(a7")
    flat("logic.remember", statement="Dana likes tea.", shows="likes(dana")
    flat("logic.tabulate", predicate="balance/2", limit=10, shows="a7")
    flat("logic.clauses", predicate="balance/2", limit=10, shows="a7")
    flat("logic.worlds", shows="default")
    flat("logic.graph", shows="solvent")
    flat("logic.builtins", containing="atom", shows="atom_length")


def batteries(flat: Timed) -> None:
    flat("batteries.search", query="inventory", shows="inventory")
    flat("batteries.describe", id="inventory")
    flat("batteries.install_many", ids=["inventory"])
    flat("batteries.installed", shows="inventory")
    flat("batteries.validate", id="inventory")
    flat("batteries.remove", id="inventory")


def certificates(flat: Timed, turn: int) -> None:
    query = flat("logic.query", prolog=GOAL)["certificate"]["id"]
    for tool in ("certs.get", "certs.verify", "certs.replay"):
        flat(tool, id=query)
    flat("certs.keys")
    (rule,) = flat("logic.constrain", prolog=f"under{turn}(A) :- balance(A, N), N < {turn}.")["rules"]
    flat("certs.revoke", id=rule["certificate"]["id"])


def runs(flat: Timed, turn: int) -> None:
    run, checks = f"run{turn}", [{"name": "solvent", "goal": "solvent(a13, _)"}]
    flat("run.start", run=run, effects=["logic.assert", "pay"], checks=checks, coordinator="bench")
    held = {"run": run, "lease": flat("run.resume", run=run, coordinator="bench")["lease"]}
    flat("run.read", step="read", prolog=GOAL, **held)
    flat("run.decide", step="decide", offers=["pay"], choice="pay", **held)
    change = {"facts": [f"balance(a13, {turn + 100})"]}
    held["candidate"] = flat("run.call", step="call", tool="logic.assert", arguments=change, **held)["candidate"]
    flat("run.admit", step="admit", evidence=flat("run.check", step="check", **held)["evidence"], **held)
    flat("run.get", run=run, shows="accepted")
    flat("run.list", shows=run)
    for end in ("run.cancel", "run.revoke"):
        run = f"{end[4:]}{turn}"
        flat("run.yield", run=run, lease=flat("run.start", run=run)["lease"], step="wait")
        flat(end, run=run)


def services(flat: Timed) -> None:
    flat("store.put", collection="things", key="one", value={"zone": "east"})
    flat("store.get", collection="things", key="one", shows="east")
    flat("store.list", collection="things", shows="east")
    flat("store.delete", collection="things", key="one")
    flat("reactor.expose", rule="solvent", modes="+account:atom, -amount:integer")
    flat("reactor.list", shows="solvent")
    flat("reactor.call", slug="solvent", inputs={"account": "a7"}, shows="8")
    flat("reactor.remove", slug="solvent")
    flat("triggers.set", name="low", when="balance(a7, 0)", then="true")
    flat("triggers.list", shows="low")
    flat("triggers.remove", name="low")
    flat("schedules.set", name="daily", every=86_400, then="true")
    flat("schedules.list", shows="daily")
    flat("schedules.remove", name="daily")
    flat("smart_panel.publish", id="amount", kind="table", source={"query": GOAL})
    flat("smart_panel.list", shows="amount")
    flat("smart_panel.remove", id="amount")
    flat("account.credits")
    flat("account.audit", limit=10, shows="smart_panel")
    flat("release.test", shows="passed")


def repeatable(flat: Timed, whole: Timed, turn: int) -> None:
    main_calls(flat, whole, turn)
    memory(flat, turn)
    batteries(flat)
    certificates(flat, turn)
    runs(flat, turn)
    services(flat)


def final(flat: Timed, whole: Timed) -> None:
    """Those that take long or cannot be undone."""
    whole("logic.export", shows="attribute(a7")
    whole("logic.check")
    whole("logic.sources", shows="cell.pl")
    # It proves the goal again without each source, and one source holds the whole cell.
    whole("logic.sources (of a goal)", prolog=GOAL, shows="cell.pl")
    # It makes sure that no fact needs the other engine, as a pin does.
    whole("logic.configure", engine="iso")
    whole("logic.reflect (an entity)", entity="a7", shows="c7")
    whole("logic.references", entity="a7")
    whole("logic.rename", entity="a21", to="renamed")
    whole("logic.forget (an entity)", entity="a23", shows="a23")
    whole("logic.forget (erase)", pattern="balance(a25, _)", erase=True)
    whole("logic.fork", into="dev")
    flat("logic.constrain", namespace="dev", prolog="owes(A) :- balance(A, 0).")
    # Its checks run every key and integrity rule on the live facts.
    whole("release.promote", namespace="dev", into="default")
    flat("release.list")
    flat("release.export", shows="owes")
    flat("release.rollback")
    whole("logic.pin")
    flat("release.protect")
    # It lists what it removed in the cell's history.
    whole("logic.clear", namespace="dev")
    # It deletes the pages that the history holds.
    whole("logic.drop", namespace="dev")
