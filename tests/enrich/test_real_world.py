"""Real accounts against real Wikidata and Wikipedia content."""

import bz2
import gzip
import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import pytest

from entourage import api
from tests.support import servers
from tests.support.availability import unavailable
from tests.support.enrichment import BRISK, CONTACT
from tests.support.proxy import entity_api, instead, is_index_query, proxy_to
from tests.support.views import celebrities, matches, read_csv, rows, snapshot, wrong_rows


@pytest.fixture(scope="module")
def data(reference_data):
    return reference_data / "world"


@pytest.fixture(scope="module")
def dumps(data):
    return {
        "wikidata_dump": data / "wikidata.json.gz",
        "wikipedia_dump": data / "wikipedia.xml.bz2",
    }


@pytest.fixture(scope="module")
def from_dumps(data, dumps, tmp_path_factory):
    db = tmp_path_factory.mktemp("world") / "dumps.db"
    api.enrich(data / "accounts.csv", db=db, **dumps)
    return db


def test_the_dumps_give_every_expected_row(data, from_dumps):
    assert wrong_rows(from_dumps, data / "expected.csv") == []


def test_the_rdf_file_gives_the_same_rows(data, dumps, from_dumps):
    rdf = dumps | {"wikidata_dump": data / "wikidata.nt.gz"}
    api.enrich(data / "accounts.csv", db="rdf.db", **rdf)
    assert snapshot("rdf.db") == snapshot(from_dumps)


@pytest.fixture(scope="module")
def endpoint(data):
    with servers.oxigraph(data / "wikidata.nt.gz") as url:
        yield url


@pytest.fixture
def wikidata(endpoint):
    with proxy_to(endpoint) as proxy:
        yield proxy


@pytest.fixture
def enrich(data, dumps):
    """Enriches live.db from a query service, with the articles from the dump."""

    def run(url, **options):
        options = {
            "contact": CONTACT,
            "pace": BRISK,
            "wikipedia_dump": dumps["wikipedia_dump"],
        } | options
        return api.enrich(data / "accounts.csv", db="live.db", sparql_endpoint=url, **options)

    return run


def test_the_services_give_the_same_rows_in_few_requests_and_a_model_learns_from_them(
    data, from_dumps, enrich, wikidata, wiki, wikipedia
):
    wiki.load(bz2.decompress((data / "wikipedia.xml.bz2").read_bytes()))
    first, _ = (
        enrich(wikidata.url, wikipedia_api=wikipedia.url, wikipedia_dump=None) for _ in range(2)
    )
    assert snapshot("live.db") == snapshot(from_dumps)
    assert len(wikidata.requests) + len(wikipedia.requests) == first.counts.requests
    assert first.counts.requests <= 15 * first.counts.added / 1000

    congress = data.parent / "congress"
    predicted = api.predict(congress, api.train(congress, db="live.db"), db="live.db")
    assert predicted.height == len(read_csv(congress / "users.csv"))
    assert predicted["p_female"].n_unique() > predicted.height / 2


@pytest.fixture(scope="module")
def virtuoso(data):
    if not servers.VIRTUOSO.is_dir():
        unavailable("Virtuoso is not installed; run .ci/install-servers")
    with servers.virtuoso(data / "wikidata.nt.gz") as serve:
        yield serve


@pytest.mark.parametrize("row_cap", [1_000_000, 10_000])
def test_virtuoso_gives_the_same_rows_even_under_its_default_cap(
    virtuoso, enrich, from_dumps, row_cap
):
    with virtuoso(row_cap) as url:
        enrich(url)
    assert snapshot("live.db") == snapshot(from_dumps)


def test_a_cap_too_low_to_work_under_is_a_clear_error_and_no_miss(virtuoso, enrich):
    with virtuoso(100) as url, pytest.raises(api.EnrichError, match="caps a reply at 100 rows"):
        enrich(url)
    assert set(matches("live.db").values()) == {"pending"}


class OneQueryAMinute:
    def __init__(self, time):
        self.time, self.answered, self.refused, self._last = time, [], 0, 0

    def __call__(self, request):
        if self.time.time() < self._last + 60:
            self.refused += 1
            return instead(429, b"Too many requests", retry_after=1000)
        self._last = self.time.time()
        self.answered.append(request)
        return None


def test_a_throttled_run_slows_down_and_finishes(enrich, wikidata, from_dumps, fast_time, caplog):
    caplog.set_level("INFO")
    wikidata.fault = limit = OneQueryAMinute(fast_time)
    enrich(wikidata.url, pace=api.Pace())
    assert snapshot("live.db") == snapshot(from_dumps)
    assert limit.refused <= 2
    assert f"Waiting 17 minutes until {wikidata.url}" in caplog.text


ON_THE_TEST_CLOCK = """
import sys
from entourage.cli.main import main
from entourage.services import clock
sys.path.append(sys.argv.pop(1))
from tests.support.clock import FastTime
clock.time = FastTime(sys.argv.pop(1))
main()
"""


