"""What screen names and display names give away: the second paper's future work."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ..data.evidence import Evidence
from ..language.tokens import DOUBLED, EMOJI, EMOTICON, TRIPLED
from ..names.gender import shipped_model
from ..names.parsing import LONGEST_NAME, without_host
from ..profiles.pronouns import without_pronouns
from ..profiles.text import pieces
from .base import FeatureGroup, Source
from .terms import Terms, character_ngrams

_CHARACTER_SIZES = (1, 2, 3, 4, 5)
_CUE_WEIGHT = 0.5
"""Beside the learned terms, whose rows have unit length."""
_HABITS = {
    "repeated_letters": f"(?i-u:{TRIPLED})",
    "doubled_last_letter": rf"(?i-u:{DOUBLED})(?:\P{{L}}|$)",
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
_FIELDS = ("screen_name", "name")
_CUES = (
    *("screen_name.first_name", "screen_name.clear_name", "name.first_name"),
    *(f"{field}.{cue}" for field in _FIELDS for cue in ("first_word", "spelt_like_name", *_HABITS)),
)
"""Model files hold their weights in this order."""


@dataclass(eq=False)
class ScreenName(FeatureGroup):
    """The name model's cues, habits of spelling, and runs of characters that `min_users` share."""

    name = "screen-name"
    source = Source.NAMES
    needs = "screen names or display names"
    C = 0.2

    min_users: int = 2

    def learn(self, X: Evidence) -> dict[str, Terms]:
        return {"characters": Terms.learn(*_character_terms(_names(X)), len(X), self.min_users)}

    def transform(self, X: Evidence) -> csr_array:
        names, known = _names(X), self.learned_["characters"]
        learned = known.weigh(known.count(*_character_terms(names), len(X)))
        cues = csr_array(_cues(names) * _CUE_WEIGHT)
        return csr_array(hstack([cues, learned], format="csr", dtype=np.float32))

    def feature_names(self) -> list[str]:
        grams = self.learned_["characters"].terms
        return [*_CUES, *("[" + grams.str.replace_all(" ", "␣") + "]").to_list()]

    def amount(self, X: Evidence) -> np.ndarray:
        named = pl.any_horizontal(pl.all().is_not_null())
        return _names(X).select(named.cast(pl.Float64)).to_series().to_numpy()


def _names(X: Evidence) -> pl.DataFrame:
    """Null where there is nothing, or nothing but declared pronouns."""
    given = X.users.select(without_host(pl.col("screen_name")), "name")
    names = pl.DataFrame([without_pronouns(column) for column in given])
    return names.select(pl.all().str.strip_chars().str.head(LONGEST_NAME).replace("", None))


def _cues(names: pl.DataFrame) -> np.ndarray:
    """Users by `_CUES`. A name's cue is below 0 for a man's and above for a woman's, within ±1.

    The scales are those that the weights in model files of format 1 were fitted to.
    """
    model = shipped_model()
    handle, shown = (pl.Series(model.field_log_odds(names[field])) for field in _FIELDS)
    cues = [0.9 * (handle / 2).tanh(), (handle / 2.5).clip(-1, 1), 0.9 * (shown / 2).tanh()]
    for field in _FIELDS:
        words = names.select(pieces(pl.col(field)).list.join(" ").str.extract(r"\S{3,}", 0))[field]
        distinct = words.drop_nulls().unique()
        described = model.vocabulary.describe(distinct)
        for lean, scale in (("lean", 0.5), ("letters_lean", 0.85)):
            leans = scale * (described[lean] / 3).tanh()
            cues.append(words.replace_strict(distinct, leans, default=0.0))
        cues += [names[field].str.contains(habit) * _HABIT_WEIGHT for habit in _HABITS.values()]
    table = pl.DataFrame(dict(zip(_CUES, cues, strict=True)))
    return table.cast(pl.Float32).fill_null(0).to_numpy()


def _character_terms(names: pl.DataFrame) -> tuple[np.ndarray, pl.Series]:
    """The n-grams of both names, and the user of each."""
    texts = names.with_row_index().unpivot(index="index").drop_nulls()
    rows, grams = character_ngrams(texts["value"].str.to_lowercase(), _CHARACTER_SIZES)
    return texts["index"].to_numpy()[rows], grams
