"""The popular accounts themselves, a column each."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..evidence import Evidence
from ..matrices import encode, positions, renumbering
from .base import FeatureGroup, Source
from .terms import TermWeights

_MAY_BE_POPULAR = pl.col("popular").fill_null(True)


class Followed(FeatureGroup):
    """Those that `min_users` training users follow, unless known not to be popular."""

    name = "followed"
    source = Source.FOLLOWS
    needs = "follows or mentions of accounts that several users share"
    cost = 0.1

    def __init__(self, min_users: int = 5) -> None:
        self.min_users = min_users

    def fit(self, X: Evidence, y: object = None) -> Self:
        columns, keys = encode(_keys(X))
        counts = X.neighbourhood.follows @ renumbering(columns, len(keys))
        self.accounts_ = TermWeights.learn(keys, counts, self.min_users)
        return self

    def transform(self, X: Evidence) -> csr_array:
        return self.accounts_.weigh(self._counts(X))

    def feature_names(self) -> list[str]:
        return self.accounts_.terms.to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        return np.diff(self._counts(X).indptr)

    def has_data(self, X: Evidence) -> bool:
        return bool(self.unfitted().fit(X).amount(X).any())

    def _counts(self, X: Evidence) -> csr_array:
        known = self.accounts_.terms
        return X.neighbourhood.follows @ renumbering(positions(_keys(X), known), len(known))


def _keys(X: Evidence) -> pl.Series:
    return X.neighbourhood.accounts.select(pl.when(_MAY_BE_POPULAR).then("key")).to_series()
