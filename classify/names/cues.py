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
    "repeated letters": f"(?i-u:{_TRIPLED})",
    "doubled last letter": rf"(?i-u:{_DOUBLED})(?:\P{{L}}|$)",
    "no capitals": r"^\P{Lu}*$",
    "all capitals": r"^\P{Ll}*\p{Lu}\P{Ll}*$",
    "inner capital": r"\p{Ll}\p{Lu}",
    "initials": r"^\p{Lu}{2,3}\p{Ll}",
    "digits": r"[0-9]",
    "ends in a year": r"[^0-9](?:19|20)?[0-9]{2}$",
    "digit for a letter": r"\p{L}[0-9]\p{L}",
    "underscore at an end": r"^_|_$",
    "repeated marks": r"__|\.\.|…|!!",
    "kisses": r"(?i:^x[xo_]|[xo_]x$|xo$)",
    "emoticon": EMOTICON,
    "emoji": EMOJI,
}
_FIELDS = {"screen_name": "screen name", "name": "display name"}
_LEANS = ("first name in screen name", "all names in screen name", "display name's first name")
_SHAPES = ("starts like a name", "ends like a name")
_AFFIX = 4
_HABIT = 0.3

CUES = (*_LEANS, *(f"{field} {cue}" for field in _FIELDS.values() for cue in (*_SHAPES, *_HABITS)))


def name_cues(names: pl.DataFrame) -> np.ndarray:
    """Users by `CUES`. A name's cue runs from -1 for a man's to 1 for a woman's; none is 0."""
    terms = find_terms(names["screen_name"])
    lean = (2 * pl.col("p_female") - 1) * pl.col("meant") * pl.col("as_name")
    leans = terms.select(lean.fill_null(0)).to_series()
    cues = [
        2 * from_screen_names(terms, len(names)) - 1,
        pl.Series(np.bincount(terms["row"], leans, len(names))).clip(-1, 1),
        2 * from_display_names(names) - 1,
    ]
    for field in _FIELDS:
        word = (
            pieces(pl.col(field))
            .list.eval(pl.element().filter(pl.element().str.len_chars() > 2))
            .list.first()
        )
        cues += [_affix_lean(word, start) for start in (0, -_AFFIX)]
        cues += [pl.col(field).str.contains(habit) * _HABIT for habit in _HABITS.values()]
    columns = names.select(**dict(zip(CUES, cues, strict=True)))
    return columns.cast(pl.Float32).fill_null(0).to_numpy()


def _affix_lean(word: pl.Expr, start: int) -> pl.Expr:
    table = _affixes(start)
    return word.str.slice(start, _AFFIX).replace_strict(table["affix"], table["lean"], default=0.0)


@cache
def _affixes(start: int) -> pl.DataFrame:
    """How the listed names that start or end alike lean, which speaks for pet names too."""
    weight = pl.col("people").sqrt()
    return (
        first_names()
        .group_by(affix=pl.col("name").str.slice(start, _AFFIX))
        .agg(lean=(weight * (2 * pl.col("p_female") - 1)).sum() / (weight.sum() + 100))
    )
