"""What an audience estimate returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

import polars as pl

from ..model.model import Provenance


@dataclass(frozen=True)
class Share:
    """A share from 0 to 1 with its 95% interval. Either is None where it is withheld."""

    estimate: float | None
    low: float | None = None
    high: float | None = None

    @property
    def rough(self) -> bool:
        """The estimate has no interval, and may be far out."""
        return self.estimate is not None and self.low is None


@dataclass(frozen=True)
class Counts:
    """The users read are the sum of the other four."""

    read: int
    left_out: int
    """Bots and organisations."""
    declared: int
    modelled: int
    unknown: int


@dataclass(frozen=True)
class Audience:
    corpus: str
    target: str
    shares: dict[str, Share]
    counts: Counts
    withheld: str | None
    """Why there is no interval, or no estimate at all."""
    validated: bool
    validation_users: int
    method: str
    training: Provenance | None
    """None where names and pronouns were used without a model."""
    by: str | None
    breakdown: pl.DataFrame | None
    """`value`, `users`, `class`, `estimate`, `low`, `high`, `note`: a row a value and class.

    Values with under ten people are pooled as "(other)". An estimate with no interval is rough.
    """
    followed: pl.DataFrame
    """`facet` (`famous_for`, `age_bucket`, `gender`), `value`, `follows`, `share`.

    Whom the audience follows, among the accounts that the store knows. It can be empty.
    """
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        rough = pl.col("estimate").is_not_null() & pl.col("low").is_null()
        cells = None if self.breakdown is None else self.breakdown.with_columns(rough=rough)
        return asdict(replace(self, breakdown=None, followed=None)) | {
            "shares": {name: asdict(s) | {"rough": s.rough} for name, s in self.shares.items()},
            "breakdown": None if cells is None else cells.to_dicts(),
            "followed": self.followed.to_dicts(),
        }
