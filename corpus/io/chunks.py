"""What every format's reader yields: rows of raw cells, and where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import orjson
import polars as pl

from ...core.errors import InputError

LINE = "_line"
ORIGIN = "_origin"
"""A row's position in the list of origins."""
WITHDRAWN = "withdrawn"
"""The table of the posts, follows and users that a platform's records take back."""


@dataclass(frozen=True)
class Origin:
    name: str
    path: PurePath
    """Its names hint at the table, and stand in for an owner that the rows do not name."""
    format: str
    unit: str = "line"
    table: str | None = None
    """The table, if the format or the caller settles it."""
    platform: str | None = None
    native: bool = False
    """The reader has already given the columns our names."""

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"


@dataclass(frozen=True)
class Chunk:
    origin: Origin
    cells: pl.DataFrame
    """Text or times, under the file's own column names."""
    lines: pl.Series

    def filter(self, wanted: pl.Series) -> Chunk:
        return Chunk(self.origin, self.cells.filter(wanted), self.lines.filter(wanted))

    def first(self, where: pl.Series, values: pl.Series) -> str:
        """The place and value of the first such row, for a message."""
        row = where.arg_true()[0]
        return f"{self.origin.place(self.lines[row])}: {str(values[row])[:80]!r}"

    def refuse(self, where: pl.Series, values: pl.Series, problem: str) -> None:
        if where.any():
            raise InputError(f"{self.first(where, values)} in column {values.name!r} {problem}")


def first_place(rows: pl.DataFrame, origins: Sequence[Origin]) -> str:
    return origins[rows[ORIGIN][0]].place(rows[LINE][0])


def numbered(first: int, count: int) -> pl.Series:
    return pl.int_range(first, first + count, eager=True)


def literal_name(name: str) -> str:
    """A column name that polars takes neither for a pattern nor for bad text."""
    name = name.encode(errors="replace").decode()
    return f"_{name}" if name.startswith(("^", "*")) else name


def text_column(name: str, values: Sequence[Any]) -> pl.Series:
    """Python values of any mix of types as text, with long integers exact."""
    try:
        return pl.Series(name, values, dtype=pl.String)
    except TypeError, ValueError:
        texts = [value if value is None else _text(value) for value in values]
        return pl.Series(name, texts, dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list | dict):
        try:
            return orjson.dumps(value, default=str).decode()
        except orjson.JSONEncodeError:
            return None
    if value != value:  # NaN
        return None
    # A post cut short in the middle of an emoji ends in half a surrogate pair.
    return str(value).encode(errors="ignore").decode()
