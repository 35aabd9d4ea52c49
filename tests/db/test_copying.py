import stat
from itertools import pairwise
from pathlib import Path

import pytest

from entourage import api
from entourage.db import schema
from entourage.db.store import Store
from entourage.db.write import copying
from tests.support import servers
from tests.support.views import matches
from tests.support.wikidata import person

RELEASED = Path(__file__).parents[1] / "released/0.1.0/store.sqlite"


def contents(db):
    with Store(db) as store, store.connect() as connection:
        return {
            name: sorted(map(repr, connection.execute(table.select())))
            for name, table in schema.metadata.tables.items()
        }


@pytest.fixture
def original():
    """A real store, with corrections, an erasure and runs."""
    Path("original.db").write_bytes(RELEASED.read_bytes())
    api.correct("adele", name='Tab\\t "quoted" \N{GRINNING FACE}', note="a\tb\nc", db="original.db")
    return "original.db"


def test_a_copy_to_postgres_and_back_equals_the_original(original, postgres_server):
    first, second = (servers.new_database(postgres_server) for _ in range(2))
    expected = contents(original)
    assert all(expected[name] for name in ("correction", "forgotten", "run", "listing", "article"))
    places = [original, first, second, "back.db", "again.db"]
    for source, destination in pairwise(places):
        api.copy(destination, db=source)
        assert contents(destination) == expected
        assert api.celebrities(db=destination).equals(api.celebrities(db=original))


def test_a_copy_can_be_enriched_and_keeps_the_forgotten_out(dump, db):
    dump.db = "first.db"
    dump.holds(person("Q1", "Ada", "ada"), person("Q2", "Bo", "bo"), person("Q3", "Cy", "cy"))
    dump.enrich("handle\nada\nbo\n")
    api.forget("Q2", db=dump.db)
    api.copy(db, db=dump.db)
    dump.db = db
    dump.enrich("handle\nada\nbo\ncy\n")
    assert matches(db) == {"ada": "Q1", "cy": "Q3"}


@pytest.mark.parametrize("to_postgres", [False, True])
def test_a_copy_shows_one_moment_while_others_write(
    store, postgres_server, monkeypatch, to_postgres
):
    def write(connection, name):
        connection.execute(schema.setting.insert().values(name=name, value=""))

    def interrupted(source, batches=copying._batches):
        for position, batch in enumerate(batches(source)):
            if position == 0:
                writer.commit()
            yield batch

    monkeypatch.setattr(copying, "_batches", interrupted)
    with store.write() as writer:
        write(writer, "before")
        writer.execute(schema.forgotten.insert().values(digest="read first", subject=""))
    destination = servers.new_database(postgres_server) if to_postgres else "copy.db"
    with store.write() as writer:
        write(writer, "during")
        api.copy(destination, db=store)
    assert contents(destination)["setting"] == ["('before', '')"]


def test_a_copy_that_fails_leaves_nothing(original, postgres_url, monkeypatch):
    def failing(source, batches=copying._batches):
        yield next(batches(source))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(copying, "_batches", failing)
        with pytest.raises(KeyboardInterrupt):
            api.copy(postgres_url, db=original)
    with pytest.raises(api.InputError, match="no store"):
        api.status(db=postgres_url)
    api.copy(postgres_url, db=original)
    monkeypatch.setattr(copying, "_batches", failing)
    with pytest.raises(KeyboardInterrupt):
        api.copy("copy.db", db=postgres_url)
    assert [each for each in Path().iterdir() if not each.name.startswith(original)] == []


def test_a_copy_overwrites_nothing(original, store, db, entourage):
    Path("notes.txt").write_text("mine")
    before = contents(db), contents(original)
    for taken in (db, original, f"{original}-wal", "notes.txt", ".", ""):
        assert entourage("copy", taken, "--db", original).status == 2
    assert (contents(db), contents(original)) == before
    assert Path("notes.txt").read_text() == "mine"


def test_a_backup_is_private_if_the_store_is_and_ignores_a_dead_stores_log(original):
    Path(original).chmod(0o600)
    with Store("backup.db", create=True):
        log = Path("backup.db-wal").read_bytes()
    Path("backup.db").unlink()
    Path("backup.db-wal").write_bytes(log)
    assert "68 celebrities" in api.copy("backup.db", db=original)
    assert contents("backup.db") == contents(original)
    assert stat.S_IMODE(Path("backup.db").stat().st_mode) == 0o600
    with Store("backup.db") as store, store.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
