"""Every way in which the live services fail, through a proxy that injects it."""

import re
import time
from dataclasses import replace
from email.utils import formatdate
from itertools import pairwise

import pytest

from entourage import api
from entourage.db.write import runs
from entourage.enrich.sources.faults import TooMuch, read_by
from tests.support import servers
from tests.support.enrichment import BRISK, CONTACT
from tests.support.proxy import API_ERRORS, OUTAGES, TIMEOUTS, instead
from tests.support.views import celebrities, matches, snapshot
from tests.support.wikidata import SINGER, as_xml, claim, entity, person, prose

PEOPLE = range(1, 13)
ACCOUNTS = "handle\nnobody\n" + "".join(f"star{n}\n" for n in PEOPLE)
RIGHT = {"nobody": "not_found"} | {f"star{n}": f"Q{n}00" for n in PEOPLE}
ALL_FAULTS = TIMEOUTS | OUTAGES


@pytest.fixture(scope="module")
def articles(wiki):
    wiki.load(as_xml({f"Faulty {n}": prose("she") for n in PEOPLE}).encode())


@pytest.fixture
def world(live):
    live.holds(
        entity(SINGER, "singer"),
        *(
            person(f"Q{n}00", f"Star {n}", f"star{n}", claim("P106", SINGER), title=f"Faulty {n}")
            for n in PEOPLE
        ),
    )
    return live


def items_asked(request):
    return set(re.findall(r"wd:(Q\d+00)\b", request.text))


@pytest.mark.parametrize("fault", ALL_FAULTS.values(), ids=ALL_FAULTS)
def test_every_other_query_failing_changes_nothing(world, fault):
    world.proxy.fault = lambda request: request.number % 2 and fault
    world.enrich(ACCOUNTS)
    assert matches(world.db) == RIGHT
    assert {row["famous_for"] for row in celebrities(world.db).values()} == {"Music"}


@pytest.mark.parametrize("fault", TIMEOUTS.values(), ids=TIMEOUTS)
def test_a_batch_that_times_out_is_split(world, fault):
    world.proxy.fault = lambda request: len(items_asked(request)) > 3 and fault
    world.enrich(ACCOUNTS)
    assert matches(world.db) == RIGHT


def test_a_reply_that_never_comes_is_a_timeout(world):
    def hang(real):
        time.sleep(1.5)

    world.proxy.fault = lambda request: len(items_asked(request)) > 6 and hang
    world.enrich(ACCOUNTS, pace=replace(BRISK, timeout=1))
    assert matches(world.db) == RIGHT


def test_an_index_that_times_out_is_fetched_in_parts(world):
    def is_large(request):
        bounds = [int(each, 16) for each in re.findall(r'[<>]= "(\w\w)"', request.text)] or [0, 255]
        return "?handle" in request.text and bounds[1] - bounds[0] > 40

    world.proxy.fault = lambda request: is_large(request) and TIMEOUTS["qlever timeout"]
    world.enrich(ACCOUNTS)
    assert matches(world.db) == RIGHT


@pytest.mark.parametrize("status", [400, 500])
def test_one_bad_item_does_not_sink_its_batch_and_is_tried_again(world, status):
    world.proxy.fault = lambda request: "Q700" in items_asked(request) and instead(status, b"no")
    world.enrich(ACCOUNTS)
    assert matches(world.db) == RIGHT | {"star7": "failed"}
    assert world.enrich().counts.failed == 1
    world.proxy.fault = lambda request: None
    assert world.enrich().counts.checked == 1
    assert matches(world.db) == RIGHT


def test_several_known_bad_items_are_no_outage(world):
    bad = {f"Q{n}00" for n in PEOPLE if n % 2}
    world.proxy.fault = lambda request: bad & items_asked(request) and instead(500, b"no")
    assert [world.enrich(ACCOUNTS).counts.failed for _ in range(2)] == [6, 6]


