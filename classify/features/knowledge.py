"""The followed celebrities' occupations, genres, sports and kinds, which unseen ones share."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..evidence import Evidence
from ..matrices import encode, incidence, positions
from .base import FeatureGroup, Source
from .celebrities import CelebrityShares
from .terms import TermWeights


class Knowledge(FeatureGroup):
    name = "knowledge"
    source = Source.FOLLOWS
    needs = CelebrityShares.needs
    needs_store = True
    cost = 0.1

    def fit(self, X: Evidence, y: object = None) -> Self:
        facts = _facts(X)
        columns, concepts = encode(facts["concepts"])
        shape = len(X.neighbourhood.accounts), len(concepts)
        counts = X.neighbourhood.follows @ incidence(facts["account"].to_numpy(), columns, shape)
        self.concepts_ = TermWeights.learn(concepts, counts)
        named = facts.unique("concepts")
        labels = named["concept_labels"].gather(positions(self.concepts_.terms, named["concepts"]))
        # Two items can share a label, and a feature's name must be its own.
        self.labels_ = labels.zip_with(labels.is_unique(), labels + " / " + self.concepts_.terms)
        return self

    def transform(self, X: Evidence) -> csr_array:
        facts, around = _facts(X), X.neighbourhood
        accounts = facts["account"].to_numpy()
        known = self.concepts_.count(accounts, facts["concepts"], len(around.accounts))
        return self.concepts_.weigh(around.follows @ known)

    def feature_names(self) -> list[str]:
        return self.labels_.to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        return X.neighbourhood.count(pl.col("concepts").list.len() > 0)


def _facts(X: Evidence) -> pl.DataFrame:
    columns = "concepts", "concept_labels"
    accounts = X.neighbourhood.accounts.select(columns).with_row_index("account")
    return accounts.drop_nulls().explode(columns).drop_nulls()
