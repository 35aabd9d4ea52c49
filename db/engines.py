"""From what a user gives as `db` to a SQLAlchemy engine for SQLite or PostgreSQL."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Engine, NullPool, QueuePool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from ..core.defaults import STORE_FILE, STORE_VARIABLE
from ..core.errors import InputError, option
from . import sqlite_file

# A worker whose machine vanishes holds its batch until the server gives up on the connection.
_POSTGRES_KEEPALIVE = (
    "SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6"
)
_UNPOOLED = {"poolclass": NullPool}
# A SQLite connection drops its page cache whenever another one has written.
_LAST_USED_FIRST = {"poolclass": QueuePool, "pool_use_lifo": True}


def store_url(given: str | os.PathLike[str] | None, called: str | None = None) -> URL:
    """The URL given, else the environment's, else the default. A bare path means SQLite."""
    text = os.fspath(given or os.environ.get(STORE_VARIABLE) or STORE_FILE)
    # A mistyped URL must not become a file name, which would be logged with its password.
    is_url = re.search(r"://|password=|^(postgres(ql)?[:+]|sqlite:)", text)
    try:
        url = make_url(text) if is_url else URL.create("sqlite", database=text)
    except ArgumentError, ValueError:
        url = None
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(url.database).expanduser().resolve()))
    # After a second "@", the tail of a password would be taken for the host.
    if url and url.get_backend_name() in ("postgres", "postgresql") and text.count("@") < 2:
        return url.set(drivername="postgresql+psycopg")
    # The text is not repeated, because it may hold a password.
    raise InputError(
        f"{called or option('db')} must be a file, sqlite:///FILE or "
        "postgresql://USER:PASSWORD@HOST/NAME, with any special character of the password "
        "percent-encoded."
    )


def file_of(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def location_of(url: URL) -> str:
    """Safe to log: a password can also hide in the URL's query."""
    plain = url.set(drivername=url.get_backend_name(), query={})
    return str(file_of(url) or plain.render_as_string(hide_password=True))


def engine_for(url: URL, *, create: bool) -> Engine:
    if path := file_of(url):
        # How a user without the right to write must connect depends on the log files of the moment.
        pool = _UNPOOLED if sqlite_file.is_read_only(path) else _LAST_USED_FIRST
        creator = partial(sqlite_file.connect, path, create=create)
        return _engine(URL.create("sqlite"), creator=creator, **pool)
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


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: orjson.dumps(value, default=list).decode(),
        json_deserializer=orjson.loads,
        **options,
    )