def test_a_trickling_reply_is_given_up():
    with pytest.raises(TooMuch, match="too slowly"):
        read_by(time.monotonic() + 0.01, lambda size: time.sleep(0.005) or b" ")


def test_a_class_that_cannot_be_had_gives_no_half_derived_row(world):
    world.proxy.fault = lambda request: f"wd:{SINGER}" in request.text and instead(500, b"no")
    world.enrich("handle\nstar1\n")
    assert matches(world.db) == {"star1": "failed"}


@pytest.mark.parametrize("fault", ALL_FAULTS.values(), ids=ALL_FAULTS)
@pytest.mark.parametrize("good_requests", [0, 2])
def test_a_service_that_stays_down_ends_the_run_and_loses_nothing(world, fault, good_requests):
    world.proxy.fault = lambda request: request.number > good_requests and fault
    with pytest.raises(api.EnrichError, match="--sparql-endpoint"):
        world.enrich(ACCOUNTS)
    assert len(world.proxy.requests) < 25
    assert set(matches(world.db).values()) == {"pending"}
    assert api.status(db=world.db).runs[0].outcome == "failed"
    world.proxy.fault = lambda request: None
    world.enrich()
    assert matches(world.db) == RIGHT


def test_a_service_that_fails_every_item_is_down(world):
    world.proxy.fault = lambda request: items_asked(request) and instead(500, b"no")
    with pytest.raises(api.EnrichError):
        world.enrich(ACCOUNTS)
    assert set(matches(world.db).values()) == {"pending"}


def test_a_failed_refresh_keeps_the_good_facts(world):
    world.enrich(ACCOUNTS)
    before = snapshot(world.db)
    world.proxy.fault = lambda request: "Q700" in items_asked(request) and instead(500, b"no")
    world.enrich(refresh_after="0")
    assert snapshot(world.db) == before
    assert api.status(db=world.db).with_errors == 1


def test_an_empty_result_for_listed_items_is_not_a_miss(world):
    nothing = instead(200, b'{"head": {"vars": []}, "results": {"bindings": []}}')
    world.proxy.fault = lambda request: items_asked(request) and nothing
    with pytest.raises(api.EnrichError, match="half loaded"):
        world.enrich(ACCOUNTS)
    assert set(matches(world.db).values()) == {"pending"}


def test_an_endpoint_without_wikidata_marks_nobody(live):
    live.holds()
    with pytest.raises(api.EnrichError, match="holds none of Wikidata"):
        live.enrich(ACCOUNTS)
    assert set(matches(live.db).values()) == {"pending"}


@pytest.mark.parametrize(
    "fault",
    [
        instead(404),
        instead(410),
        instead(301, location="/elsewhere"),
        instead(308, location="/elsewhere"),
    ],
)
def test_a_service_that_is_gone_names_the_setting(world, fault):
    world.proxy.fault = lambda request: fault
    with pytest.raises(api.EnrichError, match="ENTOURAGE_SPARQL_ENDPOINT"):
        world.enrich(ACCOUNTS)
    assert len(world.proxy.requests) == 1


def test_a_closed_port_names_the_setting(world):
    with pytest.raises(api.EnrichError, match="ENTOURAGE_SPARQL_ENDPOINT"):
        world.enrich(ACCOUNTS, sparql_endpoint=f"http://127.0.0.1:{servers.free_port()}/sparql")


def test_a_403_stops_the_run_at_once_with_the_cause(world, entourage, tmp_path):
    world.proxy.fault = lambda request: instead(403, b"You have been banned")
    (tmp_path / "list.csv").write_text(ACCOUNTS)
    result = entourage(
        "enrich", "list.csv", "--contact", CONTACT, "--sparql-endpoint", world.proxy.url
    )
    assert (result.status, len(world.proxy.requests)) == (1, 1)
    assert "HTTP 403: You have been banned" in result.err


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(world, as_date):
    def fault(real):
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else 1
        return instead(429, retry_after=wait)(real)

    world.proxy.fault = lambda request: request.number == 1 and fault
    world.enrich(ACCOUNTS)
    first, second, *_ = world.proxy.requests
    assert second.started - first.ended >= 0.99


