"""All of a generated Wikidata, from a dump and from Oxigraph, at 50,000 and 500,000 handles."""

import sys
from collections.abc import Iterator

import orjson

from tests.support import servers

from .generated_world import first_handles, generated_dump
from .harness import ENTOURAGE, WORK, measure, new_store, report

SIZES = (50_000, 500_000)


def _row(job: str, expected: int, *options: object) -> list[str]:
    cost = measure(ENTOURAGE, "enrich", "--no-wikipedia", "--json", *options)
    counts = orjson.loads(cost.output)["counts"]
    if counts["matched"] != expected:
        raise RuntimeError(f"{job}: {counts}")
    times = (f"{cost.cpu_seconds:.1f} s", f"{cost.wall_seconds:.1f} s")
    return [job, f"{expected:,}", *times, f"{cost.peak_megabytes:.0f} MB", counts["requests"]]


def _rows(people: int) -> Iterator[list[str]]:
    dump = generated_dump(people, "jsonl")
    yield _row(
        "All, from a dump",
        people,
        "--all-wikidata",
        "--wikidata-dump",
        dump,
        "--db",
        new_store("scale"),
    )

    handles = first_handles(200)
    with servers.oxigraph(generated_dump(people, "nt")) as endpoint:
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
