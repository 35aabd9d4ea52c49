"""A platform for the rows that do not tell their own."""

import polars as pl

from ..core.platforms import DEFAULT_PLATFORM
from .report import Notes


def with_platforms(
    users: pl.DataFrame,
    follows: pl.DataFrame,
    accounts: pl.DataFrame,
    chosen: str | None,
    notes: Notes,
) -> list[pl.DataFrame]:
    """Users and their follows share a platform, unless either says otherwise."""
    tables = [_filled(users, follows), _filled(follows, users), accounts]
    of_follows = follows["platform"].unique()
    default = chosen or (len(of_follows) == 1 and of_follows[0]) or DEFAULT_PLATFORM
    if not chosen and any(table["platform"].has_nulls() for table in tables):
        notes.assume(f"Assumed that the platform is {default}. --platform names another.")
    return [table.with_columns(pl.col("platform").fill_null(default)) for table in tables]


def _filled(rows: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Where all of a user's rows in the other table agree."""
    told = other.select("user", told="platform").unique().filter(pl.col("user").is_unique())
    joined = rows.join(told, on="user", how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("platform", "told")).drop("told")
