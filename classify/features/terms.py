"""A learned vocabulary with TF-IDF weights, for the groups that count open sets of things."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..matrices import incidence, positions, unit_rows


@dataclass(frozen=True)
class TermWeights:
    terms: pl.Series
    idf: np.ndarray

    @classmethod
    def learn(cls, terms: pl.Series, counts: csr_array, min_users: int = 2) -> TermWeights:
        """Keep the terms, a column of `counts` each, that enough users have."""
        return cls.select(terms, counts, min_users)[0]

    @classmethod
    def select(
        cls, terms: pl.Series, counts: csr_array, min_users: int
    ) -> tuple[TermWeights, csr_array]:
        """As `learn`, with the columns of `counts` that were kept."""
        users = np.bincount(counts.indices, minlength=len(terms))
        kept = np.flatnonzero(users >= min_users)
        idf = 1 + np.log(len(counts.indptr) / (1 + users[kept]))
        return cls(terms.gather(kept), idf.astype(np.float32)), counts[:, kept]

    def count(self, rows: np.ndarray, terms: pl.Series, height: int) -> csr_array:
        """Rows × known terms, from the row and the term of each occurrence."""
        return incidence(rows, positions(terms, self.terms), (height, len(self.terms)))

    def weigh(self, counts: csr_array) -> csr_array:
        """Sublinear TF-IDF, in rows of unit length."""
        weights = np.log(counts.data, dtype=np.float32)
        weights += 1
        weights *= self.idf[counts.indices]
        return unit_rows(csr_array((weights, counts.indices, counts.indptr), shape=counts.shape))
