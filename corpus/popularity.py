"""Which accounts count as celebrities."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

MIN_FOLLOWERS = 10_000


def is_popular(followers: pl.Expr, verified: pl.Expr, min_followers: int) -> pl.Expr:
    """True or false; null with no count and no badge, where a listing on Wikidata decides."""
    return verified.fill_null(False) | (followers > min_followers)
