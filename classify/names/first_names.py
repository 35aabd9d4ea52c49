"""A gender from a display name or a screen name, with no training."""

import polars as pl

from .declared import without_pronouns
from .folding import folded
from .name_list import known_terms, name_words
from .organisations import may_be_organisation, own_name
from .search import find_terms

_UNISEX = 0.3, 0.7
_TOO_CLOSE = 0.4, 0.6
_DISPLAY_NAME_TRUST, _SCREEN_NAME_TRUST = 0.96, 0.88
"""Not everybody goes by a name of their own."""
_LATER_MALE, _LATER_FEMALE = 0.5, 0.8
"""A name that does not come first may be a surname, and most such surnames are men's names."""


def p_female_from_names(users: pl.DataFrame) -> pl.Series:
    """The probability for equally common classes, or null where the names say too little.

    The display name decides, and failing that the screen name.
    """
    users = users.with_columns(without_pronouns(users[c]) for c in ("name", "screen_name"))
    shown = from_display_names(users)
    asked = pl.when(shown.is_null() & ~_repeats_display_name()).then("screen_name")
    found = from_screen_names(find_terms(users.select(asked).to_series()), len(users))
    p = pl.coalesce(shown, found)
    answered = ~p.is_between(*_TOO_CLOSE) & ~may_be_organisation(users)
    return pl.select(p_female=pl.when(answered).then(p)).to_series()


def from_display_names(users: pl.DataFrame) -> pl.Series:
    """From the first word after any titles; a half for a unisex name, and null for none."""
    titles = "|".join(name_words()["titles"])
    first = rf"^[^\p{{L}}]*(?:(?:{titles}|\p{{L}})[.\s]+)*(\p{{L}}+(?:-\p{{L}}+)?)"
    inverted = folded(pl.col("name")).str.extract(r"^\p{L}+, (\p{L}{3,})$")
    whole = own_name().str.extract(first)
    names = known_terms().filter(pl.col("as_name") > 0.5).select("term", p=_decided())
    candidates = users.select(a=inverted, b=whole, c=whole.str.extract(r"^\p{L}+", 0))
    found = [
        candidate.to_frame("term").join(names, on="term", how="left", maintain_order="left")["p"]
        for candidate in candidates
    ]
    return pl.select(p_female=0.5 + (pl.coalesce(found) - 0.5) * _DISPLAY_NAME_TRUST).to_series()


def from_screen_names(terms: pl.DataFrame, users: int) -> pl.Series:
    """From the likeliest first name among each user's `find_terms`; null where there is none."""
    later = pl.when(pl.col("p_female") > 0.5).then(_LATER_FEMALE).otherwise(_LATER_MALE)
    place = pl.when(pl.col("start") == 0).then(1.0).otherwise(later)
    trust = pl.col("meant") * pl.col("as_name") * place * _SCREEN_NAME_TRUST
    best = (
        terms.drop_nulls("p_female")
        .select("row", trust=trust, p=0.5 + (_decided() - 0.5) * trust)
        .sort("trust", descending=True, maintain_order=True)
        .unique("row", keep="first")
    )
    return pl.repeat(None, users, dtype=pl.Float64, eager=True).scatter(best["row"], best["p"])


def _decided() -> pl.Expr:
    return pl.when(pl.col("p_female").is_between(*_UNISEX)).then(0.5).otherwise("p_female")


def _repeats_display_name() -> pl.Expr:
    """Whether a screen name only runs together the words of a display name that held no name."""
    shown, screen = (
        folded(pl.col(column)).str.replace_all(r"\P{L}", "") for column in ("name", "screen_name")
    )
    return (
        pl.col("name").str.contains(r"\S \S") & screen.str.starts_with(shown) & (shown != "")
    ).fill_null(False)
