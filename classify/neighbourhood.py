"""Who follows which accounts, as a sparse matrix beside the accounts' facts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from . import digests
from .accounts import ACCOUNT_COLUMNS, AccountFacts
from .matrices import dense_product, incidence, positions, renumbering


@dataclass(frozen=True)
class Neighbourhood:
    follows: csr_array
    """Users × accounts."""
    stand_in: np.ndarray
    """For each user, whether mentions and reposts stand in for a follow list."""
    accounts: pl.DataFrame
    """As `AccountFacts.describe` gives them."""
    has_facts: bool
    """Whether there was a store with celebrities in it to ask."""

    @staticmethod
    def read(users: pl.Series, edges: pl.DataFrame, facts: AccountFacts) -> Neighbourhood:
        """`edges` is as `corpus.neighbours.followed` gives them."""
        accounts = edges.select(ACCOUNT_COLUMNS).unique().sort(ACCOUNT_COLUMNS)
        columns = edges.join(
            accounts.with_row_index("column"),
            on=ACCOUNT_COLUMNS,
            nulls_equal=True,
            maintain_order="left",
        )["column"]
        rows = positions(edges["user"], users)
        follows = incidence(rows, columns.to_numpy(), (len(users), len(accounts)))
        stand_in = np.bincount(rows, edges["stand_in"].to_numpy(), len(users)) > 0
        return Neighbourhood(follows, stand_in, facts.describe(accounts), facts.available)

    def take(self, users: np.ndarray) -> Neighbourhood:
        return replace(self, follows=self.follows[users], stand_in=self.stand_in[users])

    def thinned(self, chances: np.ndarray, random: np.random.Generator) -> Neighbourhood:
        """Each follow is kept with its user's chance."""
        follows = self.follows.copy()
        follows.data *= random.random(follows.nnz) < np.repeat(chances, np.diff(follows.indptr))
        follows.eliminate_zeros()
        return replace(self, follows=follows)

    def digests(self) -> np.ndarray:
        """For each user, a number that stands for the set of accounts that they follow."""
        accounts = digests.of_texts(self.accounts["key"])
        return digests.of_runs(accounts[self.follows.indices], np.diff(self.follows.indptr))

    def count(self, condition: pl.Expr) -> np.ndarray:
        """How many accounts that meet the condition each user follows."""
        meets = self.accounts.select(condition.fill_null(False)).to_series().to_numpy()
        return self.follows @ meets.astype(np.float64)

    def count_by(self, column: str, values: list[str]) -> np.ndarray:
        """Users × values: how many followed accounts have each value in this column."""
        places = positions(self.accounts[column], pl.Series(values))
        return dense_product(self.follows, renumbering(places, len(values)))
