"""Look-ups, filtered pages and exports on 500,000 invented celebrities, in both databases.

Times are by the clock, the best of several, because PostgreSQL's work is in another process.
"""

import inspect
import itertools
import tempfile
import timeit
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from entourage import api
from entourage.db import schema
from tests.support import crowds, servers

from .harness import ENTOURAGE, WORK, measure, report

SMALL, LARGE = 5_000, 500_000
PAGES: dict[str, api.Filters] = {
    "no filter": {},
    "gender, category and age": {"gender": "female", "famous_for": "Music", "age_bucket": "23-29"},
    "part of a name": {"name": "mar"},
    "occupation": {"occupation": "trade 7"},
    "birth year and followers": {"born_from": 1980, "min_followers": 100_000},
    "a platform that all are on": {"platform": "x"},
    "needs review": {"needs_review": True},
}


def sqlite_store(size: int) -> str:
    """Kept between runs, for as long as the schema and the invented rows stay the same."""
    recipe = (inspect.getsource(schema) + inspect.getsource(crowds)).encode()
    path = WORK / f"queries-{size}-{zlib.crc32(recipe):x}.db"
    if not path.exists():
        for stale in WORK.glob(f"queries-{size}-*"):
            stale.unlink()
        unfinished = path.with_suffix(".part")
        with api.Store(unfinished, create=True) as store:
            crowds.fill(store, size)
        unfinished.rename(path)
    return str(path)


def postgres_copy(source: str, server: str) -> str:
    url = servers.new_database(server)
    with (
        api.Store(source) as sqlite,
        api.Store(url, create=True) as postgres,
        sqlite.connect() as reading,
        postgres.connect() as writing,
    ):
        driver: Any = writing.connection.driver_connection
        driver.autocommit = True
        for table in schema.metadata.tables:
            with driver.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in reading.exec_driver_sql(f"SELECT * FROM {table}"):
                    copy.write_row(row)
        driver.execute("VACUUM ANALYZE")  # As the server would, soon after such a load.
    return url


def best_ms(job: Callable[[], object], number: int = 1) -> float:
    return 1000 * min(timeit.repeat(job, number=number, repeat=3)) / number


def look_up_ms(db: str, size: int) -> tuple[float, float]:
    """In an open store and as a whole command. No handle is asked for twice."""
    handles = (f"star{number * 7919 % size}" for number in itertools.count())
    with api.Store(db) as store:
        call = best_ms(lambda: api.show(next(handles), db=store), number=100)
    return call, best_ms(lambda: measure(ENTOURAGE, "show", next(handles), "--db", db))


def scan(store: api.Store) -> None:
    """Through the bare driver, keeping nothing."""
    with store.connect() as connection:
        cursor = connection.connection.cursor()
        cursor.execute("SELECT * FROM celebrities")
        while cursor.fetchmany(1000):
            pass


def report_look_ups(stores: dict[str, dict[int, str]]) -> None:
    rows = []
    for name, by_size in stores.items():
        times = (look_up_ms(by_size[size], size) for size in (SMALL, LARGE))
        for how, small, large in zip(("`api.show`", "`entourage show`"), *times, strict=True):
            rows.append((name, how, f"{small:.1f}", f"{large:.1f}", f"{large / small:.2f}"))
    report("A look-up by handle (ms)", ("Store", "Through", "5,000", "500,000", "Ratio"), rows)


def report_pages(stores: dict[str, dict[int, str]]) -> None:
    columns = []
    for by_size in stores.values():
        with api.Store(by_size[LARGE]) as store:
            whole = best_ms(partial(scan, store))
            pages = [best_ms(partial(api.browse, db=store, **each)) for each in PAGES.values()]
        columns.append([f"{ms:,.0f} ({ms / whole:.2f})" for ms in (whole, *pages)])
    report(
        "A page of 50 with its total and facets, of 500,000 (ms, and as a part of one scan)",
        ("Filter", *stores),
        zip(("`SELECT * FROM celebrities`", *PAGES), *columns, strict=True),
    )


def report_exports(stores: dict[str, dict[int, str]]) -> None:
    rows = []
    formats = ("csv", "jsonl", "parquet", "xlsx", "ttl")
    # The writers are the same for both databases, so one format shows that PostgreSQL streams.
    for name, extension in [*(("SQLite", each) for each in formats), ("PostgreSQL", "csv")]:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            export = ENTOURAGE, "celebrities", "--db", stores[name][LARGE], "--output"
            path = Path(folder, f"all.{extension}")
            fifth, whole = (measure(*export, path, "--limit", n) for n in (LARGE // 5, LARGE))
        peaks = (f"{cost.peak_megabytes:.0f}" for cost in (fifth, whole))
        rows.append((name, extension, *peaks, f"{whole.cpu_seconds:.1f}"))
    columns = "Store", "Format", "Peak MB, 100,000 rows", "Peak MB, 500,000", "CPU s, 500,000"
    report("Exports", columns, rows)


def main() -> None:
    sqlite = {size: sqlite_store(size) for size in (SMALL, LARGE)}
    with servers.postgres() as server:
        postgres = {size: postgres_copy(path, server) for size, path in sqlite.items()}
        stores = {"SQLite": sqlite, "PostgreSQL": postgres}
        report_look_ups(stores)
        report_pages(stores)
        report_exports(stores)


if __name__ == "__main__":
    main()
