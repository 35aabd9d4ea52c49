"""Opening the store, and the transactions and locks that the other modules run in."""

import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import orjson
from sqlalchemy import URL, Engine, create_engine, event, func, make_url, select
from sqlalchemy import Connection as Connection
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..core.defaults import STORE_URL, STORE_VARIABLE
from ..core.errors import InputError, NoStoreError, StoreError
from .versions import bring_up_to_date

_SQLITE_WAIT_SECONDS = 120
# A worker whose machine vanishes holds its batch until the server gives up on the connection.
_POSTGRES_KEEPALIVE = (
    "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6"
)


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
            bring_up_to_date(self, create=create)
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
        "--db must be a file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME, "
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
