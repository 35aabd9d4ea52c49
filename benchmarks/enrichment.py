"""Real accounts against Oxigraph and MediaWiki: unbroken, and with everything going wrong."""

import bz2
import itertools
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from tests.support import servers
from tests.support.proxy import API_ERRORS, OUTAGES, TIMEOUTS, Proxy, proxy_to
from tests.support.views import celebrities, read_csv, rows, wrong_rows

from .harness import DATA, ENTOURAGE, measure, new_store, report

WORLD = DATA / "world"
DUMPS = ("--wikidata-dump", WORLD / "wikidata.json.gz")
ARTICLES = ("--wikipedia-dump", WORLD / "wikipedia.xml.bz2")
WORKERS = 4


def _row(job: str, db: str | Path, requests: int, seconds: float) -> list[str]:
    expected = len(read_csv(WORLD / "expected.csv"))
    right = expected - len(wrong_rows(db, WORLD / "expected.csv"))
    rate = 1000 * requests / len(rows(db, "SELECT handle FROM accounts"))
    return [job, f"{right:,} of {expected:,}", str(requests), f"{rate:.1f}", f"{seconds:.1f} s"]


def _runs(wikidata: Proxy, wikipedia: Proxy) -> Iterator[list[str]]:
    def requests_made() -> int:
        count = len(wikidata.requests) + len(wikipedia.requests)
        wikidata.requests.clear()
        wikipedia.requests.clear()
        return count

    enrich = (ENTOURAGE, "enrich", WORLD / "accounts.csv")
    live = ("--sparql-endpoint", wikidata.url, "--wikipedia-api", wikipedia.url)
    live += ("--contact", "benchmark@example.org")
    served = new_store("served")
    for job, db, options in (
        ("Oxigraph and MediaWiki", served, live),
        ("The same again", served, live),
        ("JSON and XML dumps", new_store("json"), (*DUMPS, *ARTICLES)),
        ("RDF and XML dumps", new_store("rdf"), (DUMPS[0], WORLD / "wikidata.nt.gz", *ARTICLES)),
    ):
        seconds = measure(*enrich, *options, "--db", db).wall_seconds
        yield _row(job, db, requests_made(), seconds)

    for proxy, faults in (
        (wikidata, TIMEOUTS | OUTAGES),
        (wikipedia, OUTAGES | TIMEOUTS | API_ERRORS),
    ):
        in_turn = itertools.cycle(faults.values())
        proxy.fault = lambda request, each=in_turn: None if request.number % 5 else next(each)
    with servers.postgres() as server:
        db, start = servers.new_database(server), time.perf_counter()
        _run_workers_and_kill_one([*enrich, *live, "--db", db], db, wikidata)
        job = f"Every fifth reply broken, {WORKERS} workers on PostgreSQL, one killed"
        yield _row(job, db, requests_made(), time.perf_counter() - start)


def _run_workers_and_kill_one(command: Sequence[object], db: str, wikidata: Proxy) -> None:
    def start() -> subprocess.Popen[bytes]:
        return subprocess.Popen(list(map(str, command)), **servers.QUIET)

    # The first worker starts alone, so that it is sure to hold a batch when it dies.
    doomed = start()
    while not any("VALUES" in request.text for request in wikidata.requests):
        time.sleep(0.01)
    others = [start() for _ in range(WORKERS - 1)]
    while len(rows(db, "SELECT id FROM run")) < 2:
        time.sleep(0.01)
    if doomed.poll() is not None:
        raise RuntimeError("The first worker ended before it could be killed")
    doomed.kill()
    if any(worker.wait() for worker in others):
        raise RuntimeError("A worker failed")


def _agreement(name: str, attribute: str) -> list[str]:
    db = new_store(name)
    measure(ENTOURAGE, "enrich", WORLD / f"{name}.csv", *DUMPS, *ARTICLES, "--db", db)
    known, right = celebrities(db), defaultdict(list)
    for row in read_csv(WORLD / f"{name}.csv"):
        expected = row[f"expected_{attribute}"]
        right[expected].append(known[row["wikidata"]][attribute] == expected)
    verdicts = [each for group in right.values() for each in group]
    by_class = mean(map(mean, right.values()))
    return [f"`{attribute}`", str(len(verdicts)), f"{mean(verdicts):.1%}", f"{by_class:.1%}"]


def main() -> None:
    report(
        "Derived attributes",
        ("Attribute", "People", "Right", "Mean over classes"),
        [_agreement("pronouns", "pronoun_gender"), _agreement("famous-for", "famous_for")],
    )
    with servers.oxigraph(WORLD / "wikidata.nt.gz") as endpoint, servers.mediawiki() as wiki:
        wiki.load(bz2.decompress((WORLD / "wikipedia.xml.bz2").read_bytes()))
        with proxy_to(endpoint) as wikidata, proxy_to(wiki.api) as wikipedia:
            columns = ("Run", "Rows right", "Requests", "A thousand accounts", "Wall")
            report("Real accounts", columns, _runs(wikidata, wikipedia))


if __name__ == "__main__":
    main()
