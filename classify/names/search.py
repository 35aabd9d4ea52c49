"""Finds the first names and words in screen names, where nothing need mark their ends."""

from math import log

import polars as pl

from .folding import pieces
from .name_list import known_terms

_SHORTEST, _LONGEST = 2, 12
_LONGEST_SCREEN_NAME = 64
_LETTER = log(12)
"""Minus the log of the chance that a letter of a term turns up by accident."""
_INSIDE, _STARTS_PIECE, _ENDS_PIECE = -3.0, 2.5, 1.5
"""Log odds that a term is meant, from where it lies in its run of letters."""


def find_terms(screen_names: pl.Series) -> pl.DataFrame:
    """The known terms in each ``row``, in order, less those inside a longer and likelier one.

    ``start`` counts the letters before a term, and ``meant`` is the probability that it is no
    accident of spelling. The other columns are those of `known_terms`.
    """
    size, offset, letters = pl.col("size"), pl.col("offset"), pl.col("letters")
    odds = (
        pl.col("share").log()
        + size * _LETTER
        + _INSIDE
        + (offset == 0) * _STARTS_PIECE
        + (offset + size == letters) * _ENDS_PIECE
    )
    found = (
        _substrings(screen_names)
        .join(known_terms().lazy(), on="term")
        .with_columns(start=pl.col("before") + offset, meant=1 / (1 + (-odds).exp()))
        .filter(pl.col("meant") > 0.1)
        .sort("row", "start", "size", descending=[False, False, True])
        .collect()
    )
    # "Marks" must not hide the name in "marksmith".
    hides = size - (pl.col("term").str.ends_with("s") & (pl.col("as_name") < 0.5)) * 1.5
    place = pl.col("row").cast(pl.Int64) * 1_000 + pl.col("start")
    covered = pl.when(pl.col("meant") > 0.5).then(place + hides).otherwise(-1).cum_max().shift()
    return found.filter(place + size > covered.fill_null(-1)).select(
        "row", "term", "start", "meant", "as_name", "p_female"
    )


def _substrings(screen_names: pl.Series) -> pl.LazyFrame:
    # A Bluesky or Mastodon handle ends in a host, which its owner seldom chose.
    own = pl.col("text").str.replace(r"(.)(?:@.*|\.bsky\.social$)", "$1")
    letters, offset = pl.col("letters"), pl.col("offset")
    return (
        pl.LazyFrame({"text": screen_names})
        .select(piece=pieces(own.str.head(_LONGEST_SCREEN_NAME)))
        .with_row_index("row")
        .explode("piece")
        .drop_nulls()
        .with_columns(letters=pl.col("piece").str.len_chars().cast(pl.Int32))
        .with_columns(before=letters.cum_sum().over("row") - letters)
        .with_columns(offset=pl.int_ranges(letters - _SHORTEST + 1))
        .explode("offset")
        .with_columns(size=pl.int_ranges(_SHORTEST, (letters - offset).clip(0, _LONGEST) + 1))
        .explode("size")
        .with_columns(term=pl.col("piece").str.slice(offset, pl.col("size")))
    )
