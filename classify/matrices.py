"""Small operations on sparse matrices of counts, and checksums of texts."""

import zlib
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from ..core.numbering import ABSENT

NO_DIGEST = 0


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The runs of numbers with these starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())


def chosen_runs(lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of runs with these lengths that lie end to end, the places of the chosen ones' items."""
    return ranges((np.cumsum(lengths) - lengths)[chosen], lengths[chosen])


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each pair of row and column occurs. Pairs with an ABSENT column are skipped."""
    known = columns != ABSENT
    pairs = rows[known].astype(np.int32, copy=False), columns[known].astype(np.int32, copy=False)
    # By way of columns, rows that come in order are summed without a sort.
    return csr_array(coo_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape).tocsc())


def links(columns: np.ndarray, lengths: np.ndarray, width: int) -> csr_array:
    """A quicker `incidence` for rows that come in order, with these lengths.

    Repeated pairs stay separate entries, so it is fit only to be multiplied by.
    """
    known = columns != ABSENT
    starts = np.r_[0, np.cumsum(known)][np.r_[0, np.cumsum(lengths)]].astype(np.int32)
    return csr_array(
        (np.ones(starts[-1], np.float32), columns[known], starts), (len(lengths), width)
    )


def renumbering(places: np.ndarray, width: int) -> csr_array:
    """Multiplying by it moves each column to its place, and drops those that are ABSENT."""
    return links(places, np.ones(len(places), np.int32), width)


def width_of(matrix: Any) -> int:
    """Of a dense or a sparse matrix. SciPy declares no type for a shape."""
    return matrix.shape[1]


def dense_product(left: csr_array, right: csr_array) -> np.ndarray:
    return csr_array(left @ right).toarray()


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to unit length, in place."""
    sizes = np.diff(matrix.indptr)
    lengths = np.sqrt(np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][sizes > 0]))
    matrix.data /= np.repeat(lengths, sizes[sizes > 0])
    return matrix


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Each row over its own denominator; NaN, for missing, where that is zero."""
    return (numerator.T / np.where(denominator > 0, denominator, np.nan)).T


def text_digests(texts: pl.Series) -> np.ndarray:
    """Numbers that are equal for equal texts. A missing or empty text gives NO_DIGEST.

    Model files hold them, so they cannot be polars' hashes, which change with its version.
    """
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    high, low = (
        np.fromiter(map(checksum, encoded), np.uint64, len(encoded))
        for checksum in (zlib.crc32, zlib.adler32)
    )
    return (high << np.uint64(32) | low) - np.uint64(zlib.adler32(b""))


def run_digests(digests: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """One for each run of digests, whatever their order within it."""
    totals = np.cumsum(np.insert(digests, 0, NO_DIGEST))
    return np.diff(totals[np.r_[0, np.cumsum(lengths)]])
