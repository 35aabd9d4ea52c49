"""The first paper's section 5.2: how much of a user's language falls in each word category."""

from typing import Self

import numpy as np

from ..evidence import Evidence
from ..matrices import dense_product, ratio
from ..text import Text
from .base import FeatureGroup, Source


class LexiconShares(FeatureGroup):
    """`clean_up` first expands slang, splits hashtags and corrects spelling."""

    name = "lexicon"
    source = Source.POSTS
    needs = "posts"
    cost = 0.0003

    def __init__(self, clean_up: bool = True) -> None:
        self.clean_up = clean_up

    def fit(self, X: Evidence, y: object = None) -> Self:
        self.categories_ = list(X.text.vocabulary.language.lexicon.categories)
        return self

    def transform(self, X: Evidence) -> np.ndarray:
        return lexicon_shares(X.text, clean_up=self.clean_up)

    def feature_names(self) -> list[str]:
        return self.categories_

    def amount(self, X: Evidence) -> np.ndarray:
        return X.text.token_counts


def lexicon_shares(text: Text, *, clean_up: bool) -> np.ndarray:
    categories, words = text.vocabulary.categories(clean_up=clean_up)
    return ratio(dense_product(text.counts, categories), text.counts @ words)
