"""Copying the whole store as it is at one moment, to either kind of database."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, func, select

from ..schema import UtcTime, metadata
from ..store import Store, founding

_ROWS_A_BATCH = 10_000


def copy_store(source: Store, destination: str | Path) -> None:
    """To a file that does not exist, or to the URL of a PostgreSQL database without a store."""
    if source.path and isinstance(destination, Path):
        with source.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(destination),))
        with Store(destination) as copied, copied.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        return
    with founding(destination) as writer, closing(_batches(source)) as batches:
        # An index is built far faster from all its rows than row by row.
        indexes = [index for each in metadata.sorted_tables for index in each.indexes]
        for index in indexes:
            index.drop(writer)
        write = _insert if writer.dialect.name == "sqlite" else _stream
        for into, rows in batches:
            write(writer, into, rows)
        for index in indexes:
            index.create(writer)
        if write is _stream:
            _resume_counters(writer)


def _batches(source: Store) -> Generator[tuple[Table, Sequence[Any]]]:
    """JSON travels as its text, which saves parsing it."""
    with source.snapshot() as reader:
        for each in metadata.sorted_tables:
            columns = (cast(c, Text) if isinstance(c.type, JSON) else c for c in each.columns)
            query = select(*columns).execution_options(yield_per=_ROWS_A_BATCH)
            yield from ((each, rows) for rows in reader.execute(query).partitions())


def _insert(writer: Connection, into: Table, rows: Sequence[Any]) -> None:
    """Straight to the driver, since only times need converting, and many are the same."""
    columns = list(zip(*rows, strict=True))
    for place, each in enumerate(into.columns):
        if isinstance(each.type, UtcTime):
            as_text: Any = each.type.dialect_impl(writer.dialect).bind_processor(writer.dialect)
            columns[place] = tuple(map(cache(as_text), columns[place]))
    statement = str(into.insert().compile(writer))
    writer.exec_driver_sql(statement, list(zip(*columns, strict=True)))


def _stream(writer: Connection, into: Table, rows: Sequence[Any]) -> None:
    quote = writer.dialect.identifier_preparer.quote
    statement = f"COPY {quote(into.name)} ({', '.join(map(quote, into.columns.keys()))}) FROM STDIN"
    driver: Any = writer.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(statement) as stream:
        for row in rows:
            stream.write_row(row)


def _resume_counters(writer: Connection) -> None:
    """Tell PostgreSQL which ids are taken, and its planner how large the tables are."""
    for each in metadata.sorted_tables:
        if (key := each.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(each.name, key.name)
            writer.execute(select(func.setval(sequence, func.max(key))))
        writer.exec_driver_sql(f"ANALYZE {writer.dialect.identifier_preparer.format_table(each)}")
