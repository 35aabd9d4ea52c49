from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from entourage.core.errors import InputError, NoStoreError, StoreError
from entourage.db.schema import metadata, setting
from entourage.db.store import LATEST, VERSION_TABLE, Store, alembic_config


def test_migrations_and_models_agree(store):
    with store.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        scripts = ScriptDirectory.from_config(alembic_config(connection))
    assert scripts.get_current_head() == LATEST


@pytest.mark.parametrize(
    ("view", "columns"),
    [
        ("accounts", "platform handle platform_id followers verified status wikidata checked_at"),
        (
            "celebrities",
            "wikidata name kind followers birth_year death_year age_bucket gender stated_gender "
            "pronoun_gender he_count she_count famous_for famous_for_reason wikipedia_title "
            "enriched_at description country party office",
        ),
        ("facts", "wikidata property value label ended"),
    ],
)
def test_the_views_have_their_public_columns(store, view, columns):
    with store.connect() as connection:
        assert list(connection.exec_driver_sql(f"SELECT * FROM {view}").keys()) == columns.split()


def test_reading_creates_nothing(db, tmp_path):
    with pytest.raises(NoStoreError, match="entourage enrich"):
        Store(db)
    assert list(tmp_path.iterdir()) == []


def test_several_processes_can_create_the_store_at_once(db):
    def create(_):
        with Store(db, create=True) as store, store.connect() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM accounts").scalar()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(create, range(4))) == [0] * 4


def test_a_reader_is_not_blocked_by_a_writer(store, db):
    with store.write() as writer, Store(db) as other, other.connect() as reader:
        writer.execute(setting.insert().values(name="a", value="b"))
        assert reader.execute(setting.select()).all() == []


def test_a_newer_store_is_refused(store, db):
    with store.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer"):
        Store(db)


def test_somebody_elses_tables_are_left_alone(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path}/theirs.db")
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE accounts (balance)")
    with pytest.raises(InputError, match="already has its own accounts"):
        Store(tmp_path / "theirs.db", create=True)
    assert sa.inspect(engine).get_table_names() == ["accounts"]
    engine.dispose()


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    path = tmp_path / "notes.db"
    path.write_text("not a database " * 20)
    with pytest.raises(StoreError, match=r"notes\.db: file is not a database"):
        Store(path, create=True)
    assert path.read_text() == "not a database " * 20


@pytest.mark.parametrize(
    "url",
    [
        "{server}/absent?password=hunter2",
        "postgresql://me:hunter2@127.0.0.1:{port}/absent",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/absent",
        "postgresql://me:hunter2@127.0.0.1:no-port/absent",
        "postgresql:/me:hunter2@127.0.0.1/absent",
        "postgresql://me:x@127.0.0.1/hunter2@127.0.0.1/absent",
        "host=127.0.0.1 password=hunter2",
        "mysql://me:hunter2@127.0.0.1/absent",
    ],
)
def test_passwords_stay_out_of_errors(postgres_server, url):
    with pytest.raises((StoreError, InputError)) as caught:
        Store(url.format(server=postgres_server, port=postgres_server.rsplit(":")[-1]))
    assert "hunter2" not in str(caught.value)
