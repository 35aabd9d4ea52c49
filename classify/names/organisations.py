"""Tells the names of organisations and bots from people's, by the words that they hold."""

from functools import cache
from pathlib import Path

import polars as pl

from ..language.wordlists import read_sections
from .folding import folded, pieces

_AFTERTHOUGHT = r"[|,(\[@#•·:/\p{Extended_Pictographic}]|\s[-–—]\s|\s(?:at|from)\s"
"""What starts the employer or cause that people add to their name: "Ada Obi | Harbour News"."""
_TRADING_NAME = r"\w ?& ?\w|^\w+(?: \w+)?['’]s\b|\.(?:com|org|net)\b"


def is_organisation_or_bot(users: pl.DataFrame) -> pl.Series:
    """True only on plain evidence, so that it can overrule a model. Never null."""
    # Organisations write capitals, and "emma hates school" is a person.
    capitalised = _without_afterthought().str.replace_all(r"\b\p{Ll}+\b", "")
    plain = pl.any_horizontal(
        "is_bot",
        _holds(pieces(pl.col("name")), "bot"),
        _holds(pieces(pl.col("screen_name")), "bot"),
        _holds(_words(folded(capitalised)), "organisation"),
    )
    return users.select(is_organisation_or_bot=plain.fill_null(False)).to_series()


def may_be_organisation(users: pl.DataFrame) -> pl.Series:
    """Also true on signs that are too weak to overrule anything but the name itself."""
    words = _words(own_name())
    doubtful = pl.any_horizontal(
        _holds(words, "organisation"),
        _holds(words, "venue") & (words.list.len() > 2),
        own_name().str.contains(_TRADING_NAME),
    )
    return users.select(doubtful.fill_null(False)).to_series() | is_organisation_or_bot(users)


def own_name() -> pl.Expr:
    """The folded display name, without what follows it."""
    return folded(_without_afterthought())


def _without_afterthought() -> pl.Expr:
    plain = pl.col("name").str.normalize("NFKC")
    return plain.str.replace(rf"(?s)(\p{{L}}.*?)(?:{_AFTERTHOUGHT}).*", "$1")


@cache
def _listed() -> dict[str, list[str]]:
    return read_sections(Path(__file__).with_name("data") / "words.txt")


def _words(name: pl.Expr) -> pl.Expr:
    return name.str.extract_all(r"\p{L}+")


def _holds(words: pl.Expr, *headings: str) -> pl.Expr:
    listed = [word for heading in headings for word in _listed()[heading]]
    return words.list.eval(pl.element().is_in(listed)).list.any()
