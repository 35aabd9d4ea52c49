"""Statements that handle thousands of rows on either database, and their results."""

# Some types here are imported only for checkers, and these annotations are read at run time.
from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import orjson
from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Select,
    any_,
    cast,
    func,
    or_,
    select,
)

from ..core.identity import AccountKey
from .schema import UtcTime, account

if TYPE_CHECKING:
    import polars as pl


def is_among(
    connection: Connection, column: ColumnElement[Any], values: Collection[Any]
) -> ColumnElement[bool]:
    """`IN` with the whole list as one parameter, since both databases limit their number."""
    if connection.dialect.name == "postgresql":
        return column == any_(cast(list(values), ARRAY(column.type)))
    each = func.json_each(orjson.dumps(list(values)).decode()).table_valued("value")
    return column.in_(select(each.c.value))


def could_be(connection: Connection, keys: Collection[AccountKey]) -> ColumnElement[bool]:
    """The stored accounts that share a handle or an id with these. `AccountIndex` then decides."""

    def among(column: ColumnElement[str], names: set[str | None]) -> ColumnElement[bool]:
        return is_among(connection, column, [name for name in names if name and "\0" not in name])

    ids = {key.possible_id for key in keys}
    return or_(
        among(account.c.handle_key, {key.handle_key for key in keys}),
        among(account.c.platform_id, ids),
    )


@dataclass(frozen=True)
class Rows:
    """A result as plain rows, so that printing a few of them need not load polars."""

    columns: Mapping[str, type]
    values: Sequence[Sequence[Any]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.values]

    def frame(self) -> pl.DataFrame:
        import polars as pl

        by_column = zip(*self.values, strict=True) if self.values else [()] * len(self.columns)
        return pl.DataFrame(
            pl.Series(name, values, pl.Datetime("us", "UTC") if kind is datetime else kind)
            for (name, kind), values in zip(self.columns.items(), by_column, strict=True)
        )


def column_types(query: Select[*tuple[Any, ...]]) -> dict[str, type]:
    return {
        str(name): datetime if isinstance(column.type, UtcTime) else column.type.python_type
        for name, column in query.selected_columns.items()
    }