def test_a_long_retry_after_ends_this_run_and_binds_the_next(world):
    world.proxy.fault = lambda request: instead(429, retry_after=7200)
    for _ in range(2):
        with pytest.raises(api.EnrichError, match="120 minutes"):
            world.enrich(ACCOUNTS)
    assert len(world.proxy.requests) == 1


def test_a_wait_past_max_time_stops_the_run_without_failure(world):
    world.proxy.fault = lambda request: instead(503, retry_after=300)
    summary = world.enrich(ACCOUNTS, max_time="200s")
    assert (summary.outcome, summary.queued) == ("stopped", 13)


def test_both_services_share_one_budget_across_runs(world, wikipedia, articles, monkeypatch):
    monkeypatch.setattr(runs, "_MINUTE", 0.4)
    for _ in range(2):
        pace = replace(BRISK, requests_per_minute=2)
        world.enrich(ACCOUNTS, wikipedia_api=wikipedia.url, pace=pace, refresh_after="0")
    requests = sorted(world.proxy.requests + wikipedia.requests, key=lambda each: each.started)
    assert all(b.started - a.started >= 0.4 for a, b in zip(requests, requests[2:], strict=False))
    assert all(a.ended <= b.started for a, b in pairwise(requests))


def test_requests_are_as_wikimedia_asks(world, wikipedia, articles):
    world.enrich(ACCOUNTS, wikipedia_api=wikipedia.url)
    for request in world.proxy.requests + wikipedia.requests:
        assert re.fullmatch(
            rf"entourage-bot/\S+ \({CONTACT}\) \w+/\S+", request.headers["User-Agent"]
        )
        assert "gzip" in request.headers["Accept-Encoding"]
    assert [request.form["maxlag"] for request in wikipedia.requests] == ["5"]
    for request in world.proxy.requests:
        prefixes = re.findall(r"PREFIX (\w+):", request.text)
        assert len(prefixes) == len(set(prefixes))
        assert not re.search(r"SERVICE|hint:|P279[*+]", request.text)


WIKI_FAULTS = ALL_FAULTS | API_ERRORS


@pytest.mark.parametrize("fault", WIKI_FAULTS.values(), ids=WIKI_FAULTS)
def test_if_wikipedia_is_down_the_facts_land_and_the_articles_are_owed(
    world, wikipedia, articles, fault
):
    wikipedia.fault = lambda request: fault
    with pytest.raises(api.EnrichError, match="owed to the next run"):
        world.enrich(ACCOUNTS, wikipedia_api=wikipedia.url)
    assert matches(world.db) == RIGHT
    assert api.status(db=world.db).articles_owed == 12

    wikipedia.fault = lambda request: request.number % 2 and fault
    queries = len(world.proxy.requests)
    world.enrich(wikipedia_api=wikipedia.url)
    assert {row["pronoun_gender"] for row in celebrities(world.db).values()} == {"female"}
    assert len(world.proxy.requests) == queries


def test_a_real_maxlag_refusal_is_waited_out(world, wikipedia, articles):
    def lagging(request):
        request.form["maxlag"] = "-2"

    wikipedia.fault = lagging
    summary = world.enrich(ACCOUNTS, wikipedia_api=wikipedia.url, max_time="4s")
    assert (summary.outcome, summary.articles_owed, len(wikipedia.requests)) == ("stopped", 12, 1)


def test_one_bad_title_stays_owed_alone(world, wikipedia, articles):
    wikipedia.fault = lambda request: "Faulty 7" in request.text and API_ERRORS["internal error"]
    summary = world.enrich(ACCOUNTS, wikipedia_api=wikipedia.url)
    assert (summary.counts.articles_read, summary.articles_owed) == (11, 1)
