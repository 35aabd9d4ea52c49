"""Creating and migrating the store through Alembic, which loads only when there is work."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING

from sqlalchemy import Connection, CreateView, column, inspect, select, table

from ..core.errors import InputError, NoStoreError, StoreError
from .schema import metadata
from .views import VIEWS

if TYPE_CHECKING:
    from alembic.config import Config

    from .store import Store

LATEST = "0001"
# Not Alembic's default name, which the analyst's own application may use in the same database.
VERSION_TABLE = "entourage_version"


def bring_up_to_date(store: Store, *, create: bool) -> None:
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
