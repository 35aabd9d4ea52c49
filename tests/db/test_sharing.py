"""Reading a store as another Unix user, or as another PostgreSQL role."""

import os
import re
import secrets
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path

import psycopg
import pytest

from entourage import api
from entourage.core.identity import AccountKey
from entourage.db.read import neighbourhood
from entourage.db.schema import setting
from entourage.db.store import VERSION_TABLE, Store
from entourage.db.views import VIEWS
from tests.support.availability import unavailable
from tests.support.browser import client_of
from tests.support.cast import fill_with_cast

OWNER, READER, ANALYSTS = 61_001, 61_002, 61_003
PAGE = (Path(__file__).parents[2] / "docs/store.md").read_text(encoding="utf-8")
VIEWS_GRANT, TABLES_GRANT = re.findall(r"```pgsql\n(.*?)```", PAGE, re.S)

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")


@contextmanager
def process_of(user):
    """Yields a function that makes a call as that user, in a process that lasts for the block."""
    with get_context("fork").Pool(1, _become, [user]) as pool:
        yield lambda function, *arguments: pool.apply_async(function, arguments).get(60)


def _become(user):
    os.setgroups([ANALYSTS])
    os.setgid(user)
    os.setuid(user)


def as_user(user, function, *arguments):
    with process_of(user) as call:
        return call(function, *arguments)


def count(path):
    return api.browse(db=path).total


