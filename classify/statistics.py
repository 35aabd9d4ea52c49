"""Intervals for shares, and tables that give away nothing about a few people."""

import numpy as np
import polars as pl

Z = 1.959964


def wilson(share: float, users: float) -> tuple[float, float]:
    """Sound near 0 and 1 too. `users` can be an effective number, or infinite for a census."""
    pull = Z**2 / users
    centre = (share + pull / 2) / (1 + pull)
    reach = Z * np.sqrt(share * (1 - share) / users + pull / (4 * users)) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))


SMALLEST_CELL = 10
OTHER = "(other)"


def pooled(values: pl.Series, counted: np.ndarray) -> pl.Series:
    """Values that few `counted` users have become OTHER, with the next rarest if it is small."""
    values = values.fill_null("(blank)").rename("value")
    sizes = values.filter(counted).value_counts().sort("count", "value")
    kept = sizes.filter(pl.col("count") >= SMALLEST_CELL, pl.col("value") != OTHER)
    if 0 < counted.sum() - kept["count"].sum() < SMALLEST_CELL:
        kept = kept[1:]
    shown = pl.when(values.is_in(kept["value"].implode())).then(values).otherwise(pl.lit(OTHER))
    return pl.select(value=shown).to_series()


def safe_to_split(counts: np.ndarray) -> np.ndarray:
    """Which rows of values × classes can be shown class by class beside the classes' totals."""

    def small(cells: np.ndarray) -> np.ndarray:
        return np.asarray(((cells > 0) & (cells < SMALLEST_CELL)).any(axis=-1))

    safe = ~small(counts)
    for row in np.argsort(counts.sum(axis=1), kind="stable"):
        if small(counts[~safe].sum(axis=0)):
            safe[row] = False
    return safe
