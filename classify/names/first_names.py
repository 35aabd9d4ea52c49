"""A gender from a display name or a screen name, with no training."""

import polars as pl

from ..profiles.pronouns import without_pronouns
from .folding import folded
from .name_list import known_terms, name_words
from .organisations import may_be_organisation, organisation_in_screen_name, own_name
from .search import find_terms

_UNISEX = 0.3, 0.7
_DISPLAY_NAME_TRUST, _SCREEN_NAME_TRUST = 0.96, 0.88
"""Not everybody goes by a name of their own."""
_LATER_MALE, _LATER_FEMALE = 0.5, 0.8
"""A name that does not come first may be a surname, and most such surnames are men's names."""
_LEAST_LEAN, _LEAST_LEAN_DESPITE_DISPLAY_NAME = 0.1, 0.25
"""How far from a half an answer must be. A display name with no name in it may be a brand's."""
_RARE = 200
"""A name with fewer bearers counts only before a surname: alone, it is likelier a coinage."""


def p_female_from_names(users: pl.DataFrame) -> pl.Series:
    """The probability for equally common classes, or null where the names say too little.

    The display name decides, and failing that the screen name.
    """
    users = users.with_columns(without_pronouns(users["name"]))
    shown = from_display_names(users)
    worth_searching = shown.is_null() & ~_repeats_display_name() & ~organisation_in_screen_name()
    screen_names = users.select(pl.when(worth_searching).then("screen_name")).to_series()
    found = from_screen_names(find_terms(screen_names), len(users))

    p_female = pl.coalesce(shown, found)
    least_lean = (
        pl.when(pl.col("name").str.contains(r"\p{L}") & shown.is_null())
        .then(_LEAST_LEAN_DESPITE_DISPLAY_NAME)
        .otherwise(_LEAST_LEAN)
    )
    answered = ((p_female - 0.5).abs() >= least_lean) & ~may_be_organisation(users)
    return users.select(p_female=pl.when(answered).then(p_female)).to_series()


def from_display_names(users: pl.DataFrame) -> pl.Series:
    """From the first word after titles and initials: a half if it is unisex, null if no name."""
    titles = "|".join(name_words()["titles"])
    first_word = own_name().str.extract(
        rf"^\P{{L}}*(?:(?:{titles}|\p{{L}})[.\s]+)*(\p{{L}}+(?:-\p{{L}}+)?)"
    )
    after_surname = folded(pl.col("name")).str.extract(r"^\p{L}+, (\p{L}{3,})$")
    has_surname = users.select(own_name().str.contains(r"\p{L}\s+\p{L}")).to_series()
    readings = users.select(
        after_surname.alias("Obi, Ada"),
        first_word.alias("Jean-Luc"),
        first_word.str.extract(r"^(\p{L}+)-").alias("Jean"),
    )
    p_female = pl.coalesce(_look_up(reading, has_surname) for reading in readings)
    return pl.select(p_female=_shrunk(p_female, pl.lit(_DISPLAY_NAME_TRUST))).to_series()


def from_screen_names(terms: pl.DataFrame, users: int) -> pl.Series:
    """From the likeliest first name among each user's `find_terms`; null where there is none."""
    later = pl.when(pl.col("p_female") > 0.5).then(_LATER_FEMALE).otherwise(_LATER_MALE)
    place = pl.when(pl.col("start") == 0).then(1.0).otherwise(later)
    trust = pl.col("meant") * pl.col("as_name") * place * _SCREEN_NAME_TRUST
    best = (
        terms.drop_nulls("p_female")
        .sort(trust, descending=True, maintain_order=True)
        .unique("row", keep="first")
        .select("row", p_female=_shrunk(pl.col("p_female"), trust))
    )
    nothing = pl.repeat(None, users, dtype=pl.Float64, eager=True)
    return nothing.scatter(best["row"], best["p_female"])


def _look_up(words: pl.Series, has_surname: pl.Series) -> pl.Series:
    listed = known_terms().filter(pl.col("term").is_in(words.implode()))
    found = words.to_frame("term").join(listed, on="term", how="left", maintain_order="left")
    is_name = (pl.col("as_name") > 0.5) & (~pl.col("people").is_between(1, _RARE) | has_surname)
    return found.select(pl.when(is_name).then("p_female")).to_series()


def _shrunk(p_female: pl.Expr, trust: pl.Expr) -> pl.Expr:
    lean = pl.when(p_female.is_between(*_UNISEX)).then(0.0).otherwise(p_female - 0.5)
    return 0.5 + lean * trust


def _repeats_display_name() -> pl.Expr:
    """Whether the screen name only runs together the words of the display name."""
    shown, screen = (
        folded(pl.col(column)).str.replace_all(r"\P{L}", "") for column in ("name", "screen_name")
    )
    several_words = pl.col("name").str.contains(r"\p{L} +\p{L}")
    return (several_words & screen.str.starts_with(shown)).fill_null(False)
