"""Numbers that tell whether two texts, or two users' evidence, are the same.

Model files hold them, so they cannot be polars' hashes, which change with its version.
"""

import zlib

import numpy as np
import polars as pl

NOTHING = 0


def of_texts(texts: pl.Series) -> np.ndarray:
    """A missing or empty text gives NOTHING."""
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    high, low = (
        np.fromiter(map(checksum, encoded), np.uint64, len(encoded))
        for checksum in (zlib.crc32, zlib.adler32)
    )
    return (high << np.uint64(32) | low) - np.uint64(zlib.adler32(b""))


def of_runs(digests: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """One for each run of digests, whatever their order within it."""
    totals = np.cumsum(np.insert(digests, 0, NOTHING))
    return np.diff(totals[np.r_[0, np.cumsum(lengths)]])
