import io
import re
import shlex
import socket
import tempfile
from datetime import UTC, datetime
from html import unescape

import httpx
import polars as pl
import pytest

from entourage import api
from entourage.db import schema
from entourage.web.json_api import ListedCelebrity
from tests.support.browser import client_of, explorer
from tests.support.cast import fill_with_cast
from tests.support.crowds import account_row, insert


@pytest.fixture(scope="module")
def client(cast):
    with client_of(cast) as client:
        yield client


def test_a_list_has_its_total_and_facets(client):
    reply = client.get(
        "/api/celebrities?famous_for=Music&famous_for=Acting&limit=1&offset=1"
    ).json()
    assert (reply["total"], [row["name"] for row in reply["celebrities"]]) == (4, ["Robin Vale"])
    assert reply["facets"]["gender"] == {"female": 1, "male": 1, "non-binary": 1, "unknown": 1}


def test_the_schema_lists_every_column(client, cast):
    assert list(ListedCelebrity.model_fields) == api.celebrities(needs_review=True, db=cast).columns
    assert client.get("/api/celebrities?needs_review=true").json()["total"] == 2


def test_one_celebrity_and_counts(client):
    assert client.get("/api/celebrities/q1").json()["sources"][0]["url"].endswith("oldid=1001")
    assert client.get("/api/counts?by=gender&age_bucket=50+").json() == [
        {"gender": "non-binary", "count": 1}
    ]


def test_a_batch_is_answered_in_order(client):
    posted = client.post("/api/lookup", json={"handles": ["who", "@Robin"]}).json()
    assert [(row["handle"], row["status"], row["wikidata"]) for row in posted] == [
        ("who", "not_stored", None),
        ("@Robin", "matched", "Q3"),
    ]
    assert client.get("/api/lookup?handle=who&handle=@Robin").json() == posted


def test_a_download_leaves_no_file_behind(cast, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with client_of(cast) as client:
        reply = client.get("/api/download/celebrities.parquet?kind=person")
        assert client.get("/api/download/celebrities.csv?kind=robot").status_code == 422
    assert pl.read_parquet(io.BytesIO(reply.content)).equals(
        api.celebrities(kind="person", db=cast)
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("celebrities?gendre=female", 422, "gendre"),
        ("celebrities?gender=femal", 422, "Use one of female"),
        ("celebrities?born_from=soon", 422, "born_from"),
        ("celebrities?name=%00", 422, "plain text"),
        ("celebrities/Q999", 404, "Q999"),
        ("celebrities/%00", 422, "plain text"),
    ],
)
def test_bad_requests_are_explained_as_json_and_as_a_page(client, path, status, cause):
    for prefix, media_type in (("/api/", "application/json"), ("/", "text/html")):
        reply = client.get(prefix + path)
        assert reply.status_code == status
        assert reply.headers["content-type"].startswith(media_type)
        assert cause in reply.text


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("lookup?handle=robin&platfrom=instagram", "Did you mean platform?"),
        ("lookup?handle=robin&platform=instagram&platform=x", "Give platform only once"),
        ("celebrities?sex=female", "This request takes name, platform"),
        ("celebrities/Q1?fields=name", "takes no parameter"),
        ("counts?by=kind&gendre=", "Did you mean gender?"),
        ("download/celebrities.csv?limit=1", "no parameter 'limit'"),
    ],
)
def test_no_operation_passes_over_a_parameter(client, path, cause):
    reply = client.get(f"/api/{path}")
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_batch_takes_its_platform_from_the_body_alone(client):
    batch = {"handles": ["robin"]}
    assert client.post("/api/lookup?platform=instagram", json=batch).status_code == 422
    assert client.post("/api/lookup", json=batch | {"platfrom": "instagram"}).status_code == 422


@pytest.mark.parametrize("path", ["/", "/celebrities", "/review", "/celebrities/Q1", "/api/status"])
def test_a_campaign_tag_changes_nothing(client, path):
    assert client.get(f"{path}?utm_source=mail").text == client.get(path).text


def test_a_page_names_the_other_parameters_that_it_ignores(client):
    reply = client.get("/celebrities?fbclid=1&kind=group")
    assert reply.status_code == 200
    assert "<bdi>fbclid</bdi>" in reply.text
    assert ">1 celebrity<" in reply.text


