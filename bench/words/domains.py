"""Each domain's program: its written part, and seeded facts that make it far larger than a context."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
RULEBOOK = FOLDER.parents[1] / "examples" / "discount_rules.pl"

GIVEN_NAMES = "ada bruno chen dara emil farah goran hana ivo jun kira leo mona nils omar pia"
FAMILY_NAMES = "abbot brandt costa dubois eze fischer"
CITIES = ["lyon", "porto", "oslo", "graz", "leeds", "turin", "ghent", "malmo"]


def orders(chance: random.Random, count: int = 300) -> Iterator[str]:
    customers = [f"client{number}" for number in range(count // 5)]
    for customer in customers:
        yield f"lifetime_spend({customer}, {chance.randrange(1, 700) * 1000})."
        yield f"years_active({customer}, {chance.randrange(12)})."
    for number in range(100, 100 + count):
        sizes = f"{chance.randrange(1, 99) * 1000}, {chance.randrange(10, 900)}"
        terms = f"{chance.choice(['net30', 'prepaid'])}, q{chance.randrange(1, 5)}"
        yield f"order_rec(o{number}, {chance.choice(customers)}, {sizes}, {terms})."


def services(chance: random.Random) -> Iterator[str]:
    areas = ["cart", "catalog", "email", "fraud", "invoice", "ledger", "media", "profile", "review", "shipping"]
    parts = ["store", "cache", "indexer", "worker", "scheduler", "api", "proxy", "ui"]
    for area, part in itertools.product(areas, parts):
        service = f"{area}_{part}"
        yield f"owner({service}, {chance.choice(['red', 'green', 'blue', 'amber'])}_team)."
        yield f"written_in({service}, {chance.choice(['rust', 'go', 'python', 'java', 'kotlin'])})."
        yield f"hosted_in({service}, {chance.choice(CITIES)})."
        yield f"latency_ms({service}, {chance.randrange(5, 400)})."
        yield f"monthly_cost({service}, {chance.randrange(50, 4000)})."
        yield f"last_deployed({service}, '2026-{chance.randrange(10, 13)}-{chance.randrange(10, 29)}')."
        if part != parts[0]:
            yield f"depends_on({service}, {area}_{parts[parts.index(part) - 1]})."


def people(chance: random.Random) -> Iterator[str]:
    names = [f"{given}_{family}" for family in FAMILY_NAMES.split() for given in GIVEN_NAMES.split()]
    for number, name in enumerate(names):
        yield f"relation({name}, works_at, {chance.choice(['northwind', 'initrode', 'globex', 'vandelay'])})."
        yield f"relation({name}, lives_in, {chance.choice(CITIES)})."
        yield f"attribute({name}, job, {chance.choice(['nurse', 'welder', 'lawyer', 'chef', 'pilot', 'teacher'])})."
        yield f"attribute({name}, allergy, {chance.choice(['peanuts', 'shellfish', 'gluten', 'pollen'])})."
        yield f"attribute({name}, hobby, {chance.choice(['chess', 'sailing', 'pottery', 'running', 'baking'])})."
        yield f"metric({name}, age, {chance.randrange(20, 80)})."
        if number % 16:
            yield f"relation({name}, reports_to, {names[number - number % 16 + (number % 16 - 1) // 2]})."


def program(domain: str) -> str:
    generated = {"orders": orders, "services": services, "people": people}[domain](random.Random(8))
    written = [RULEBOOK] * (domain == "orders") + [FOLDER / f"{domain}.pl"]
    return "\n".join([*(path.read_text() for path in written), *generated]) + "\n"


@dataclass(frozen=True)
class Case:
    domain: str
    words: str
    prolog: str
    #: Every second case of a file is left out of all tuning.
    is_held_out: bool


def cases(name: str) -> list[Case]:
    lines = [line.split("\t") for line in (FOLDER / f"{name}.tsv").read_text().splitlines()[1:]]
    return [Case(domain, words, prolog, number % 2 == 1) for number, (domain, words, prolog) in enumerate(lines)]