def count_in_sql(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM celebrities").fetchone()[0]


def work(path):
    with Store(path) as store, store.worker_slot(pytest.fail), store.write() as connection:
        connection.execute(setting.insert().values(name=secrets.token_hex(), value="x" * 9000))


_held = []


def erase_one_and_stay(path):
    _held.append(Store(path))
    with _held[-1].write() as connection:
        connection.exec_driver_sql("DELETE FROM celebrity WHERE item = 'Q1'")


def begin_reading(path):
    _held.append(Store(path).connect())
    _held[-1].__enter__()


def end_reading():
    _held.pop().__exit__(None, None, None)


@pytest.fixture(params=[0o755, 0o777], ids=["own folder", "open folder"])
def shared(request):
    if os.geteuid() != 0:
        unavailable("only root can act as other users")
    with tempfile.TemporaryDirectory() as folder:
        # This also imports all that is needed, from where other users may not be able to.
        with Store("made.db", create=True) as store:
            fill_with_cast(store)
        count("made.db"), work("made.db")
        path = Path(shutil.copy("made.db", f"{folder}/store.db"))
        for each, mode in ((path, 0o644), (path.parent, request.param)):
            each.chmod(mode)
            os.chown(each, OWNER, OWNER)
        yield path


def owners(path):
    return {each.stat().st_uid for each in path.parent.iterdir()}


@pytest.mark.parametrize("read", [count, count_in_sql])
@pytest.mark.parametrize("mode", [0o644, 0o640], ids=["as anybody", "as one of its group"])
def test_another_user_reads_between_runs_and_during_one(shared, read, mode):
    os.chown(shared, OWNER, ANALYSTS)
    shared.chmod(mode)
    as_user(OWNER, work, shared)
    assert as_user(READER, read, shared) == 6
    with process_of(OWNER) as call:
        call(erase_one_and_stay, shared)
        assert as_user(READER, read, shared) == 5
    assert as_user(READER, read, shared) == 5  # The owner's process was killed.
    as_user(OWNER, work, shared)
    assert owners(shared) == {OWNER}


def test_a_reader_needs_no_log_files_and_leaves_none(shared):
    assert as_user(READER, count, shared) == 6
    with pytest.raises(api.StoreError, match="read it, but not write it"):
        as_user(READER, work, shared)
    assert list(shared.parent.iterdir()) == [shared]


def test_a_reader_without_log_files_notices_a_write(shared):
    with process_of(READER) as call:
        call(begin_reading, shared)
        as_user(OWNER, work, shared)
        with pytest.raises(api.StoreError, match="changed while it was read"):
            call(end_reading)


def test_log_files_of_a_readers_own_client_do_not_lock_the_owner_out(shared):
    shared.parent.chmod(0o777)
    assert as_user(READER, count_in_sql, shared) == 6
    assert owners(shared) == {OWNER, READER}
    with process_of(READER) as call:
        call(begin_reading, shared)
        with pytest.raises(api.StoreError, match=r"another user made store\.db-wal"):
            as_user(OWNER, work, shared)
    as_user(OWNER, work, shared)
    assert owners(shared) == {OWNER}


@pytest.mark.parametrize("replaced", [False, True])
def test_the_file_alone_is_the_whole_store_though_a_reader_closed_last(replaced):
    with Store("store.db", create=True) as store:
        fill_with_cast(store)
    shutil.copy("store.db", "older.db")
    with closing(sqlite3.connect("file:store.db?mode=ro", uri=True)) as reader:
        reader.execute("SELECT * FROM celebrities").fetchall()
        api.correct("Q1", name="Changed", db="store.db")
    if replaced:
        shutil.move("older.db", "store.db")
        assert api.profile("Q1", db="store.db").name != "Changed"
    else:
        assert api.profile("Q1", db=shutil.move("store.db", "moved.db")).name == "Changed"


def test_the_logs_are_never_gone_for_a_moment_and_take_the_stores_permissions():
    Store("store.db", create=True).close()
    with Path("store.db-wal").open() as wal, Path("store.db-shm").open() as shm:
        for mode, use in ((0o600, work), (0o644, count)):
            Path("store.db").chmod(mode)
            use("store.db")
            for log in (os.fstat(each.fileno()) for each in (wal, shm)):
                assert (log.st_nlink, log.st_mode & 0o777) == (1, mode)


def test_any_command_moves_a_killed_runs_rows_into_the_file(shared):
    with process_of(OWNER) as call:
        call(erase_one_and_stay, shared)
    as_user(OWNER, count, shared)
    assert count(shutil.copy(shared, "alone.db")) == 5


def test_a_reader_is_told_who_must_upgrade_the_store(shared):
    with closing(sqlite3.connect(shared)) as connection, connection:
        connection.execute(f"UPDATE {VERSION_TABLE} SET version_num = '0000'")
    with pytest.raises(api.StoreError, match="owner must open it once"):
        as_user(READER, count, shared)


@pytest.fixture
def grant(postgres_url):
    """Gives a new role one of the manual's levels, and returns that role's URL."""
    role = f"analyst_{secrets.token_hex(4)}"
    with Store(postgres_url, create=True) as store:
        fill_with_cast(store)

    def as_owner(statement):
        with psycopg.connect(postgres_url) as connection:
            connection.execute(statement.replace("analyst", role))
        return postgres_url.replace("entourage@", f"{role}@")

    as_owner("CREATE ROLE analyst LOGIN; CREATE TABLE payroll (pay int)")
    return as_owner


def readable(url):
    with psycopg.connect(url) as connection:
        query = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"
        names = {name for (name,) in connection.execute(query)}
        for name in names:
            connection.execute(f"SELECT * FROM {name}")
    return names


def test_the_grant_of_the_views_serves_sql_and_the_error_names_the_other(grant):
    theirs = grant(VIEWS_GRANT)
    assert readable(theirs) == set(VIEWS)
    with pytest.raises(api.StoreError) as refusal:
        count(theirs)
    assert " ".join(TABLES_GRANT.split()).removesuffix("analyst;") in str(refusal.value)


def test_the_grant_of_the_tables_serves_every_reader_and_no_more(grant):
    theirs = grant(TABLES_GRANT)
    grant("CREATE TABLE bonuses (pay int)")
    assert readable(theirs).isdisjoint({"payroll", "bonuses", "download", "setting"})
    pages = ["/", "/review", "/celebrities/Q1", "/api/status", "/api/lookup?handle=a"]
    with client_of(theirs) as client:
        for path in [*pages, "/celebrities?name=zoe&occupation=actor&party=green"]:
            assert client.get(path).status_code == 200
    with Store(theirs) as store:
        keys = [AccountKey.of("x", "ZoeMarsh", None)]
        assert neighbourhood.known_accounts(store, [keys[0].handle_key])[0].wikidata == "Q1"
        assert neighbourhood.forgotten_among(store, keys) == []
    with pytest.raises(api.StoreError, match="owner can change or copy"):
        api.copy("copy.db", db=theirs)
    with pytest.raises(api.StoreError, match="owner can change or copy"):
        api.forget("Q1", db=theirs)
