"""A made-up Wikidata of any size: people with handles, over a tree of occupations."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from isal import igzip

from tests.support.wikidata import FEMALE, MALE, claim, date, entity, person, rdf_lines

from .harness import WORK

OCCUPATIONS = 2000
ROOTS = ("singer", "actor", "politician", "athlete", "writer")


def entities(people: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(1)
    for number in range(OCCUPATIONS):
        is_root = number < len(ROOTS)
        parents = [] if is_root else [claim("P279", f"Q{9000 + number // len(ROOTS) - 1}")]
        yield entity(f"Q{9000 + number}", ROOTS[number] if is_root else f"job {number}", *parents)
    for number in range(people):
        yield person(
            f"Q{10**7 + number}",
            f"Person {number}",
            None,
            claim("P2002", f"H{chance.getrandbits(32):08x}_{number:x}", P6552=str(10**9 + number)),
            claim("P21", chance.choice((FEMALE, MALE))),
            claim("P569", date(f"+{chance.randrange(1930, 2010)}-05-17T00:00:00Z")),
            *(claim("P106", f"Q{9000 + job}") for job in chance.sample(range(OCCUPATIONS), 2)),
            title=f"Person {number}",
        )


def generated_dump(people: int, suffix: str) -> Path:
    path = WORK / f"people-{people}.{suffix}.gz"
    if not path.exists():
        partial = path.with_suffix(".partial")
        with igzip.open(partial, "wt") as file:
            if suffix == "nt":
                file.writelines(rdf_lines(entities(people)))
            else:
                file.writelines(f"{orjson.dumps(each).decode()}\n" for each in entities(people))
        partial.rename(path)
    return path


def first_handles(count: int) -> list[str]:
    people = islice(entities(count), OCCUPATIONS, None)
    return [each["claims"]["P2002"][0]["mainsnak"]["datavalue"]["value"] for each in people]