def test_runs_killed_after_each_query_fetch_nothing_twice(
    dumps, enrich, wikidata, from_dumps, fast_time, request
):
    limit = OneQueryAMinute(fast_time)
    wikidata.fault = lambda query: instead(429, retry_after=1000)
    assert enrich(wikidata.url, max_time="15m").queued == 4017
    command = [sys.executable, "-c", ON_THE_TEST_CLOCK, request.config.rootpath, fast_time.path]
    command += [
        "enrich",
        "--db",
        "live.db",
        "--contact",
        CONTACT,
        "--sparql-endpoint",
        wikidata.url,
    ]
    command += ["--wikipedia-dump", dumps["wikipedia_dump"]]

    def kill_after_one_answer(query):
        if len(limit.answered) == runs:
            return limit(query)
        worker.kill()
        return lambda real: None

    wikidata.fault = kill_after_one_answer
    for runs in range(40):  # noqa: B007
        fast_time.sleep(30)
        worker = subprocess.Popen(command, **servers.QUIET)
        if worker.wait(300) >= 0:
            break
    assert (worker.returncode, len(limit.answered)) == (0, runs + 1)
    assert snapshot("live.db") == snapshot(from_dumps)
    assert set(Counter(query.text for query in limit.answered).values()) == {1}


def test_the_entity_api_gives_the_same_rows(data, enrich, wikidata, entities, from_dumps):
    entities.fault = entity_api(
        json.loads(gzip.decompress((data / "wikidata.json.gz").read_bytes()))
    )
    wikidata.fault = lambda request: not is_index_query(request) and instead(504)
    enrich(wikidata.url, wikidata_api=entities.url)
    assert snapshot("live.db") == snapshot(from_dumps)
    assert len(wikidata.requests) < 12, "a failing service is not pressed"


def test_pronouns_give_the_recorded_gender(data, dumps):
    api.enrich(data / "pronouns.csv", db="store.db", **dumps)
    known = celebrities("store.db")
    right = [
        known[row["wikidata"]]["pronoun_gender"] == row["expected_pronoun_gender"]
        for row in read_csv(data / "pronouns.csv")
    ]
    assert mean(right) >= 0.99


def test_famous_for_agrees_with_the_curators(data, dumps):
    api.enrich(data / "famous-for.csv", db="store.db", wikidata_dump=dumps["wikidata_dump"])
    known, right = celebrities("store.db"), defaultdict(list)
    for row in read_csv(data / "famous-for.csv"):
        expected = row["expected_famous_for"]
        right[expected].append(known[row["wikidata"]]["famous_for"] == expected)
    assert mean(each for verdicts in right.values() for each in verdicts) >= 0.91
    assert mean(map(mean, right.values())) >= 0.84


def test_unaltered_entities_of_every_age_are_read(data):
    summary = api.enrich(
        db="store.db", all_wikidata=True, wikidata_dump=data / "raw-entities.json.gz"
    )
    assert summary.counts.matched > 10
    assert summary.counts.failed == 0


def test_only_listed_accounts_of_mentions_are_stored(reference_data):
    dump = reference_data / "model-labelled/wikidata.json.gz"
    summary = api.enrich(reference_data / "pan18/train.zip", db="store.db", wikidata_dump=dump)
    assert summary.counts.unlisted > 10 * summary.counts.matched > 0
    assert rows("store.db", "SELECT DISTINCT status FROM accounts") == [{"status": "matched"}]


def in_force(entity, name):
    """The property's values, read without any of the product's code."""
    return {
        f"Q{each['mainsnak']['datavalue']['value']['numeric-id']}"
        for each in (entity.get("claims") or {}).get(name, ())
        if each["rank"] != "deprecated"
        and "datavalue" in each["mainsnak"]
        and (name == "P69" or "P582" not in each.get("qualifiers", ()))
    }


@pytest.mark.parametrize("file", ["wikidata.json.gz", "wikidata.nt.gz", "raw-entities.json.gz"])
def test_the_facts_of_unaltered_entities_are_right(data, file):
    lines = gzip.decompress((data / file.replace(".nt", ".json")).read_bytes())
    entities = {each["id"]: each for each in json.loads(lines)}
    names = ("P27", "P17", "P495", "P102", "P39", "P69")
    expected = {
        (id_, name, value)
        for id_, entity in entities.items()
        for name in names
        for value in in_force(entity, name)
    }
    pins = "".join(f"h{id_},{id_}\n" for id_ in {id_ for id_, _, _ in expected})
    Path("pins.csv").write_text(f"handle,wikidata\n{pins}")
    api.enrich("pins.csv", db="store.db", wikidata_dump=data / file, properties="P69")
    found = rows("store.db", "SELECT * FROM facts")
    assert len(expected) > 300
    assert {(row["wikidata"], row["property"], row["value"]) for row in found} == expected
    for row in found:
        labels = entities.get(row["value"], {}).get("labels") or {}
        assert row["label"] == (labels.get("en") or labels.get("mul") or {}).get("value")
