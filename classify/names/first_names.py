"""A gender from a display name or a screen name, with no training."""

import polars as pl

from .name_list import common_names


def p_female_from_names(users: pl.DataFrame) -> pl.Series:
    """The probability for equally common classes, or null where the names say nothing."""
    names = common_names()
    first = pl.coalesce("name", "screen_name").str.to_lowercase().str.extract("([a-z]+)")
    found = first.replace_strict(names["name"], names["p_female"], default=None)
    return users.select(p_female=found.clip(0.02, 0.98)).to_series()
