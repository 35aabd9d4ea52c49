"""Exports, commands, views and pages on stores of 50,000 and 500,000 invented celebrities."""

import inspect
import os
import tempfile
import time
import timeit
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import psycopg

from entourage import api
from entourage.db import schema
from entourage.db.views import VIEWS
from tests.support import crowds, servers
from tests.support.browser import client_of

from .harness import ENTOURAGE, WORK, Cost, measure, report

SMALL, LARGE = 50_000, 500_000
COMMANDS = [
    "show star7",
    "celebrities",
    "celebrities --gender female --famous-for Music --age-bucket 23-29",
    "celebrities --count-by famous_for,gender",
    "celebrities --count-by country,party",
    "celebrities --for {folder}/10000.csv --output {folder}/out.csv",
    "celebrities --for {folder}/100000.csv --output {folder}/out.csv",
    "celebrities --for {folder}/100000.csv --count-by famous_for",
    "copy {folder}/copy.db",
    "correct star7 --famous-for Music",
    "forget star8",
]
PAGES = [
    "/",
    "/celebrities",
    "/celebrities?name=mar",
    "/celebrities?occupation=trade+7",
    "/celebrities?country=Country+0",
    "/celebrities?platform=x",
    "/review",
    "/api/lookup?handle=star7",
    "/api/status",
]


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


def report_exports(stores: Sequence[str], folder: Path) -> None:
    """The shell, which has no `handles` to add, takes turns with the formats that are compared."""

    def export(extension: str, db: str) -> Cost:
        return measure(ENTOURAGE, "celebrities", "--db", db, "--output", folder / f"a.{extension}")

    def shell(query: str, db: str) -> Cost:
        once = f".once '{folder}/a.csv'"
        return measure("sqlite3", "-readonly", "-csv", "-header", db, once, query)

    view = "SELECT * FROM celebrities"
    compared = {
        "`sqlite3` shell, CSV": partial(shell, view),
        "The same in our order": partial(shell, f"{view} ORDER BY followers DESC, wikidata"),
        **{name: partial(export, name) for name in ("csv", "parquet")},
    }
    others = {name: partial(export, name) for name in ("jsonl", "xlsx", "ttl")}
    jobs, (small, large, *postgres) = compared | others, stores
    runs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for name in [*compared, *compared, *jobs]:
        runs[name].append(jobs[name](large))
    fastest = partial(min, key=attrgetter("cpu_seconds"))
    costs = {name: [jobs[name](small), fastest(runs[name])] for name in jobs}
    costs["csv from PostgreSQL, client only"] = [export("csv", db) for db in postgres]
    peer = costs["`sqlite3` shell, CSV"][1].cpu_seconds
    report(
        "Exports, of 50,000 and of 500,000",
        ("Export", "CPU s", "Peak MB", "Of the shell's time, 500,000"),
        (
            (
                name,
                " / ".join(f"{cost.cpu_seconds:.1f}" for cost in both),
                " / ".join(f"{cost.peak_megabytes:.0f}" for cost in both),
                f"{both[1].cpu_seconds / peer:.2f}",
            )
            for name, both in costs.items()
        ),
    )


def cpu_clock(server: str) -> Callable[[], float]:
    """Counts this process, its commands, and the PostgreSQL sessions that have ended."""
    with psycopg.connect(f"{server}/postgres") as connection:
        ((folder,),) = connection.execute("SHOW data_directory")
    pid = Path(folder, "postmaster.pid").read_text().split()[0]

    def clock() -> float:
        time.sleep(0.3)  # For a session that was just closed to end.
        ticks_of_children = map(int, Path(f"/proc/{pid}/stat").read_text().split()[15:17])
        return sum(os.times()[:4]) + sum(ticks_of_children) / os.sysconf("SC_CLK_TCK")

    return clock


def scan(db: str, view: str) -> None:
    """Through the bare driver, keeping nothing."""
    with api.Store(db) as store, store.connect() as connection:
        cursor = connection.connection.cursor()
        cursor.execute(f"SELECT * FROM {view}")
        while cursor.fetchmany(1000):
            pass


def timings(db: str, folder: Path, clock: Callable[[], float]) -> Iterator[tuple[str, float]]:
    """Each job runs once, and the last ones change the store."""
    seconds = partial(timeit.timeit, timer=clock, number=1)
    for view in VIEWS:
        yield f"SELECT * FROM {view}", seconds(partial(scan, db, view))
    with client_of(db) as client:
        client.get("/api/status")
        for page in PAGES:
            yield f"GET {page}", seconds(lambda at=page: client.get(at).raise_for_status())
    for command in COMMANDS:
        arguments = [word.format(folder=folder) for word in command.split()]
        job = partial(measure, ENTOURAGE, *arguments, "--db", db)
        yield command.replace("{folder}/", ""), seconds(job)
    (folder / "copy.db").unlink()


def report_timings(stores: Sequence[str], folder: Path, clock: Callable[[], float]) -> None:
    for size in (10_000, 100_000):
        handles = (f"star{number * 7919 % LARGE}" for number in range(size))
        (folder / f"{size}.csv").write_text("\n".join(["handle", *handles]))
    columns = [dict(timings(db, folder, clock)) for db in stores]
    report(
        "Views, pages and commands (CPU s, with the server's)",
        ("Job", "SQLite, 50,000", "500,000", "PostgreSQL, 50,000", "500,000"),
        ((f"`{job}`", *(f"{column[job]:.2f}" for column in columns)) for job in columns[0]),
    )


def main() -> None:
    with servers.postgres() as server, tempfile.TemporaryDirectory(dir=WORK) as folder:
        sqlite = [f"{folder}/{size}.db" for size in (SMALL, LARGE)]
        postgres = [servers.new_database(server) for _ in sqlite]
        for size, copies in zip((SMALL, LARGE), zip(sqlite, postgres, strict=True), strict=True):
            for copy in copies:
                api.copy(copy, db=sqlite_store(size))
        report_exports([*sqlite, *postgres], Path(folder))
        report_timings([*sqlite, *postgres], Path(folder), cpu_clock(server))


if __name__ == "__main__":
    main()
