"""What screen names and display names give away: the second paper's future work."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ..data.evidence import Evidence
from ..names.cues import CUES, name_cues
from ..names.search import without_host
from ..profiles.pronouns import without_pronouns
from .base import FeatureGroup, Source
from .terms import Terms, character_ngrams

_CHARACTER_SIZES = (1, 2, 3, 4, 5)
_LONGEST_NAME = 64
_CUE_WEIGHT = 0.5
"""Beside the learned terms, whose rows have unit length."""


@dataclass(eq=False)
class ScreenName(FeatureGroup):
    """Listed first names, habits of spelling, and terms in any language that `min_users` share."""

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
        cues = csr_array(name_cues(names) * _CUE_WEIGHT)
        return csr_array(hstack([cues, learned], format="csr", dtype=np.float32))

    def feature_names(self) -> list[str]:
        grams = self.learned_["characters"].terms
        return [*CUES, *("[" + grams.str.replace_all(" ", "␣") + "]").to_list()]

    def amount(self, X: Evidence) -> np.ndarray:
        named = pl.any_horizontal(pl.all().is_not_null())
        return _names(X).select(named.cast(pl.Float64)).to_series().to_numpy()


def _names(X: Evidence) -> pl.DataFrame:
    """Null where there is nothing, or nothing but declared pronouns."""
    given = X.users.select(without_host(pl.col("screen_name")), "name")
    names = pl.DataFrame([without_pronouns(column) for column in given])
    return names.select(pl.all().str.strip_chars().str.head(_LONGEST_NAME).replace("", None))


def _character_terms(names: pl.DataFrame) -> tuple[np.ndarray, pl.Series]:
    """The n-grams of both names, and the user of each."""
    texts = names.with_row_index().unpivot(index="index").drop_nulls()
    rows, grams = character_ngrams(texts["value"].str.to_lowercase(), _CHARACTER_SIZES)
    return texts["index"].to_numpy()[rows], grams
