"""Handles in whole columns: their keys, and their mentions in text."""

import polars as pl

from .platforms import PLATFORMS


def with_handle_key(rows: pl.DataFrame) -> pl.DataFrame:
    """Add ``handle_key``, worked out once a distinct platform and handle."""
    handles = rows.select("platform", "handle").drop_nulls().unique()
    keys = [PLATFORMS[platform].key(handle) for platform, handle in handles.iter_rows()]
    return rows.join(
        handles.with_columns(handle_key=pl.Series(keys, dtype=pl.String)),
        on=["platform", "handle"],
        how="left",
        maintain_order="left",
    )


def mentions(platform: str) -> pl.Expr:
    """The handles that each ``text`` mentions or reposts."""
    return (
        pl.col("text")
        .str.extract_all(r"(?-u:\B)@[A-Za-z0-9_]{1,20}")
        .list.eval(pl.element().str.slice(1))
    )
