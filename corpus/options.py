"""What can be read, and the options that settle what a file leaves open."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, TypeAlias, Union

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from .tables import Corpus

PathSource: TypeAlias = str | os.PathLike[str]
TableSource: TypeAlias = Union[PathSource, "pl.DataFrame", "pl.LazyFrame", "pd.DataFrame"]
CorpusSource: TypeAlias = Union[
    TableSource, Sequence[PathSource], Mapping[str, TableSource], "Corpus"
]
"""A path ("-" is standard input), several paths, a frame, tables by name, or a read corpus."""


class Table(StrEnum):
    USERS = "users"
    POSTS = "posts"
    FOLLOWS = "follows"
    ACCOUNTS = "accounts"


@dataclass(frozen=True)
class ReadOptions:
    platform: str | None = None
    """For rows that do not tell their own. The default is X."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a column, then the file's, or "" if none of the file's is that column."""
    encoding: str = "utf-8"
    table: Table | str | None = None
    """Read every file as this table, whatever its name and columns suggest."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. Needed only when no date in the column settles it."""
    gender_codes: Mapping[str, str] = field(default_factory=dict)
    """What the gender column's codes mean, such as ``{"0": "male", "1": "female"}``."""
