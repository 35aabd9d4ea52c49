"""Tells the names of organisations and bots from people's, by the words that they hold."""

import polars as pl

from .folding import folded, pieces
from .name_list import name_words

_AFTERTHOUGHT = r"[|,(\[@#•·:/\p{Extended_Pictographic}]|\s[-–—]\s|\s(?:at|from)\s"
"""What starts the employer or cause that people add to their name: "Ada Obi | Harbour News"."""
_TRADING_NAME = r"\w ?& ?\w|^\w+(?: \w+)?['’]s\b|\.(?:com|org|net)\b"
_LETTERS_INSIDE, _LETTERS_AT_END = 7, 4
"""A word this long is no accident inside a screen name, or at its end."""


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


def organisation_in_screen_name() -> pl.Expr:
    """Whether the screen name holds an organisation's word, even one run into the others."""
    typical = name_words()["organisation"]
    endings = typical + name_words()["handle_ending"]
    inside = "|".join(word for word in typical if len(word) >= _LETTERS_INSIDE)
    at_end = "|".join(word for word in endings if len(word) >= _LETTERS_AT_END)
    run_together = f"{inside}|(?:{at_end}|inc|ltd)$|^(?:cityof|townof|visit)"
    split = pieces(pl.col("screen_name"))
    return _holds(split, "organisation", "handle_ending") | split.list.join("").str.contains(
        run_together
    )


def own_name() -> pl.Expr:
    """The folded display name, without what follows it."""
    return folded(_without_afterthought())


def _without_afterthought() -> pl.Expr:
    plain = pl.col("name").str.normalize("NFKC")
    return plain.str.replace(rf"(?s)(\p{{L}}.*?)(?:{_AFTERTHOUGHT}).*", "$1")


def _words(name: pl.Expr) -> pl.Expr:
    return name.str.extract_all(r"\p{L}+")


def _holds(words: pl.Expr, *headings: str) -> pl.Expr:
    listed = [word for heading in headings for word in name_words()[heading]]
    return words.list.eval(pl.element().is_in(listed)).list.any()
