"""Tells the names of organisations and bots from people's, by the words that they hold."""

import polars as pl

from .folding import folded, pieces
from .name_list import name_words

# People add their employer or their cause after a mark: "Ada Obi | Harbour News".
_AFTERTHOUGHT = (
    r"(?s)(\p{L}.*?)(?:[|,(\[@#•·:/\p{Extended_Pictographic}]|\s[-–—]\s|\s(?:at|from)\s).*"
)
_UNMISTAKABLE = 7
"""A word of this many letters is not inside a screen name by accident."""


def is_organisation_or_bot(users: pl.DataFrame) -> pl.Series:
    """True only on plain evidence, so that it can overrule a model. Never null."""
    bot = [_holds(pieces(pl.col(column)), "bot") for column in ("name", "screen_name")]
    plain = pl.any_horizontal("is_bot", *bot, _holds(_own_words(), "organisation"))
    return users.select(plain.fill_null(False).alias("is_organisation_or_bot")).to_series()


def may_be_organisation(users: pl.DataFrame) -> pl.Series:
    """Also true on signs that would be too weak to overrule anything but the name itself."""
    words = _own_words()
    doubtful = pl.any_horizontal(
        (words.list.len() > 2) & _holds(words, "venue"),
        own_name().str.contains(r"\w ?& ?\w|^\w+(?: \w+)?['’]s\b|\.(?:com|org|net)\b"),
    )
    return users.select(doubtful.fill_null(False)).to_series() | is_organisation_or_bot(users)


def own_name() -> pl.Expr:
    """The folded display name, without what follows it."""
    return folded(pl.col("name")).str.replace(_AFTERTHOUGHT, "$1")


def organisation_in_screen_name() -> pl.Expr:
    words = name_words()
    long = "|".join(word for word in words["organisation"] if len(word) >= _UNMISTAKABLE)
    endings = "|".join(w for w in words["organisation"] + words["handle_ending"] if len(w) > 3)
    split = pieces(pl.col("screen_name"))
    return (
        _holds(split, "organisation")
        | _holds(split, "handle_ending")
        | split.list.join("").str.contains(
            f"{long}|(?:{endings}|inc|ltd)$|^(?:cityof|townof|visit)"
        )
    )


def _own_words() -> pl.Expr:
    return own_name().str.extract_all(r"\p{L}+")


def _holds(words: pl.Expr, heading: str) -> pl.Expr:
    return words.list.eval(pl.element().is_in(name_words()[heading])).list.any()
