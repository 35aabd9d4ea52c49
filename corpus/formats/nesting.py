"""Nested Python values as columns of text, such as user.name."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import polars as pl

from .. import limits
from ..chunks import literal_name, text_column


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
