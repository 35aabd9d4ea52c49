import io
import socket
import tempfile
from contextlib import contextmanager
from threading import Thread

import httpx
import polars as pl
import pytest
import uvicorn

from entourage import api
from entourage.web.app import create_app
from entourage.web.json_api import ListedCelebrity
from tests.support.browser import explorer


@contextmanager
def client_of(store):
    server = uvicorn.Server(uvicorn.Config(create_app(store), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client(cast):
    with api.Store(cast) as store, client_of(store) as client:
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
    with api.Store(cast) as store, client_of(store) as client:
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
    assert "Several items list this account" in client.get("/celebrities?name=twins").text
    assert "Nobody passes" in client.get("/celebrities?name=stranger").text


def test_an_empty_store_has_pages(store):
    with client_of(store) as client:
        assert "No account has been matched yet" in client.get("/").text
        assert "no celebrities yet" in client.get("/celebrities").text
        assert "Nothing needs a look" in client.get("/review").text


def test_a_broken_store_is_not_described_to_visitors(store):
    with store.write() as connection:
        connection.exec_driver_sql("ALTER TABLE celebrity RENAME TO gone")
    with client_of(store) as client:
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
