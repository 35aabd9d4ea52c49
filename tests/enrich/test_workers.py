"""Whole processes that are killed, interrupted, or run side by side."""

import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from entourage import api
from tests.support.enrichment import CONTACT, World
from tests.support.views import matches, rows, snapshot
from tests.support.wikidata import SINGER, as_xml, claim, person, prose

PEOPLE = range(1, 61)
ACCOUNTS = "handle\nnobody\n" + "".join(f"star{n}\n" for n in PEOPLE)
# Small batches give a small world several of them.
PROGRAM = """
from entourage.cli.main import main
from entourage.enrich import accounts
accounts.BATCH = 10
main()
"""


@pytest.fixture(scope="module")
def articles(wiki):
    wiki.load(as_xml({f"Worker {n}": prose("he") for n in PEOPLE}).encode())


@pytest.fixture
def world(live_on_each_database, wikipedia, articles):
    world = live_on_each_database
    world.holds(
        *(
            person(f"Q{n}00", f"Star {n}", f"star{n}", claim("P106", SINGER), title=f"Worker {n}")
            for n in PEOPLE
        )
    )
    unbroken = World("live", "unbroken.db", world.proxy)
    unbroken.enrich(ACCOUNTS, wikipedia_api=wikipedia.url, **world.source)
    world.proxy.requests.clear()
    wikipedia.requests.clear()
    return world


@pytest.fixture
def start(world, wikipedia):
    processes = []

    def start_worker():
        arguments = ["enrich", "accounts.csv", "--db", world.db, "--contact", CONTACT]
        arguments += ["--sparql-endpoint", world.proxy.url, "--wikipedia-api", wikipedia.url]
        processes.append(
            subprocess.Popen(
                [sys.executable, "-c", PROGRAM, *arguments],
                stdout=subprocess.DEVNULL,
                stderr=Path(f"worker{len(processes)}.log").open("w"),  # noqa: SIM115
                # A background job inherits an ignored Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            )
        )
        return processes[-1]

    yield start_worker
    for process in processes:
        process.kill()
        process.wait()


class Gate:
    """Holds one request of a proxy until it is opened."""

    def __init__(self, proxy, number):
        self.reached, self.opened = threading.Event(), threading.Event()
        proxy.fault = lambda request: request.number == number and self.hold

    def hold(self, real):
        self.reached.set()
        self.opened.wait(120)
        return real()


@pytest.mark.parametrize(
    ("service", "number", "how"),
    [
        ("wikidata", 1, signal.SIGKILL),
        ("wikidata", 9, signal.SIGKILL),
        ("wikidata", 9, signal.SIGINT),
        ("wikipedia", 2, signal.SIGKILL),
    ],
)
def test_the_run_after_a_kill_ends_with_the_same_store(
    world, wikipedia, start, service, number, how
):
    gate = Gate(world.proxy if service == "wikidata" else wikipedia, number)
    worker = start()
    assert gate.reached.wait(120)
    assert len(rows(world.db, "SELECT * FROM accounts")) == 61, "analysts can read during a run"
    worker.send_signal(how)
    worker.wait(60)
    gate.opened.set()
    assert "Traceback" not in Path("worker0.log").read_text()
    expected = "interrupted" if how == signal.SIGINT else "unfinished"
    assert api.status(db=world.db).runs[0].outcome == expected

    done = sum(status != "pending" for status in matches(world.db).values())
    assert world.enrich(wikipedia_api=wikipedia.url).counts.checked == 61 - done
    assert snapshot(world.db) == snapshot("unbroken.db")


def test_overlapping_runs_neither_collide_nor_fetch_twice(world, wikipedia, start):
    assert [worker.wait(180) for worker in [start() for _ in range(3)]] == [0, 0, 0]
    assert snapshot(world.db) == snapshot("unbroken.db")
    asked = Counter(
        name
        for request in world.proxy.requests + wikipedia.requests
        for name in set(re.findall(r"wd:Q\d+|Worker \d+|pq:P582 \?value", request.text))
    )
    assert set(asked.values()) == {1}
    requests = sorted(world.proxy.requests + wikipedia.requests, key=lambda each: each.started)
    assert all(a.ended <= b.started for a, b in pairwise(requests)), "one request at a time"


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_a_running_worker_takes_over_a_dead_ones_batch(world, start):
    gate = Gate(world.proxy, 8)
    doomed = start()
    assert gate.reached.wait(120)
    survivor = start()
    claims = (
        "SELECT pid FROM pg_locks WHERE relation = 'account'::regclass AND mode = 'RowShareLock'"
    )
    while len(rows(world.db, claims)) < 2:
        assert survivor.poll() is None
    doomed.kill()
    gate.opened.set()
    assert survivor.wait(120) == 0
    assert snapshot(world.db) == snapshot("unbroken.db")


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_waiting_for_another_run_ends_at_max_time(world, start):
    gate = Gate(world.proxy, 1)
    start()
    assert gate.reached.wait(120)
    assert world.enrich(max_time="0.3s").outcome == "stopped"
    gate.opened.set()
