"""Nested Python values as columns of text, such as user.name."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import polars as pl

from .. import limits
from ..chunks import literal_name, text_column
from ..columns import count_known


def records_of_table(value: Any) -> list[dict[str, Any]] | None:
    """The rows of a table saved by column, or as pandas' "split". None for any other value."""
    if type(value) is not dict:
        return None
    if value.keys() - {"index"} == {"columns", "data"}:
        names, rows = value["columns"], value["data"]
        if type(rows) is not list or any(type(each) is not list for each in (names, *rows)):
            return None
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = [dict(enumerate(each)) if type(each) is list else each for each in value.values()]
    is_a_table = (
        len(columns) > 1
        and count_known(value, {})
        and all(type(each) is dict and each.keys() == columns[0].keys() for each in columns)
        and all(str(row).isdigit() for row in columns[0])
        and any(type(cell) is str for column in columns for cell in column.values())
    )
    if not is_a_table:
        return None
    return [dict(zip(value, (each[row] for each in columns), strict=True)) for row in columns[0]]


def record_columns(
    records: Sequence[dict[Any, Any]], place: str, prefix: str = "", depth: int = 0
) -> Iterator[pl.Series]:
    if depth > limits.NESTING:
        raise limits.too_deep(place)
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_columns(place, len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        yield from value_columns(literal_name(f"{prefix}{key}"), values, place, depth)


def value_columns(name: str, values: list[Any], place: str, depth: int = 0) -> Iterator[pl.Series]:
    if dict in (types := set(map(type, values))):
        inner = [value if type(value) is dict else {} for value in values]
        yield from record_columns(inner, place, f"{name}.", depth + 1)
        if types <= {dict, type(None)}:
            return
        values = [None if type(value) is dict else value for value in values]
    yield text_column(name, values)
