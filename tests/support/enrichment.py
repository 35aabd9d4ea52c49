"""Fixtures that put a small world behind each kind of source."""

from pathlib import Path

import pytest
import requests

from entourage import api
from entourage.services import clock
from entourage.services.budget import Pace
from tests.support import servers
from tests.support.availability import unavailable
from tests.support.clock import FastTime
from tests.support.proxy import entity_api, instead, proxy_to
from tests.support.wikidata import as_json, as_rdf

CONTACT = "operator@example.org"
BRISK = Pace(
    requests_per_minute=10_000,
    timeout=20,
    after_error=0.002,
    after_throttling=0.005,
    after_slow_reply=0,
)


@pytest.fixture
def fast_time(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "time", FastTime(tmp_path / "skipped-seconds"))
    return clock.time


@pytest.fixture(scope="session")
def oxigraph():
    with servers.oxigraph() as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def wiki():
    """One wiki for all tests, which therefore use titles of their own."""
    if not servers.has_mediawiki():
        unavailable("MediaWiki is not installed; run .ci/install-servers")
    with servers.mediawiki() as started:
        yield started


@pytest.fixture
def wikipedia(wiki):
    with proxy_to(wiki.api) as proxy:
        yield proxy


class World:
    """Wikidata behind one kind of source, and the store that is enriched from it."""

    def __init__(self, kind, db, proxy=None, entities=None):
        self.kind, self.db, self.proxy, self.entities = kind, db, proxy, entities
        self.source = {}

    def holds(self, *entities, merges=()):
        if self.kind in ("live", "entity API"):
            requests.put(
                self.proxy.upstream.replace("/query", "/store?default"),
                as_rdf(entities, merges).encode(),
                headers={"Content-Type": "application/n-triples"},
            ).raise_for_status()
            self.source = {"sparql_endpoint": self.proxy.url}
            if self.kind == "entity API":
                self.proxy.fault = lambda request: "VALUES" in request.text and instead(504)
                self.entities.fault = entity_api(entities, merges)
                self.source["wikidata_api"] = self.entities.url
        else:
            path = Path(f"wikidata.{self.kind}")
            path.write_text(as_json(entities) if self.kind == "json" else as_rdf(entities, merges))
            self.source = {"wikidata_dump": path}

    def enrich(self, accounts=None, **options):
        """`accounts` is the text of a CSV file."""
        if isinstance(accounts, str):
            Path("accounts.csv").write_text(accounts)
            accounts = "accounts.csv"
        has_articles = "wikipedia_api" in options or "wikipedia_dump" in options
        defaults = {"db": self.db, "contact": CONTACT, "pace": BRISK, "wikipedia": has_articles}
        return api.enrich(accounts, **(defaults | self.source | options))


@pytest.fixture
def query_service(oxigraph):
    with proxy_to(oxigraph) as proxy:
        yield proxy


@pytest.fixture
def live(query_service, tmp_path):
    return World("live", tmp_path / "store.db", query_service)


@pytest.fixture
def dump(tmp_path):
    return World("json", tmp_path / "store.db")


@pytest.fixture
def entities():
    """A stand-in for the entity API, once its `fault` is set to an `entity_api`."""
    with proxy_to(None) as proxy:
        yield proxy


@pytest.fixture(params=["live", "entity API", "json", "nt"])
def world(request, query_service, entities, tmp_path):
    return World(request.param, tmp_path / "store.db", query_service, entities)


@pytest.fixture
def live_on_each_database(query_service, db):
    return World("live", db, query_service)
