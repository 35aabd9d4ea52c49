"""All of a generated Wikidata, from a dump and from Oxigraph, at 50,000 and 500,000 handles."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from isal import igzip

from tests.support import servers
from tests.support.wikidata import FEMALE, MALE, claim, date, entity, person, rdf_lines

from .harness import ENTOURAGE, WORK, measure, new_store, report

SIZES = (50_000, 500_000)
OCCUPATIONS = 2000
ROOTS = ("singer", "actor", "politician", "athlete", "writer")


def _entities(people: int) -> Iterator[dict[str, Any]]:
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


def _generated(people: int, suffix: str) -> Path:
    path = WORK / f"people-{people}.{suffix}.gz"
    if not path.exists():
        partial = path.with_suffix(".partial")
        with igzip.open(partial, "wt") as file:
            if suffix == "nt":
                file.writelines(rdf_lines(_entities(people)))
            else:
                file.writelines(f"{orjson.dumps(each).decode()}\n" for each in _entities(people))
        partial.rename(path)
    return path


def _row(job: str, expected: int, *options: object) -> list[str]:
    cost = measure(ENTOURAGE, "enrich", "--no-wikipedia", "--json", *options)
    counts = orjson.loads(cost.output)["counts"]
    if counts["matched"] != expected:
        raise RuntimeError(f"{job}: {counts}")
    times = (f"{cost.cpu_seconds:.1f} s", f"{cost.wall_seconds:.1f} s")
    return [job, f"{expected:,}", *times, f"{cost.peak_megabytes:.0f} MB", counts["requests"]]


def _rows(people: int) -> Iterator[list[str]]:
    dump = _generated(people, "jsonl")
    yield _row(
        "All, from a dump",
        people,
        "--all-wikidata",
        "--wikidata-dump",
        dump,
        "--db",
        new_store("scale"),
    )

    handles = [
        each["claims"]["P2002"][0]["mainsnak"]["datavalue"]["value"]
        for each, _ in zip(_entities(people), range(OCCUPATIONS + 200), strict=False)
        if "P2002" in each["claims"]
    ]
    with servers.oxigraph(_generated(people, "nt")) as endpoint:
        live = ("--sparql-endpoint", endpoint, "--contact", "benchmark@example.org")
        live += ("--requests-per-minute", "100000")
        yield _row(
            "All, from Oxigraph", people, "--all-wikidata", *live, "--db", new_store("scale")
        )
        store = new_store("scale")
        for job, hundred in (("new", handles[:100]), ("cached", handles[100:])):
            (listed := WORK / "hundred.txt").write_text("\n".join(hundred))
            yield _row(f"A list, {job} index of {people:,}", 100, listed, *live, "--db", store)


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or SIZES
    report(
        "All of a generated Wikidata",
        ("Job", "Accounts", "CPU", "Wall", "Peak memory", "Requests"),
        (row for people in sizes for row in _rows(people)),
    )


if __name__ == "__main__":
    main()
