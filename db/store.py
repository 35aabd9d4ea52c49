"""Opening the store at the current schema, and the transactions and locks that all SQL runs in."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection as Connection
from sqlalchemy import CreateView, bindparam, column, func, inspect, select, table
from sqlalchemy.exc import DBAPIError

from ..core.errors import InputError, NoStoreError, StoreError
from ..core.folding import name_key
from . import sqlite_file
from .engines import engine_for, file_of, location_of, store_url
from .schema import celebrity, metadata
from .views import VIEWS

if TYPE_CHECKING:
    from alembic.config import Config

LATEST = "0003"
# Not Alembic's default name, which the analyst's own application may use in the same database.
VERSION_TABLE = "entourage_version"

_MAY_ONLY_READ = "you may read it, but not write it."
_NO_PRIVILEGE = "42501"
_GRANTS = (
    "Only the store's owner can change or copy it. To read it with Entourage, a role needs: "
    "GRANT SELECT ON account, article, celebrity, concept, correction, entourage_version, fact, "
    "forgotten, item, occupation, run TO the_role."
)


class Store:
    """An open database at the current schema. Use it as a context manager, or `close` it."""

    def __init__(self, db: str | os.PathLike[str] | None = None, *, create: bool = False) -> None:
        url = store_url(db)
        self.path = file_of(url)
        """The file, for SQLite."""
        self.location = location_of(url)
        if self.path and not self.path.is_file():
            if not create:
                raise NoStoreError(self.location)
            if not self.path.parent.is_dir():
                raise InputError(f"Cannot create {self.path}: its folder does not exist.")
            sqlite_file.remove_orphaned_logs(self.path)
        self.engine = engine_for(url, create=create)
        try:
            self._prepare(create=create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection, whose writes need a commit. Those to facts need `begin_writing` first."""
        try:
            with self.engine.connect() as connection:
                driver = connection.connection.driver_connection
                yield connection
                sqlite_file.check_unchanged(driver)
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = _cause(getattr(error, "orig", error))
            raise StoreError(f"Cannot use the store at {self.location}: {cause}") from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection whose queries all see the same moment. Writers are never blocked."""
        with self.connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that no other writer overlaps. Readers are never blocked."""
        with self.connect() as connection:
            begin_writing(connection)
            yield connection
            connection.commit()

    @contextmanager
    def exclusive(self, job: str, pause: Callable[[], None]) -> Iterator[None]:
        """Keep other workers out of one job, calling `pause` for as long as one has it.

        The lock dies with its process. A SQLite store has one worker at a time, so it needs none.
        """
        if self.path:
            yield
            return
        with self.connect() as connection:
            while not connection.scalar(select(func.pg_try_advisory_xact_lock(_lock_key(job)))):
                pause()
            yield

    @contextmanager
    def worker_slot(self, pause: Callable[[], None]) -> Iterator[None]:
        """Wait until this process may work: SQLite takes one worker, PostgreSQL any number."""
        if not self.path:
            yield
            return
        from filelock import FileLock, Timeout

        if sqlite_file.is_read_only(self.path):  # Their lock file would keep the owner out.
            raise StoreError(f"Cannot use the store at {self.location}: {_MAY_ONLY_READ}")
        lock = FileLock(f"{self.path}.lock", blocking=False)
        while not lock.is_locked:
            try:
                lock.acquire()
            except Timeout:
                pause()
        try:
            yield
        finally:
            lock.release()

    def _prepare(self, *, create: bool) -> None:
        """Create or upgrade the tables and views. Alembic loads only when there is work."""
        with self.connect() as connection:
            version = _version(connection)
            if version == LATEST:
                return
            if version is None and not create:
                raise NoStoreError(self.location)
            if version is not None and version > LATEST:
                raise StoreError(
                    f"The store at {self.location} was written by a newer Entourage. "
                    "Upgrade this one."
                )
            if version is not None and not self._may_migrate(connection):
                raise StoreError(
                    f"The store at {self.location} was written by an older Entourage. Its owner "
                    "must open it once with this one, as with `entourage status`."
                )
        with _migrating(self):
            pass

    def _may_migrate(self, connection: Connection) -> bool:
        if self.path:
            return not sqlite_file.is_read_only(self.path)
        return bool(connection.scalar(select(func.has_table_privilege(VERSION_TABLE, "UPDATE"))))


class _Unprepared(Store):
    def _prepare(self, *, create: bool) -> None:
        pass


@contextmanager
def founding(db: str | os.PathLike[str]) -> Iterator[Connection]:
    """The transaction that creates a store, so that it appears with its rows or not at all."""
    with _Unprepared(db, create=True) as store, _migrating(store, only_new=True) as connection:
        yield connection


type Database = str | os.PathLike[str] | Store | None
"""The `db` argument: where a store is, or one that is already open."""


def opened(db: Database) -> AbstractContextManager[Store]:
    """A store that the caller opened stays open, so that many calls share its connections."""
    return nullcontext(db) if isinstance(db, Store) else Store(db)


def begin_writing(connection: Connection) -> None:
    """Wait for the turn to write. Lock accounts first: a writer must never wait for one."""
    if connection.dialect.name == "sqlite":
        driver: Any = connection.connection.driver_connection
        if not driver.in_transaction:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(select(func.pg_advisory_xact_lock(_lock_key("write"))))


def _lock_key(job: str) -> int:
    return zlib.crc32(f"entourage {job}".encode())


def _cause(error: BaseException) -> str:
    cause = str(error).strip().splitlines()[0]
    if getattr(error, "sqlstate", None) == _NO_PRIVILEGE and "for table" in cause:
        return f"{cause}. {_GRANTS}"
    return _MAY_ONLY_READ if getattr(error, "sqlite_errorname", "") == "SQLITE_READONLY" else cause


@contextmanager
def _migrating(store: Store, *, only_new: bool = False) -> Iterator[Connection]:
    """A write transaction in which the tables and views have been brought up to date."""
    from alembic import command

    with store.connect() as connection:
        if store.path and _version(connection) is None:
            # The write-ahead log lets analysts read during a run, and the file remembers it.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with store.write() as connection:
        version = _version(connection)
        if version is None:
            _refuse_taken_names(connection, store.location)
        elif only_new:
            raise InputError(f"There is already a store at {store.location}. Name a new place.")
        if version != LATEST:  # Else another process got here first.
            command.upgrade(alembic_config(connection), "head")
            _refold_names(connection)
            for name, query in VIEWS.items():
                # Replaced in place where possible, so that analysts' grants and own views survive.
                if store.path:
                    connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
                connection.execute(CreateView(query, name, or_replace=not store.path))
        yield connection


def _refold_names(connection: Connection) -> None:
    """Like the views, the keys that a search reads follow from the code, and are made anew."""
    names = select(celebrity.c.item, celebrity.c.name, celebrity.c.name_key)
    changed = [
        {"for_item": item, "name_key": key}
        for item, name, old in connection.execute(names)
        if (key := name_key(name or "")) != old
    ]
    if changed:
        refold = celebrity.update().where(celebrity.c.item == bindparam("for_item"))
        connection.execute(refold, changed)


def alembic_config(connection: Connection) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(files("entourage.migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    return config


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))


def _refuse_taken_names(connection: Connection, location: str) -> None:
    inspector = inspect(connection)
    present = {*inspector.get_table_names(), *inspector.get_view_names()}
    if taken := sorted(present & {*metadata.tables, *VIEWS}):
        raise InputError(
            f"{location} already has its own {', '.join(taken)}. Give Entourage a database, or a "
            "PostgreSQL schema, to itself."
        )
