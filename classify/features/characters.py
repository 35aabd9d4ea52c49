"""Character n-grams of many short texts at once."""

from collections.abc import Iterable

import numpy as np
import polars as pl


def character_ngrams(texts: pl.Series, sizes: Iterable[int]) -> tuple[np.ndarray, pl.Series]:
    """Every n-gram of each text, padded with a space at both ends, and the row that it is from."""
    padded = (" " + texts).to_frame("text").select(pl.col("text") + " ").with_row_index("row")
    starts = (
        padded.with_columns(left=pl.int_ranges(pl.col("text").str.len_chars(), 0, step=-1))
        .explode("left")
        .select("row", "left", tail=pl.col("text").str.tail(pl.col("left")))
    )
    grams = pl.concat(
        starts.filter(pl.col("left") >= size).select("row", gram=pl.col("tail").str.head(size))
        for size in sizes
    )
    return grams["row"].to_numpy(), grams["gram"]
