"""Intervals for shares, and tables that give away nothing about a few people."""

from dataclasses import dataclass

import numpy as np
import polars as pl

Z = 1.959964
SMALLEST_CELL = 10
DECIMALS = 6
"""Of a share. With four, 9/44 would be rounded twice, and shown as 20.4% instead of 20.5%."""
OTHER = "(other)"
_MOST_CELLS = 200


@dataclass(frozen=True)
class Estimate:
    """A share for each class, with its 95% interval."""

    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def widened(self, low: np.ndarray, high: np.ndarray) -> Estimate:
        """With a further, independent source of error, which alone would give this interval."""
        low = self.shares - np.hypot(self.shares - self.low, self.shares - low)
        high = self.shares + np.hypot(self.high - self.shares, high - self.shares)
        return Estimate(self.shares, low.clip(0), high.clip(max=1))

    def in_whole_people(self, people: int) -> Estimate:
        """Rounded to a count of them. A true share is one too, so the interval still covers it."""
        shares = np.diff(np.round(self.shares.cumsum() * people), prepend=0) / people
        counted = np.isclose(self.low, self.high)
        low, high = np.where(
            counted, shares, np.round([self.low * people, self.high * people]) / people
        )
        return Estimate(shares, np.minimum(low, shares), np.maximum(high, shares))


def wilson(share: float, users: float) -> tuple[float, float]:
    """Sound near 0 and 1 too. `users` can be an effective number, or infinite for a census."""
    pull = Z**2 / users
    centre = (share + pull / 2) / (1 + pull)
    reach = Z * np.sqrt(share * (1 - share) / users + pull / (4 * users)) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))


def few(counts: np.ndarray) -> np.ndarray:
    """Which counts could point to somebody."""
    return (counts > 0) & (counts < SMALLEST_CELL)


def unless_few(column: str) -> pl.Expr:
    return pl.when(~pl.col(column).is_between(1, SMALLEST_CELL - 1)).then(column)


def pooled(values: pl.Series, counted: np.ndarray) -> pl.Series:
    """Values that few `counted` users have become OTHER, with the next rarest if it is small."""
    values = values.fill_null("(blank)").rename("value")
    sizes = values.filter(counted).value_counts().sort("count", "value")
    kept = sizes.filter(pl.col("count") >= SMALLEST_CELL, pl.col("value") != OTHER)
    kept = kept.tail(_MOST_CELLS)
    anybody_left = not values.is_in(kept["value"].implode()).all()
    if anybody_left and counted.sum() - kept["count"].sum() < SMALLEST_CELL:
        kept = kept[1:]
    shown = pl.when(values.is_in(kept["value"].implode())).then(values).otherwise(pl.lit(OTHER))
    return pl.select(value=shown).to_series()


def pooled_runs(sizes: list[int]) -> list[int]:
    """For cells that have an order, numbers that join each small one to its neighbours."""
    runs, run, held = [], 0, 0
    for place, size in enumerate(sizes):
        if held >= SMALLEST_CELL and sum(sizes[place:]) >= SMALLEST_CELL:
            run, held = run + 1, 0
        runs.append(run)
        held += size
    return runs


def safe_to_split(counts: np.ndarray) -> np.ndarray:
    """Which rows of values × classes can be shown class by class beside the classes' totals."""
    safe = few(counts).sum(axis=1) == 0
    for row in np.argsort(counts.sum(axis=1), kind="stable"):
        if few(counts[~safe].sum(axis=0)).any():
            safe[row] = False
    return safe
