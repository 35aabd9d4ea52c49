"""Tables that give away nothing about a few people, even by subtraction from a total."""

import numpy as np
import polars as pl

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
