"""The popular accounts followed: the first paper's section 5.3, and what it left to do."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.attributes import AGE_BUCKETS, FamousFor, Gender
from ...core.numbering import ABSENT, encode
from ..data.accounts import KEY, account_names
from ..data.evidence import Evidence
from ..matrices import incidence, ratio
from .base import FeatureGroup, Source
from .lexicon import LexiconShares
from .terms import Terms


class CelebrityShares(FeatureGroup):
    """Each value's share of the followed celebrities who have one."""

    source = Source.FOLLOWS
    needs = "followed accounts in the store (see `entourage enrich`)"
    needs_store = True

    @abstractmethod
    def column(self) -> str: ...

    def transform(self, X: Evidence) -> np.ndarray:
        counts = X.neighbourhood.count_by(self.column(), self.feature_names()).astype(np.float64)
        return ratio(counts, counts.sum(axis=1))

    def amount(self, X: Evidence) -> np.ndarray:
        return X.neighbourhood.count_celebrities(pl.col(self.column()).is_in(self.feature_names()))


class CelebrityAge(CelebrityShares):
    name = "age"

    def column(self) -> str:
        return "age_bucket"

    def feature_names(self) -> list[str]:
        return [bucket.name for bucket in AGE_BUCKETS]


@dataclass(eq=False)
class CelebrityGender(CelebrityShares):
    """`counted` uses the gender counted from pronouns wherever an article was read."""

    name = "celebrity-gender"

    counted: bool = False

    def column(self) -> str:
        return "counted_gender" if self.counted else "gender"

    def feature_names(self) -> list[str]:
        return [Gender.FEMALE.value, Gender.MALE.value]


class CelebrityField(CelebrityShares):
    name = "famous-for"

    def column(self) -> str:
        return "famous_for"

    def feature_names(self) -> list[str]:
        return [field.value for field in FamousFor]


@dataclass(eq=False)
class Knowledge(FeatureGroup):
    """Their occupations, genres, sports, countries, parties, offices and kinds, which others share.

    `by_label` knows each by its English label and not its item, for facts from another source.
    """

    name = "knowledge"
    source = Source.FOLLOWS
    needs = CelebrityShares.needs
    needs_store = True
    C = 0.1

    min_users: int = 2
    by_label: bool = False

    def learn(self, X: Evidence) -> dict[str, Terms]:
        facts, stored = self._facts(X), X.neighbourhood.accounts.stored
        columns, terms = encode(facts["term"])
        has = incidence(facts["row"].to_numpy(), columns, (len(stored), len(terms)))
        labelled = facts.drop("row").sort("term", "label").unique("term", maintain_order=True)
        return {
            "concepts": Terms.select(labelled, X.neighbourhood.celebrities @ has, self.min_users)[0]
        }

    def transform(self, X: Evidence) -> csr_array:
        known, accounts = self.learned_["concepts"], X.neighbourhood.accounts

        def concepts_of_celebrities() -> csr_array:
            facts = self._facts(X)
            return known.count(facts["row"].to_numpy(), facts["term"], len(accounts.stored))

        counts = X.neighbourhood.celebrities @ accounts.once(known, concepts_of_celebrities)
        return known.weigh(csr_array(counts).sorted_indices())

    def feature_names(self) -> list[str]:
        # Two items can share a label, and a feature's name must be its own.
        label = pl.col("label")
        own = pl.when(label.is_unique()).then(label).otherwise(label + " / " + pl.col("term"))
        return self.learned_["concepts"].table.select(own).to_series().to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        return X.neighbourhood.count_celebrities(pl.col("concepts").list.len() > 0)

    def _facts(self, X: Evidence) -> pl.DataFrame:
        lists = X.neighbourhood.accounts.stored.select(term="concepts", label="concept_labels")
        facts = lists.with_row_index("row").drop_nulls().explode("term", "label")
        return (
            facts.with_columns(term=pl.col("label").str.to_lowercase()) if self.by_label else facts
        )


class CelebrityLanguage(FeatureGroup):
    """The mean lexicon profile of the followed celebrities whose posts are in the corpus.

    Profiles seen in training serve for a later corpus that lacks those celebrities' posts.
    """

    name = "celebrity-language"
    source = Source.FOLLOWS
    needs = "posts by popular accounts that the users follow"
    C = LexiconShares.C

    def learn(self, X: Evidence) -> dict[str, Terms]:
        return LexiconShares().learn(X) | {"profiles": Terms(X.neighbourhood.accounts.profiles)}

    def transform(self, X: Evidence) -> np.ndarray:
        places, profiles = self._profiles(X)
        follows = X.neighbourhood.renumbered(places, len(profiles))
        return ratio(follows @ profiles, follows.sum(axis=1))

    def feature_names(self) -> list[str]:
        return self.learned_["categories"].terms.to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        return X.neighbourhood.count(self._profiles(X)[0] != ABSENT)

    def has_data(self, X: Evidence) -> bool:
        return bool(self.unfitted().fit(X).amount(X).any())

    def _profiles(self, X: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each followed account's place among the celebrities, and celebrities × categories."""
        accounts, learned = X.neighbourhood.accounts, self.learned_["profiles"]

        def profiles() -> tuple[np.ndarray, np.ndarray]:
            known = pl.concat([learned.table, accounts.profiles])
            known = known.unique(KEY, keep="last", maintain_order=True)
            shares = known["profile"].list.to_array(len(self.learned_["categories"]))
            return accounts.places_in(known), shares.to_numpy()

        return accounts.once(learned, profiles)


@dataclass(eq=False)
class Followed(FeatureGroup):
    """A column for each account that `min_users` follow, unless it is known not to be popular.

    A column keeps both the handle and the id that its account had, so either finds it later.
    """

    name = "followed"
    source = Source.FOLLOWS
    needs = "follows or mentions of accounts that several users share"
    C = 0.1

    min_users: int = 5

    def learn(self, X: Evidence) -> dict[str, Terms]:
        rows = self._common(X)
        keys = X.neighbourhood.accounts.full_keys(rows).with_columns(row=rows).sort(KEY)
        counts = X.neighbourhood.follows[:, keys["row"].to_numpy()]
        return {"accounts": Terms.select(keys.drop("row"), counts, self.min_users)[0]}

    def transform(self, X: Evidence) -> csr_array:
        known = self.learned_["accounts"]
        return known.weigh(X.neighbourhood.renumbered(self._places(X), len(known)))

    def feature_names(self) -> list[str]:
        return account_names(self.learned_["accounts"].table).to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        places = self._places(X)
        if np.bincount(places[places != ABSENT]).max(initial=0) > 1:
            return X.neighbourhood.renumbered(places, len(self.learned_["accounts"])).sum(axis=1)
        return X.neighbourhood.count(places != ABSENT)

    def has_data(self, X: Evidence) -> bool:
        return len(self._common(X)) > 0

    def _common(self, X: Evidence) -> np.ndarray:
        accounts = X.neighbourhood.accounts
        users = np.bincount(X.neighbourhood.follows.indices, minlength=len(accounts))
        usable = accounts.popular.fill_null(True).to_numpy() & ~accounts.forgotten
        return np.flatnonzero(usable & (users >= self.min_users))

    def _places(self, X: Evidence) -> np.ndarray:
        accounts, known = X.neighbourhood.accounts, self.learned_["accounts"]

        def places() -> np.ndarray:
            may_be_popular = accounts.popular.fill_null(True).to_numpy()
            return np.where(may_be_popular, accounts.places_in(known.table), ABSENT)

        return accounts.once(known, places)
