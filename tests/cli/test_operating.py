"""`enrich`, `status`, `doctor` and `demo` as an operator meets them."""

import json
import re
from pathlib import Path

import pytest

from entourage.core.attributes import FamousFor
from tests.support.enrichment import CONTACT
from tests.support.proxy import entity_api, instead
from tests.support.wikidata import FEMALE, claim, person


@pytest.fixture
def endpoint(live):
    live.holds(person("Q1", "Star", "star", claim("P21", FEMALE)))
    Path("list.csv").write_text("handle,followers\nstar,20000\nnobody,20000\nsmall,5\n")
    return live.proxy


def test_a_run_logs_plain_lines_and_status_reports_it(entourage, endpoint, monkeypatch):
    monkeypatch.setenv("ENTOURAGE_CONTACT", CONTACT)
    monkeypatch.setenv("ENTOURAGE_SPARQL_ENDPOINT", endpoint.url)
    result = entourage("--db", "my.db", "enrich", "list.csv")
    assert result.status == 0
    assert "Left out as not popular: 1\nChecked: 2 (1 matched, 1 not found" in result.out
    assert str(Path("my.db").resolve()) in result.err
    assert all(re.match(r"[\d-]+T[\d:]+Z INFO ", line) for line in result.err.splitlines())

    report = json.loads(entourage("status", "--json", "--db", "my.db").out)
    assert report["accounts"] == {"matched": 1, "not_found": 1} | dict.fromkeys(
        ("pending", "ambiguous", "failed"), 0
    )
    assert report["coverage"]["gender"] == {"known": 1, "of": 1}
    assert report["runs"][0]["counts"]["requests"] == len(endpoint.requests)
    assert re.search(r"birth_year +0 +1 +0%", entourage("status", "--db", "my.db").out)
    assert entourage("enrich", "--db", "my.db").out == "Nothing was due.\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "--contact or ENTOURAGE_CONTACT"),
        (["--contact", "me"], "not an e-mail address"),
        (["--contact", "me@example.org\r\nX-Other: 1"], "on one line"),
        (["--contact", CONTACT, "--refresh-after", "soon"], "not a duration"),
        (["--contact", CONTACT, "--wikipedia-api", "http://me:pw@127.0.0.1:9/"], "no user name"),
        (["--contact", CONTACT, "--wikipedia-dump", "absent.xml"], "absent.xml: no such file"),
        (["--contact", CONTACT, "--categories", "list.csv"], "list.csv"),
        (["--contact", CONTACT, "--wikidata-dump", "list.csv"], "not both"),
        (["--contact", CONTACT, "--all-wikidata", "--platform", "myspace"], "Unknown platform"),
    ],
)
def test_bad_usage_makes_no_request_and_no_store(entourage, endpoint, options, cause):
    result = entourage("enrich", "list.csv", "--sparql-endpoint", endpoint.url, *options)
    assert (result.status, endpoint.requests) == (2, [])
    assert cause in result.err
    assert not Path("entourage.db").exists()


def test_doctor_times_the_real_queries(entourage, endpoint, wikipedia, entities, bluesky):
    entities.fault = entity_api([])
    options = ["doctor", "--sparql-endpoint", endpoint.url, "--wikipedia-api", wikipedia.url]
    options += ["--wikidata-api", entities.url, "--bluesky-api", bluesky.url]
    without_contact = entourage(*options)
    assert (without_contact.status, endpoint.requests, wikipedia.requests) == (1, [], [])

    result = entourage(*options, "--contact", CONTACT)
    assert (result.status, len(wikipedia.requests), len(entities.requests)) == (0, 1, 1)
    assert re.search(r"facts of Q1 in [\d.]+ s, and its classes in [\d.]+ s", result.out)
    assert not Path("entourage.db").exists()

    for query in ("?property", "?parent"):
        endpoint.fault = lambda request, query=query: query in request.text and instead(504)
        checks = json.loads(entourage(*options, "--contact", CONTACT, "--json").out)
        assert [check["name"] for check in checks if not check["ok"]] == ["Query service"]


def test_the_demo_shows_the_flow_and_leaves_nothing(entourage, monkeypatch):
    monkeypatch.setenv("ENTOURAGE_DB", "mine.db")
    result = entourage("demo")
    assert (result.status, result.err, list(Path().iterdir())) == (0, "", [])
    assert all(category in result.out for category in FamousFor)
    assert all(part in result.out for part in ("SYNTHETIC", "Table 4", "p_female"))


def test_the_demo_overwrites_nothing(entourage):
    Path("accounts.csv").write_text("mine")
    assert entourage("demo", "--save", ".").status == 2
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
