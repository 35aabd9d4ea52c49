"""Opening the store at the current schema, and the transactions and locks that all SQL runs in."""

from __future__ import annotations

import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import orjson
from sqlalchemy import (
    URL,
    CreateView,
    Engine,
    column,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    table,
)
from sqlalchemy import Connection as Connection
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..core.defaults import STORE_URL, STORE_VARIABLE
from ..core.errors import InputError, NoStoreError, StoreError, option
from .schema import metadata
from .views import VIEWS

if TYPE_CHECKING:
    from alembic.config import Config

_SQLITE_WAIT_SECONDS = 120
# A worker whose machine vanishes holds its batch until the server gives up on the connection.
_POSTGRES_KEEPALIVE = (
    "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6"
)

LATEST = "0002"
# Not Alembic's default name, which the analyst's own application may use in the same database.
VERSION_TABLE = "entourage_version"


class Store:
    """An open database at the current schema. Use it as a context manager, or `close` it."""

    def __init__(self, db: str | os.PathLike[str] | None = None, *, create: bool = False) -> None:
        url = _parse(_store_url(db))
        self.path = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        """The file, for SQLite."""
        self.location = str(self.path or url.set(query={}).render_as_string(hide_password=True))
        """Safe to log: a password can also hide in the URL's query."""
        if self.path and not self.path.is_file():
            if not create:
                raise NoStoreError(self.location)
            if not self.path.parent.is_dir():
                raise InputError(f"Cannot create {self.path}: its folder does not exist.")
        self.engine = _sqlite_engine(url) if self.path else _postgres_engine(url)
        try:
            _migrate(self, create=create)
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
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).strip().splitlines()[0]
            raise StoreError(f"Cannot use the store at {self.location}: {cause}") from error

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


Database: TypeAlias = str | os.PathLike[str] | Store | None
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


def _store_url(given: str | os.PathLike[str] | None) -> str:
    """The URL given, else the environment's, else the default. A bare path means SQLite."""
    url = os.fspath(given or os.environ.get(STORE_VARIABLE) or STORE_URL)
    # A mistyped URL must not become a file name, which would be logged with its password.
    is_url = re.search(r"://|password=|^(postgres(ql)?[:+]|sqlite:)", url)
    return url if is_url else f"sqlite:///{url}"


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(url.database).expanduser().resolve()))
    # After a second "@", the tail of a password would be taken for the host.
    if url and url.get_backend_name() in ("postgres", "postgresql") and text.count("@") < 2:
        return url.set(drivername="postgresql+psycopg")
    # The text is not repeated, because it may hold a password.
    raise InputError(
        f"{option('db')} must be a file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME, "
        "with any special character of the password percent-encoded."
    )


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: orjson.dumps(value, default=list).decode(),
        json_deserializer=orjson.loads,
        **options,
    )


def _sqlite_engine(url: URL) -> Engine:
    engine = _engine(url, connect_args={"timeout": _SQLITE_WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -65536")

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = _engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 20})
    except ImportError:
        raise InputError(
            'PostgreSQL needs an extra. In the checkout, run: pip install ".[postgres]"'
        ) from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(_POSTGRES_KEEPALIVE)
        connection.commit()

    return engine


def _migrate(store: Store, *, create: bool) -> None:
    """Create or upgrade the tables and views. Alembic loads only when there is work."""
    with store.connect() as connection:
        version = _version(connection)
        if version == LATEST:
            return
        if version is None and not create:
            raise NoStoreError(store.location)
        if version is not None and version > LATEST:
            raise StoreError(
                f"The store at {store.location} was written by a newer Entourage. Upgrade this one."
            )
        if version is None and store.path:
            # The write-ahead log lets analysts read during a run, and the file remembers it.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    from alembic import command

    with store.write() as connection:
        version = _version(connection)
        if version == LATEST:
            return  # Another process got here first.
        if version is None:
            _refuse_taken_names(connection, store.location)
        command.upgrade(alembic_config(connection), "head")
        for name, query in VIEWS.items():
            # Replaced in place where possible, so that analysts' grants and own views survive.
            if store.path:
                connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
            connection.execute(CreateView(query, name, or_replace=not store.path))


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
