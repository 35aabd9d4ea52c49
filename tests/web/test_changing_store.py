"""The explorer answers from whatever store is in its place now, and harms none."""

import shutil
from pathlib import Path

import httpx
import psycopg
import pytest

from entourage import api
from tests.support import servers
from tests.support.browser import client_of, explorer
from tests.support.enrichment import World
from tests.support.wikidata import person

PATHS = ["/", "/celebrities", "/celebrities/Q1", "/review", "/api/status", "/api/lookup?handle=old"]


def enrich(db, handle):
    world = World("json", db)
    world.holds(person("Q1", "Old Name", "old"), person("Q2", "New Name", "new"))
    world.enrich(f"handle\n{handle}\n")


def administer(db, statement):
    server, _, name = db.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"{statement} {name}")


def delete(db):
    """PostgreSQL would refuse this, were the explorer to keep a connection."""
    if db.startswith("sqlite"):
        Path("store.db").unlink()
    else:
        administer(db, "DROP DATABASE")


def make_room(db):
    if not db.startswith("sqlite"):
        administer(db, "CREATE DATABASE")


def names(client):
    return [row["name"] for row in client.get("/api/celebrities").json()["celebrities"]]


def test_a_store_that_is_enriched_anew_outlives_the_server(db):
    enrich(db, "old")
    with explorer(db) as address, httpx.Client(base_url=address, trust_env=False) as client:
        assert names(client) == ["Old Name"]
        api.correct("old", gender="female", db=db)
        delete(db)
        make_room(db)
        enrich(db, "new")
        assert names(client) == ["New Name"]
    assert api.celebrities(db=db)["name"].to_list() == ["New Name"]


def test_a_deleted_store_is_said_to_be_gone_and_is_not_created(db):
    enrich(db, "old")
    with client_of(db) as client:
        assert names(client) == ["Old Name"]
        for step in (delete, make_room):
            step(db)
            for reply in map(client.get, PATHS):
                assert reply.status_code == 503
                assert "deleted" in reply.text
                assert db.rpartition("/")[2] not in reply.text
        assert not Path("store.db").exists()
        with pytest.raises(api.InputError, match="no store"):
            api.status(db=db)
        enrich(db, "new")
        assert names(client) == ["New Name"]


@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
def test_a_file_that_takes_the_stores_place_is_served(put):
    enrich("store.db", "old")
    enrich("other.db", "new")
    with client_of("store.db") as client:
        assert names(client) == ["Old Name"]
        api.correct("old", gender="female", db="store.db")
        put("other.db", "store.db")
        assert names(client) == ["New Name"]


def test_the_explorer_outlasts_a_restart_of_postgres(postgres_url):
    enrich(postgres_url, "old")
    with client_of(postgres_url) as client:
        assert names(client) == ["Old Name"]
        with servers.postgres_stopped(postgres_url):
            assert client.get("/api/status").status_code == 503
        assert names(client) == ["Old Name"]
