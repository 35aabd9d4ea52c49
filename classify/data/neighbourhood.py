"""Whom some users follow, as a sparse matrix over the corpus's accounts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from ...core.numbering import positions
from ...corpus.follows import FollowGraph
from ..matrices import dense_product, ranges, renumbering, run_digests
from .accounts import FollowedAccounts


@dataclass(frozen=True)
class Follows:
    """Some users' rows of the follow graph, as they travel to a worker."""

    starts: np.ndarray
    targets: np.ndarray
    stand_in: np.ndarray

    @staticmethod
    def of(graph: FollowGraph, users: np.ndarray | None = None) -> Follows:
        if users is None:
            return Follows(graph.starts, graph.targets, graph.stand_in)
        sizes = graph.starts[users + 1] - graph.starts[users]
        targets = graph.targets[ranges(graph.starts[users], sizes)]
        return Follows(np.r_[0, np.cumsum(sizes)], targets, graph.stand_in[users])


@dataclass(frozen=True)
class Neighbourhood:
    follows: csr_array
    """Users × accounts, with a one for each follow."""
    stand_in: np.ndarray
    """For each user, whether mentions and reposts stand in for a follow list."""
    digests: np.ndarray
    """For each user, a number that stands for the set of accounts that they follow."""
    accounts: FollowedAccounts

    @staticmethod
    def read(rows: Follows, accounts: FollowedAccounts) -> Neighbourhood:
        digests = run_digests(accounts.digests[rows.targets], np.diff(rows.starts))
        same = accounts.first_mentions
        targets = rows.targets if same is None else same[rows.targets]
        follows = csr_array(
            (np.ones(len(targets), np.float32), targets, rows.starts.astype(np.int32)),
            shape=(len(rows.stand_in), len(accounts)),
        )
        if same is not None:
            follows.sum_duplicates()
            follows.data[:] = 1
        return Neighbourhood(follows, rows.stand_in, digests, accounts)

    @staticmethod
    def concat(parts: Sequence[Neighbourhood]) -> Neighbourhood:
        return Neighbourhood(
            csr_array(vstack([part.follows for part in parts])),
            np.concatenate([part.stand_in for part in parts]),
            np.concatenate([part.digests for part in parts]),
            parts[0].accounts,
        )

    def take(self, users: np.ndarray) -> Neighbourhood:
        return Neighbourhood(
            self.follows[users], self.stand_in[users], self.digests[users], self.accounts
        )

    def thinned(self, chances: np.ndarray, random: np.random.Generator) -> Neighbourhood:
        """Each follow is kept with its user's chance."""
        follows = self.follows.copy()
        follows.data *= random.random(follows.nnz) < np.repeat(chances, self.sizes)
        follows.eliminate_zeros()
        return replace(self, follows=follows)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.follows.indptr)

    @cached_property
    def celebrities(self) -> csr_array:
        """Users × the store's rows, for the popular accounts among those followed."""
        return self.renumbered(self.accounts.celebrity_rows, self.accounts.stored.height)

    def renumbered(self, places: np.ndarray, width: int) -> csr_array:
        """The follows of the accounts that have a place, each in that column."""
        columns = places.astype(np.int32, copy=False)[self.follows.indices]
        follows = csr_array(
            ((columns >= 0).astype(np.float32), columns.clip(0), self.follows.indptr.copy()),
            shape=(len(self.stand_in), max(width, 1)),
        )
        follows.eliminate_zeros()
        # In column order, a user's sums add up the same way however the corpus was laid out.
        follows.sum_duplicates()
        # Two accounts share a place where only the model knows that a handle and an id are one.
        follows.data[:] = 1
        return follows if width else follows[:, :0]

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """How many of the chosen accounts each user follows."""
        return np.asarray(self.follows @ chosen.astype(np.float32), np.float64)

    def count_celebrities(self, condition: pl.Expr) -> np.ndarray:
        meets = self.accounts.stored.select(condition.fill_null(False)).to_series().to_numpy()
        return self.celebrities @ meets.astype(np.float64)

    def count_by(self, column: str, values: list[str]) -> np.ndarray:
        """Users × values: how many followed celebrities have each value in this column."""
        by_value = self.accounts.once(
            (column, *values),
            lambda: renumbering(
                positions(self.accounts.stored[column], pl.Series(values)), len(values)
            ),
        )
        return dense_product(self.celebrities, by_value)
