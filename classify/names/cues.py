"""Measures of a user's names for a classifier to weigh: first names, and habits of spelling."""

from functools import cache
from string import ascii_lowercase

import numpy as np
import polars as pl

from ..language.tokens import EMOJI, EMOTICON
from .first_names import from_display_names, from_screen_names
from .folding import pieces
from .name_list import first_names
from .search import find_terms

_DOUBLED = "|".join(letter * 2 for letter in ascii_lowercase)
_TRIPLED = "|".join(letter * 3 for letter in ascii_lowercase)
_HABITS = {
    "repeated_letters": f"(?i-u:{_TRIPLED})",
    "doubled_last_letter": rf"(?i-u:{_DOUBLED})(?:\P{{L}}|$)",
    "no_capitals": r"^\P{Lu}*$",
    "all_capitals": r"^\P{Ll}*\p{Lu}\P{Ll}*$",
    "inner_capital": r"\p{Ll}\p{Lu}",
    "initials": r"^\p{Lu}{2,3}\p{Ll}",
    "digits": r"[0-9]",
    "ends_in_year": r"[^0-9](?:19|20)?[0-9]{2}$",
    "digit_for_letter": r"\p{L}[0-9]\p{L}",
    "outer_underscore": r"^_|_$",
    "repeated_marks": r"__|\.\.|…|!!",
    "kisses": r"(?i:^x[xo_]|[xo_]x$|xo$)",
    "emoticon": EMOTICON,
    "emoji": EMOJI,
}
_HABIT_WEIGHT = 0.3
_AFFIXES = {"starts_like_name": 0, "ends_like_name": -4}
_AFFIX_LETTERS = 4
_AFFIX_DOUBT = 100
"""Pulls towards zero the lean of an affix that only a few rare names have."""
_FIELDS = ("screen_name", "name")

CUES = (
    *("screen_name.first_name", "screen_name.all_names", "name.first_name"),
    *(f"{field}.{cue}" for field in _FIELDS for cue in (*_AFFIXES, *_HABITS)),
)


def name_cues(names: pl.DataFrame) -> np.ndarray:
    """Users by `CUES`. A name's cue leans from -1 for a man's to 1 for a woman's; none is 0."""
    terms = find_terms(names["screen_name"])
    lean = _lean(pl.col("p_female")) * pl.col("meant") * pl.col("as_name")
    leans = terms.select(lean.fill_null(0)).to_series()
    cues = [
        _lean(pl.lit(from_screen_names(terms, len(names)))),
        pl.lit(pl.Series(np.bincount(terms["row"], leans, len(names)))).clip(-1, 1),
        _lean(pl.lit(from_display_names(names))),
    ]
    for field in _FIELDS:
        first_word = pieces(pl.col(field)).list.join(" ").str.extract(r"\S{3,}", 0)
        words = names.select(first_word).to_series()
        cues += [pl.lit(_affix_leans(words, start)) for start in _AFFIXES.values()]
        cues += [pl.col(field).str.contains(habit) * _HABIT_WEIGHT for habit in _HABITS.values()]
    columns = names.select(**dict(zip(CUES, cues, strict=True)))
    return columns.cast(pl.Float32).fill_null(0).to_numpy()


def _lean(p_female: pl.Expr) -> pl.Expr:
    return 2 * p_female - 1


def _affix_leans(words: pl.Series, start: int) -> pl.Series:
    listed = _listed_affixes(start)
    affixes = words.str.slice(start, _AFFIX_LETTERS)
    return affixes.replace_strict(listed["affix"], listed["lean"], default=0.0)


@cache
def _listed_affixes(start: int) -> pl.DataFrame:
    """How the listed names that start or end alike lean, which speaks for pet names too."""
    weight = pl.col("people").sqrt()
    lean = (weight * _lean(pl.col("p_female"))).sum() / (weight.sum() + _AFFIX_DOUBT)
    affix = pl.col("name").str.slice(start, _AFFIX_LETTERS)
    # Rounded, because threads may add in any order and every process must agree.
    return first_names().group_by(affix=affix).agg(lean=lean.round(4))
