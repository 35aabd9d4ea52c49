"""Finds the first names and words in screen names, where nothing need mark their ends."""

from math import log

import polars as pl

from .folding import pieces
from .name_list import known_terms

_SHORTEST, _LONGEST = 2, 12
_LONGEST_SCREEN_NAME = 64
_ROW_WIDTH = 1 << 16
"""Rows are laid end to end this far apart, so that one running maximum serves them all."""
_LETTER = log(12)
"""Minus the log of the chance that a letter of a term turns up by accident."""
_INSIDE, _STARTS_PIECE, _ENDS_PIECE, _IS_PIECE = -3.0, 3.5, 1.5, 3.0
"""Log odds that a term is meant, from where it lies in its run of letters."""
_STRADDLING = 0.4
"""Discounts a term that starts inside the one before, as Angel does in "orangeleaf"."""


def find_terms(screen_names: pl.Series) -> pl.DataFrame:
    """The known terms in each ``row``, in order. The longest wins over those inside it.

    ``start`` counts the letters before a term, and ``meant`` is the probability that it is no
    accident of spelling. The other columns are those of `known_terms`.
    """
    size, meant, covered = pl.col("size"), pl.col("meant"), pl.col("covered")
    start = pl.col("row").cast(pl.Int64) * _ROW_WIDTH + pl.col("start")
    # The plural "marks" must not hide the name in "marksmith".
    plural = pl.col("term").str.ends_with("s") & (pl.col("as_name") < 0.5)
    reach = pl.when(meant > 0.5).then(start + size - 2 * plural).otherwise(0)
    # Only a term that starts earlier can be straddled, not the plural of this one.
    straddles = start < covered.first().over("row", "start") - 1
    return (
        _substrings(screen_names)
        .join(known_terms().lazy(), on="term")
        .with_columns(meant=_chance_meant())
        .filter(meant > 0.1)
        .sort("row", "start", "size", descending=[False, False, True])
        .with_columns(covered=reach.cum_max().shift(fill_value=0))
        .filter(start + size > covered)
        .with_columns(meant * pl.when(straddles).then(_STRADDLING).otherwise(1))
        .select("row", "term", "start", "meant", "as_name", "p_female")
        .collect()
    )


def without_host(screen_names: pl.Expr) -> pl.Expr:
    """A Bluesky or Mastodon handle ends in a host, which its owner seldom chose."""
    return screen_names.str.replace(r"(.)(?:@.*|\.bsky\.social$)", "$1")


def _chance_meant() -> pl.Expr:
    size, offset, letters = pl.col("size"), pl.col("offset"), pl.col("letters")
    log_odds = (
        pl.col("share").log()
        + size * _LETTER
        + _INSIDE
        + (offset == 0) * _STARTS_PIECE
        + (offset + size == letters) * _ENDS_PIECE
        + (size == letters) * _IS_PIECE
    )
    return 1 / (1 + (-log_odds).exp())


def _substrings(screen_names: pl.Series) -> pl.LazyFrame:
    letters, offset = pl.col("letters"), pl.col("offset")
    return (
        pl.LazyFrame({"text": screen_names})
        .select(piece=pieces(without_host(pl.col("text")).str.head(_LONGEST_SCREEN_NAME)))
        .with_row_index("row")
        .explode("piece")
        .drop_nulls()
        .with_columns(letters=pl.col("piece").str.len_chars().cast(pl.Int32))
        .with_columns(before=letters.cum_sum().over("row") - letters)
        .with_columns(offset=pl.int_ranges(letters - _SHORTEST + 1))
        .explode("offset")
        .with_columns(size=pl.int_ranges(_SHORTEST, (letters - offset).clip(0, _LONGEST) + 1))
        .explode("size")
        .with_columns(
            term=pl.col("piece").str.slice(offset, pl.col("size")), start=pl.col("before") + offset
        )
    )
