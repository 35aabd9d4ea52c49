"""Every way in which the live services fail, through a proxy that injects it."""

import json
import re
import time
from dataclasses import replace
from email.utils import formatdate
from itertools import pairwise

import pytest

from entourage import api
from entourage.services import budget
from tests.support import servers
from tests.support.enrichment import BRISK, CONTACT
from tests.support.proxy import API_ERRORS, OUTAGES, TIMEOUTS, entity_api, instead, is_index_query
from tests.support.views import celebrities, matches, rows, snapshot
from tests.support.wikidata import SINGER, as_xml, claim, entity, person, prose

PEOPLE = range(1, 13)
ACCOUNTS = "handle\nnobody\n" + "".join(f"star{n}\n" for n in PEOPLE)
RIGHT = {"nobody": "not_found"} | {f"star{n}": f"Q{n}00" for n in PEOPLE}
WIKIDATA = [
    entity(SINGER, "singer"),
    *(
        person(f"Q{n}00", f"Star {n}", f"star{n}", claim("P106", SINGER), title=f"Faulty {n}")
        for n in PEOPLE
    ),
]
ALL_FAULTS = TIMEOUTS | OUTAGES


@pytest.fixture(scope="module")
def articles(wiki):
    wiki.load(as_xml({f"Faulty {n}": prose("she") for n in PEOPLE}).encode())


@pytest.fixture
def world(live):
    live.holds(*WIKIDATA)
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
        return is_index_query(request) and bounds[1] - bounds[0] > 40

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


def test_a_class_that_cannot_be_had_gives_no_half_derived_row(world):
    world.proxy.fault = lambda request: f"wd:{SINGER}" in request.text and instead(500, b"no")
    world.enrich("handle\nstar1\n")
    assert matches(world.db) == {"star1": "failed"}


@pytest.mark.parametrize("fault", ALL_FAULTS.values(), ids=ALL_FAULTS)
@pytest.mark.parametrize("good_requests", [0, 2, 5])
def test_a_service_that_stays_down_ends_the_run_and_loses_nothing(world, fault, good_requests):
    world.proxy.fault = lambda request: request.number > good_requests and fault
    with pytest.raises(api.EnrichError, match="`sparql_endpoint`"):
        world.enrich(ACCOUNTS)
    assert len(world.proxy.requests) < 30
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
    last_row = {"count": {"type": "literal", "value": "uncounted"}}
    nothing = instead(200, json.dumps({"results": {"bindings": [last_row]}}).encode())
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
    assert sum(bool(request.text) for request in world.proxy.requests) == 1


def test_a_closed_port_names_the_setting(world):
    with pytest.raises(api.EnrichError, match="ENTOURAGE_SPARQL_ENDPOINT"):
        world.enrich(ACCOUNTS, sparql_endpoint=f"http://127.0.0.1:{servers.free_port()}/sparql")


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("You have been banned", "for 24 hours"),
        ("Please set a user-agent", "check that --contact is your own"),
        ("Forbidden", "does not admit this client"),
    ],
)
def test_a_403_stops_the_run_at_once_and_is_worded_by_what_it_says(
    world, entourage, tmp_path, said, advice
):
    world.proxy.fault = lambda request: instead(403, f"<html><p>{said}</p></html>".encode())
    (tmp_path / "list.csv").write_text(ACCOUNTS)
    result = entourage(
        "enrich", "list.csv", "--contact", CONTACT, "--sparql-endpoint", world.proxy.url
    )
    assert (result.status, len(world.proxy.requests)) == (1, 1)
    assert f"HTTP 403: {said}" in result.err
    assert advice in result.err
    assert ("24 hours" in result.err) == ("banned" in said)


def test_a_run_that_reached_no_service_before_max_time_has_failed(world, fast_time):
    closed = f"http://127.0.0.1:{servers.free_port()}/sparql"
    with pytest.raises(api.EnrichError, match="is not answering"):
        world.enrich(ACCOUNTS, sparql_endpoint=closed, max_time="25s", pace=api.Pace())
    assert api.status(db=world.db).runs[0].outcome == "failed"


def test_the_entity_api_does_not_hide_that_no_service_was_reached(world, entities, fast_time):
    def hang(real):
        fast_time.sleep(70)
        return TIMEOUTS["gateway timeout"](real)

    world.proxy.fault = lambda request: hang
    with pytest.raises(api.EnrichError, match="is not answering"):
        world.enrich("handle,wikidata\nstar1,Q100\n", wikidata_api=entities.url, max_time="60s")


def one_query_a_run(world, fast_time, accounts, fault=lambda request: None):
    """Enriches until nothing is queued, and returns the queries that were let through."""
    asked = []

    def limit(request):
        if len(asked) > run:
            return instead(429, retry_after=1000)
        asked.append(request.text)
        return fault(request)

    world.proxy.fault = limit
    for run in range(40):  # noqa: B007
        fast_time.sleep(1000)
        if not world.enrich(accounts, max_time="10m").queued:
            break
    return asked


def test_a_later_run_does_not_try_the_size_that_failed(live, entities, fast_time):
    entities.fault = lambda request: instead(404)
    live.holds(*(person(f"Q{n}00", "P", f"p{n}") for n in range(1, 81)))

    live.source["wikidata_api"] = entities.url

    def fault(request):
        is_whole = "ps:P2002 ?value" in request.text and not re.search("MD5|rank", request.text)
        return (is_whole or len(items_asked(request)) > 40) and TIMEOUTS["gateway timeout"]

    accounts = "handle\n" + "".join(f"p{n}\n" for n in range(1, 81))
    asked = one_query_a_run(live, fast_time, accounts, fault)
    assert matches(live.db) == {f"p{n}": f"Q{n}00" for n in range(1, 81)}
    assert len(asked) == len(set(asked))
    assert rows(live.db, "SELECT name FROM download") == []


