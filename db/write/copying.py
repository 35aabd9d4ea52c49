"""Copying the whole store as it is at one moment, to either kind of database."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, column, func, select, table

from ..schema import metadata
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
        if writer.dialect.name == "sqlite":
            for into, rows in batches:
                _insert(writer, into, rows)
        else:
            for into, rows in batches:
                _stream(writer, into, rows)
            _resume_counters(writer)


def _batches(source: Store) -> Generator[tuple[Table, Sequence[Any]], None, None]:
    """JSON travels as its text, which saves parsing it."""
    with source.snapshot() as reader:
        for each in metadata.sorted_tables:
            columns = (cast(c, Text) if isinstance(c.type, JSON) else c for c in each.columns)
            query = select(*columns).execution_options(yield_per=_ROWS_A_BATCH)
            yield from ((each, rows) for rows in reader.execute(query).partitions())


def _insert(writer: Connection, into: Table, rows: Sequence[Any]) -> None:
    columns = (column(c.name, Text if isinstance(c.type, JSON) else c.type) for c in into.columns)
    names = into.columns.keys()
    values = [dict(zip(names, row, strict=True)) for row in rows]
    writer.execute(table(into.name, *columns).insert(), values)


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
