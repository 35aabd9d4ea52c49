"""Real accounts against real Wikidata and Wikipedia content."""

import bz2
from collections import defaultdict
from statistics import mean

import pytest

from entourage import api
from tests.support import servers
from tests.support.enrichment import BRISK, CONTACT
from tests.support.proxy import proxy_to
from tests.support.views import celebrities, read_csv, rows, snapshot, wrong_rows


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


def test_the_services_give_the_same_rows_in_few_requests(data, from_dumps, wiki, wikipedia):
    wiki.load(bz2.decompress((data / "wikipedia.xml.bz2").read_bytes()))
    with servers.oxigraph(data / "wikidata.nt.gz") as endpoint, proxy_to(endpoint) as wikidata:
        live = {"sparql_endpoint": wikidata.url, "wikipedia_api": wikipedia.url, "pace": BRISK}
        first = api.enrich(data / "accounts.csv", db="live.db", contact=CONTACT, **live)
        api.enrich(data / "accounts.csv", db="live.db", contact=CONTACT, **live)
    assert snapshot("live.db") == snapshot(from_dumps)
    assert len(wikidata.requests) + len(wikipedia.requests) == first.counts.requests
    assert first.counts.requests <= 20 * first.counts.added / 1000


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