def test_an_item_that_does_not_exist_does_not_use_up_every_run(world, fast_time):
    asked = one_query_a_run(world, fast_time, "handle,wikidata\nstar1,Q100\ntypo,Q9900\n")
    assert matches(world.db) == {"star1": "Q100", "typo": "not_found"}
    assert len(asked) == len(set(asked))


def capped_at(most):
    """Cuts the rows short, and does not say so."""

    def fault(real):
        document = json.loads(real().body)
        del document["results"]["bindings"][most:]
        return replace(real(), body=json.dumps(document).encode())

    return lambda request: fault


@pytest.mark.parametrize("most", [11, 50, 83])
def test_a_silent_row_cap_is_noticed(world, most):
    world.proxy.fault = capped_at(most)
    world.enrich(ACCOUNTS)
    assert matches(world.db) == RIGHT
    found = celebrities(world.db).values()
    assert all(row["wikipedia_title"] for row in found)
    assert {(row["name"][:4], row["kind"], row["famous_for"]) for row in found} == {
        ("Star", "person", "Music")
    }


def test_a_cap_that_no_piece_fits_under_is_an_error_that_marks_nobody(world):
    world.proxy.fault = capped_at(1)
    with pytest.raises(api.EnrichError, match="whole list of handles"):
        world.enrich(ACCOUNTS)
    assert set(matches(world.db).values()) == {"pending"}


def test_the_pieces_of_a_part_outlast_an_outage(world):
    def fault(request):
        if is_index_query(request) and "MD5" not in request.text:
            return TIMEOUTS["gateway timeout"]
        return request.number > 2 and OUTAGES["bad gateway"]

    world.proxy.fault = fault
    with pytest.raises(api.EnrichError):
        world.enrich(ACCOUNTS)
    whole, first_half, *_ = [request.text for request in world.proxy.requests]
    world.proxy.requests.clear()
    world.proxy.fault = lambda request: None
    world.enrich()
    assert matches(world.db) == RIGHT
    assert not {whole, first_half} & {request.text for request in world.proxy.requests}
    assert rows(world.db, "SELECT name FROM download") == []


def test_forgetting_somebody_discards_the_downloads_that_name_them(world):
    world.proxy.fault = lambda request: request.number > 1 and OUTAGES["bad gateway"]
    with pytest.raises(api.EnrichError):
        world.enrich(ACCOUNTS)
    assert len(rows(world.db, "SELECT name FROM download")) == 1
    api.forget("star1", db=world.db)
    assert rows(world.db, "SELECT name FROM download") == []


def test_ids_may_arrive_in_a_later_run(live_on_each_database):
    world = live_on_each_database
    world.holds(
        *(person(f"Q{n}", "P", None, claim("P2002", f"p{n}", P6552=f"{n}0")) for n in (1, 2, 3))
    )
    world.proxy.fault = lambda request: "P6552" in request.text and TIMEOUTS["gateway timeout"]
    world.enrich("handle,id\np1,\nrenamed,20\np3,99\nnobody,\n")
    assert matches(world.db) == {"p1": "Q1", "renamed": "failed", "p3": "Q3", "nobody": "not_found"}

    world.proxy.requests.clear()
    world.proxy.fault = lambda request: None
    world.enrich()
    assert matches(world.db) == {
        "p1": "Q1",
        "renamed": "Q2",
        "p3": "not_found",
        "nobody": "not_found",
    }
    assert rows(world.db, "SELECT platform_id FROM accounts WHERE handle = 'p1'") == [
        {"platform_id": "10"}
    ]
    assert all("P6552" in each.text for each in world.proxy.requests if is_index_query(each))
    assert world.enrich().counts.requests == 0


@pytest.mark.parametrize(
    "fault",
    [
        None,
        instead(403),
        instead(429, retry_after=1000),
        TIMEOUTS["blazegraph timeout"],
        OUTAGES["web page"],
    ],
)
def test_the_entity_api_is_asked_only_for_what_the_query_service_will_not_give(
    world, entities, fault
):
    entities.fault = entity_api(WIKIDATA)
    world.proxy.fault = lambda request: not is_index_query(request) and fault
    world.enrich(ACCOUNTS, wikidata_api=entities.url)
    assert matches(world.db) == RIGHT
    assert {row["famous_for"] for row in celebrities(world.db).values()} == {"Music"}
    assert len(entities.requests) == (2 if fault else 0)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(world, as_date):
    def fault(real):
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else 1
        return instead(429, retry_after=wait)(real)

    world.proxy.fault = lambda request: request.number == 7 and fault
    world.enrich(ACCOUNTS)
    first, second = world.proxy.requests[6:]
    assert second.started - first.started >= 0.99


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
    monkeypatch.setattr(budget, "MINUTE", 0.4)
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
        if "VALUES" in request.text:
            assert request.text.count("SELECT") == 1, "Blazegraph scans the graph for a subquery"
            assert request.text.count("{ VALUES") == request.text.count("UNION")
        else:
            assert 1 <= request.text.count(" .") <= 2, "triple patterns"


WIKI_FAULTS = ALL_FAULTS | API_ERRORS


@pytest.mark.parametrize("fault", WIKI_FAULTS.values(), ids=WIKI_FAULTS)
def test_if_wikipedia_is_down_the_facts_land_and_the_articles_are_owed(
    world, wikipedia, articles, fault
):
    wikipedia.fault = lambda request: fault
    with pytest.raises(api.EnrichError, match="next run reads the articles"):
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
