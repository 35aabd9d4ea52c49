"""Writing thousands of rows in one statement, on either database.

A statement for each row costs three times as much on SQLite, and more on PostgreSQL. So the rows
are sent as a table of their own, which an INSERT selects from or an UPDATE joins. Rows are given
by column, and their values must be hashable.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import sqlalchemy
from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import (
    ARRAY,
    Connection,
    Dialect,
    FromClause,
    Insert,
    Table,
    Update,
    cast,
    func,
    literal,
    select,
    true,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.types import TypeEngine

from ..store import begin_writing

type Columns = Mapping[str, Sequence[Any]]

_ROWS_A_STATEMENT = 250
"""On SQLite, which limits the number of parameters."""


def by_column(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, Sequence[Any]]:
    cells = list(chain.from_iterable(rows))
    return {name: cells[place :: len(names)] for place, name in enumerate(names)}


def by_field(kind: type[Struct], records: Iterable[Struct]) -> dict[str, Sequence[Any]]:
    return by_column(kind.__struct_fields__, map(astuple, records))


def insert_columns(connection: Connection, table: Table, columns: Columns, **same: Any) -> None:
    """`same` has the columns whose value is the same in every row."""
    _execute(connection, table, columns, lambda given: _insert(connection, table, given, same))


def upsert_columns(connection: Connection, table: Table, columns: Columns, **same: Any) -> None:
    """Insert rows; where the primary key exists, overwrite the columns given."""

    def statement(given: FromClause) -> Insert:
        insert = _insert(connection, table, given, same)
        keys = [key.name for key in table.primary_key]
        if changes := {
            name: insert.excluded[name] for name in (*columns, *same) if name not in keys
        }:
            return insert.on_conflict_do_update(index_elements=keys, set_=changes)
        return insert.on_conflict_do_nothing()

    _execute(connection, table, columns, statement)


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        upsert_columns(connection, table, {name: [row[name] for row in rows] for name in rows[0]})


def update_columns(
    connection: Connection, table: Table, by: Sequence[str], columns: Columns, **same: Any
) -> None:
    """Set the other columns of the rows that agree in those named `by`, the primary key first."""

    def statement(given: FromClause) -> Update:
        key, *others = by
        agree = (table.c[name].is_not_distinct_from(given.c[name]) for name in others)
        changes = {name: given.c[name] for name in columns if name not in by}
        return table.update().where(table.c[key] == given.c[key], *agree).values(changes | same)

    _execute(connection, table, columns, statement)


def _insert(
    connection: Connection, table: Table, given: FromClause, same: Mapping[str, Any]
) -> postgresql.Insert | sqlite.Insert:
    dialect = postgresql if connection.dialect.name == "postgresql" else sqlite
    constants = (literal(value, table.c[name].type) for name, value in same.items())
    # Without a WHERE, SQLite would take ON CONFLICT for the condition of a join.
    rows = select(*given.c, *constants).where(true())
    return dialect.insert(table).from_select([*given.c.keys(), *same], rows)


def _execute(
    connection: Connection,
    table: Table,
    columns: Columns,
    statement: Callable[[FromClause], Insert | Update],
) -> None:
    if not any(columns.values()):
        return
    types = {name: table.c[name].type for name in columns}
    named = [sqlalchemy.column(name, kind) for name, kind in types.items()]
    if connection.dialect.name == "postgresql":
        arrays = (cast(list(columns[name]), ARRAY(types[name], dimensions=1)) for name in columns)
        connection.execute(statement(func.unnest(*arrays).table_valued(*named).render_derived()))
    else:
        _execute_on_sqlite(connection, statement(sqlalchemy.table("given", *named)), table, columns)


def _execute_on_sqlite(
    connection: Connection, statement: Insert | Update, table: Table, columns: Columns
) -> None:
    """The rows go straight to the driver, since SQLAlchemy would handle each value by name."""
    # A failure ends the transaction, so SQLite need not copy pages to undo the statement alone.
    compiled: Any = statement.prefix_with("OR FAIL").compile(connection)
    binds = [compiled.binds[name] for name in compiled.positiontup]
    constants = [_for_sqlite(connection.dialect, each.type, [each.value])[0] for each in binds]
    width = len(columns)
    cells: list[Any] = [None] * sum(map(len, columns.values()))
    for place, (name, values) in enumerate(columns.items()):
        cells[place::width] = _for_sqlite(connection.dialect, table.c[name].type, values)

    header, row = ", ".join(map(compiled.preparer.quote, columns)), ", ".join("?" * width)
    begin_writing(connection)  # The driver begins no transaction for a statement that has a WITH.
    for start in range(0, len(cells), width * _ROWS_A_STATEMENT):
        some = cells[start : start + width * _ROWS_A_STATEMENT]
        rows = ", ".join([f"({row})"] * (len(some) // width))
        sql = f"WITH given({header}) AS (VALUES {rows}) {compiled}"
        connection.exec_driver_sql(sql, (*some, *constants))


def _for_sqlite(dialect: Dialect, kind: TypeEngine[Any], values: Sequence[Any]) -> Sequence[Any]:
    """The driver is five times slower with None or an enum than with a plain number or string.

    SQLite stores NaN as NULL.
    """
    process = kind.dialect_impl(dialect).bind_processor(dialect)
    if not process and set(map(type, values)) == {kind.python_type}:
        return values
    convert = process or kind.python_type
    converted = {value: math.nan if value is None else convert(value) for value in set(values)}
    return list(map(converted.__getitem__, values))
