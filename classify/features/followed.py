"""The popular accounts themselves, a column each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..data.accounts import KEY, account_names
from ..data.evidence import Evidence
from ..matrices import ABSENT
from .base import FeatureGroup, Source
from .terms import Terms


@dataclass(eq=False)
class Followed(FeatureGroup):
    """Those that `min_users` training users follow, unless known not to be popular.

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
        return X.neighbourhood.count(self._places(X) != ABSENT)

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
