"""A query's result as plain rows, so that printing a few of them need not load polars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Select

from ..schema import UtcTime

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Rows:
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