def test_only_a_run_that_worked_counts_as_the_last(store, db):
    def run(day, outcome, **counts):
        moment = datetime(2025, 3, day, tzinfo=UTC)
        row = {"started_at": moment, "finished_at": moment, "source": "/private/dump.json"}
        return row | {"outcome": outcome, "error": "/private", "counts": {"failed": 0} | counts}

    runs = [run(1, "done"), run(2, "stopped", matched=5), run(3, "stopped", requests=9)]
    insert(store, {schema.run: [*runs, run(4, "done", failed=3), run(5, "failed", matched=1)]})
    with client_of(db) as client:
        overview, status = client.get("/").text, client.get("/api/status")
    assert "Last enriched on 2 March 2025" in overview
    assert re.search(r"started on 5 March 2025,\s+failed", overview)
    assert status.json()["last_enriched"] == "2025-03-02T00:00:00Z"
    assert status.json()["runs"][0]["outcome"] == "failed"
    assert "/private" not in status.text
    assert store.location not in status.text


def test_the_commands_of_the_review_page_settle_its_cases(store, db, entourage):
    fill_with_cast(store)
    odd = account_row("lastfm:guns n' $roses", "ambiguous", candidates=["Q2", "Q5"])
    insert(store, {schema.account: [odd]})
    with client_of(db) as client:
        page = client.get("/review").text
        assert re.search(r"Zoë Marsh</bdi></a>\s*<bdi class=\"note\">Welsh singer", page)
        for command in re.findall(r'<article.*?<code class="command">(.*?)</code>', page, re.S):
            _, *arguments = shlex.split(unescape(re.sub("</?span>", "", command)))
            assert entourage(*arguments, "--db", db).status == 0
        assert "3 cases" in page
        assert "Nothing needs a look" in client.get("/review").text


def test_oversized_batches_are_refused(client):
    assert client.post("/api/lookup", json={"handles": ["a"] * 10_001}).status_code == 422
    assert client.post("/api/lookup", json={"handles": ["a" * 2**21]}).status_code == 413
    assert client.post("/api/lookup", content=iter([b"{}"])).status_code == 411


def test_only_loopback_names_are_answered(client):
    for host, status in [("127.0.0.1:9", 200), ("[::1]", 200), ("localhost.example", 400)]:
        reply = client.get("/api/counts?by=kind", headers={"Host": host})
        assert reply.status_code == status
        assert "default-src 'none'" in reply.headers["content-security-policy"]


def test_every_operation_is_documented_and_only_reads(client):
    paths = client.get("/openapi.json").json()["paths"]
    operations = [(method, path) for path, methods in paths.items() for method in methods]
    assert [each for each in operations if each[0] != "get"] == [("post", "/api/lookup")]
    page = client.get("/docs").text
    assert all(f"{method.upper()} {path}" in page for method, path in operations)


def test_a_handle_that_finds_nobody_is_explained(client):
    assert "with <code>entourage correct</code>" in client.get("/celebrities?name=twins").text
    assert "<b>" not in client.get("/review?kind=`<b>`").text
    assert "Nobody passes" in client.get("/celebrities?name=stranger").text


def test_an_empty_store_has_pages(store, db):
    with client_of(db) as client:
        assert "No account has been matched yet" in client.get("/").text
        assert "no celebrities yet" in client.get("/celebrities").text
        assert "Nothing needs a look" in client.get("/review").text


def test_a_broken_store_is_not_described_to_visitors(store, db):
    with store.write() as connection:
        connection.exec_driver_sql("ALTER TABLE celebrity RENAME TO gone")
    with client_of(db) as client:
        reply = client.get("/api/celebrities")
    assert reply.status_code == 503
    assert store.location not in reply.text


def test_a_port_in_use_is_explained(entourage, cast):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = entourage("serve", "--db", cast, "--port", taken.getsockname()[1])
    assert outcome.status == 2
    assert "another --port" in outcome.err


def test_a_server_started_by_the_command_names_parameters_not_flags(cast):
    with explorer(cast) as address:
        reply = httpx.get(f"{address}api/celebrities?born_from=1990&born_to=1980", trust_env=False)
    assert "`born_from` and `born_to` runs backwards" in reply.json()["detail"]
