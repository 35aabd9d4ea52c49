"""What can be read, and the options that settle what a file leaves open."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from ..core.choices import choose, listed
from ..core.errors import InputError, option
from ..core.platforms import platform_named
from .data import WORDS

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from .tables import Corpus

type PathSource = str | os.PathLike[str]
type TableSource = PathSource | pl.DataFrame | pl.LazyFrame | pd.DataFrame
type CorpusSource = TableSource | Sequence[PathSource] | Mapping[str, TableSource] | Corpus
"""A path ("-" is standard input), several paths, a frame, tables by name, or a read corpus."""


class Table(StrEnum):
    USERS = "users"
    POSTS = "posts"
    FOLLOWS = "follows"
    ACCOUNTS = "accounts"


@dataclass(frozen=True)
class ReadOptions:
    """They are checked, and given their usual spellings, when the object is made."""

    platform: str | None = None
    """For rows that do not tell their own. The default is X. `all_wikidata` takes several."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a column, then the file's, or "" if none of the file's is that column."""
    encoding: str = "utf-8"
    table: Table | str | None = None
    """Read every file as this table, whatever its name and columns suggest."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. Needed only when no date in the column settles it."""
    gender_codes: Mapping[str, str] = field(default_factory=dict)
    """What the gender column's codes mean, such as ``{"0": "male", "1": "female"}``."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError, ValueError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Usual ones are utf-8, cp1252 and utf-16."
            ) from None
        columns = {}
        for ours, theirs in self.columns.items():
            try:
                name = choose(ours, WORDS["columns"], "column")
                columns[name.replace("screen_name", "handle")] = theirs
            except InputError as error:
                given = column_option(ours, theirs)
                raise InputError(f"{given}: our name comes first. {error}") from None
        set_ = object.__setattr__
        set_(self, "columns", columns)
        platforms = [platform_named(name).name for name in listed(self.platform)]
        set_(self, "platform", ",".join(platforms) or None)
        set_(self, "table", self.table and choose(self.table, Table, "table"))


def column_option(ours: str, theirs: str = "NAME") -> str:
    return option("columns", {ours: theirs}, flag="--column")


def table_option(table: str) -> str:
    return option("table", str(table), flag="--as")
