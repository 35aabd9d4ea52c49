"""How the followed celebrities write: the first paper's future work."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..evidence import Evidence
from ..matrices import ABSENT, positions, ratio, renumbering
from .base import FeatureGroup, Source
from .lexicon import LexiconShares


class CelebrityLanguage(FeatureGroup):
    """The mean lexicon profile of the followed celebrities whose posts are in the corpus.

    Profiles seen in training serve for a later corpus that lacks those celebrities' posts.
    """

    name = "celebrity-language"
    source = Source.FOLLOWS
    needs = "posts by popular accounts that the users follow"
    cost = LexiconShares.cost

    def fit(self, X: Evidence, y: object = None) -> Self:
        self.categories_ = list(X.text.vocabulary.language.lexicon.categories)
        self.profiles_ = X.celebrity_profiles
        return self

    def transform(self, X: Evidence) -> np.ndarray:
        follows, profiles = self._follows(X)
        return ratio(follows @ profiles, follows.sum(axis=1))

    def feature_names(self) -> list[str]:
        return self.categories_

    def amount(self, X: Evidence) -> np.ndarray:
        return self._follows(X)[0].sum(axis=1)

    def has_data(self, X: Evidence) -> bool:
        return bool(self.unfitted().fit(X).amount(X).any())

    def _follows(self, X: Evidence) -> tuple[csr_array, np.ndarray]:
        """Users × celebrities, and celebrities × categories."""
        known = pl.concat([X.celebrity_profiles, self.profiles_])
        known = known.unique("key", keep="first", maintain_order=True)
        accounts = X.neighbourhood.accounts
        by_id, by_key = (positions(accounts[key], known["key"]) for key in ("id_key", "key"))
        places = np.where(by_id != ABSENT, by_id, by_key)
        profiles = known["profile"].list.to_array(len(self.categories_)).to_numpy()
        return X.neighbourhood.follows @ renumbering(places, len(known)), profiles
