"""All of a generated Wikidata, by each route, beside the first release."""

import argparse
import compileall
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

import orjson
from sqlalchemy import create_engine

from entourage.db.engines import store_url
from tests.support import servers

from .generated_world import first_handles, generated_dump
from .harness import ENTOURAGE, ROOT, WORK, Cost, measure, new_store, report

SIZES = (50_000, 500_000)
RELEASE = "54c4c29"
_ROWS = """
    SELECT handle, platform_id, wikidata, name, kind, birth_year, gender, famous_for
    FROM accounts JOIN celebrities USING (wikidata)
"""


def _released() -> tuple[object, ...]:
    """The command that runs the release, with the libraries that are installed now."""
    folder = WORK / "released"
    if not folder.exists():
        archive = ["git", "-C", ROOT, "archive", "--prefix=released/entourage/", RELEASE]
        packed = subprocess.run(archive, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", WORK], input=packed, check=True)
        compileall.compile_dir(folder, quiet=1)
    return "env", f"PYTHONPATH={folder}", ENTOURAGE


def _enrich(program: tuple[object, ...], db: str | Path, *options: object) -> tuple[Cost, set]:
    cost = measure(*program, "enrich", "--no-wikipedia", "--json", "--db", db, *options)
    # Opening it as a Store would migrate the release's.
    engine = create_engine(store_url(db))
    with engine.connect() as connection:
        rows = set(connection.exec_driver_sql(_ROWS))
    engine.dispose()
    return cost, rows


def _row(job: str, expected: int, stores: list[str] | list[Path], *options: object) -> list[str]:
    old, old_rows = _enrich(_released(), stores[0], *options)
    new, new_rows = _enrich((ENTOURAGE,), stores[1], *options)
    counts = orjson.loads(new.output)["counts"]
    if counts["matched"] != expected or new_rows != old_rows:
        raise RuntimeError(f"{job}: the rows differ. {counts}")
    return [
        job,
        f"{expected:,}",
        f"{old.cpu_seconds:.1f} s, {old.peak_megabytes:.0f} MB",
        f"{new.cpu_seconds:.1f} s, {new.peak_megabytes:.0f} MB",
        f"{old.cpu_seconds / new.cpu_seconds:.1f}x",
        counts["requests"],
    ]


def _new_stores() -> list[Path]:
    return [new_store("scale-released"), new_store("scale")]


def _list_of(handles: list[str]) -> Path:
    (path := WORK / "handles.txt").write_text("\n".join(handles))
    return path


def _dump_options(people: int) -> tuple[object, ...]:
    return "--wikidata-dump", generated_dump(people, "jsonl")


def _all_from_a_dump(people: int) -> Iterator[list[str]]:
    yield _row("All, from a dump", people, _new_stores(), "--all-wikidata", *_dump_options(people))


def _list_from_a_dump(people: int) -> Iterator[list[str]]:
    listed = _list_of(random.Random(1).sample(first_handles(people), people))
    yield _row(
        "A shuffled list, from a dump", people, _new_stores(), listed, *_dump_options(people)
    )


def _into_postgres(people: int) -> Iterator[list[str]]:
    with servers.postgres() as server:
        stores = [servers.new_database(server), servers.new_database(server)]
        job = "All, from a dump into PostgreSQL"
        yield _row(job, people, stores, "--all-wikidata", *_dump_options(people))


def _from_oxigraph(people: int) -> Iterator[list[str]]:
    with servers.oxigraph(generated_dump(people, "nt")) as endpoint:
        live = ("--sparql-endpoint", endpoint, "--contact", "benchmark@example.org")
        live += ("--requests-per-minute", "100000")
        yield _row("All, from Oxigraph", people, _new_stores(), "--all-wikidata", *live)
        stores, handles = _new_stores(), first_handles(200)
        for job, hundred in (("new", handles[:100]), ("cached", handles[100:])):
            yield _row(f"A list, {job} index of {people:,}", 100, stores, _list_of(hundred), *live)


ROUTES = {
    "dump": _all_from_a_dump,
    "list": _list_from_a_dump,
    "postgres": _into_postgres,
    "live": _from_oxigraph,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=SIZES)
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=ROUTES)
    asked = parser.parse_args()
    report(
        "All of a generated Wikidata (the servers' own CPU time is not counted)",
        ("Job", "Accounts", "First release: CPU, memory", "Now", "Ratio", "Requests"),
        (row for people in asked.sizes for name in asked.routes for row in ROUTES[name](people)),
    )


if __name__ == "__main__":
    main()
