"""What screen names and display names give away: the second paper's future work."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ..evidence import Evidence
from ..matrices import encode, incidence
from ..names.cues import CUES, name_cues
from ..names.declared import without_pronouns
from ..names.search import without_host
from .base import FeatureGroup, Source
from .characters import character_ngrams
from .terms import TermWeights

_CHARACTER_SIZES = (1, 2, 3, 4, 5)
_LONGEST_NAME = 64
_CUE_WEIGHT = 0.5
"""Beside the learned terms, whose rows have unit length."""


class ScreenName(FeatureGroup):
    """Listed first names, habits of spelling, and terms in any language that `min_users` share."""

    name = "screen-name"
    source = Source.NAMES
    needs = "screen names or display names"
    cost = 0.2

    def __init__(self, min_users: int = 2) -> None:
        self.min_users = min_users

    def fit(self, X: Evidence, y: object = None) -> Self:
        rows, grams = _character_terms(_names(X))
        columns, distinct = encode(grams)
        counts = incidence(rows, columns, (len(X), len(distinct)))
        self.terms_ = TermWeights.learn(distinct, counts, self.min_users)
        return self

    def transform(self, X: Evidence) -> csr_array:
        names = _names(X)
        learned = self.terms_.weigh(self.terms_.count(*_character_terms(names), len(X)))
        cues = csr_array(name_cues(names) * _CUE_WEIGHT)
        return csr_array(hstack([cues, learned], format="csr", dtype=np.float32))

    def feature_names(self) -> list[str]:
        return [*CUES, *("[" + self.terms_.terms.str.replace_all(" ", "␣") + "]").to_list()]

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
