"""Small operations on the sparse matrices that features are made of."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

ABSENT = -1


def positions(values: pl.Series, among: pl.Series) -> np.ndarray:
    """Where each value stands among some distinct ones, or ABSENT."""
    places = among.to_frame("value").with_row_index("place")
    found = values.to_frame("value").join(places, on="value", how="left", maintain_order="left")
    return found["place"].cast(pl.Int32).fill_null(ABSENT).to_numpy()


def encode(values: pl.Series, *, in_order: bool = True) -> tuple[np.ndarray, pl.Series]:
    """Each value as its place among the distinct values, and those.

    Keeping them in order makes a user's sums add up the same way whoever else is in the batch.
    """
    distinct = values.drop_nulls().unique()
    if in_order:
        distinct = distinct.sort()
    return positions(values, distinct), distinct


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The runs of numbers with these starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each pair of row and column occurs. Pairs with an ABSENT column are skipped."""
    known = columns != ABSENT
    pairs = rows[known].astype(np.int32, copy=False), columns[known].astype(np.int32, copy=False)
    return csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape)


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to unit length, in place."""
    return csr_array(normalize(matrix, copy=False)) if matrix.nnz else matrix


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Each row over its own denominator; NaN, for missing, where that is zero."""
    return (numerator.T / np.where(denominator > 0, denominator, np.nan)).T
