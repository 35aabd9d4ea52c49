"""The four plain tables that every reader fills and every command works on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..core.collection import FOLLOW_LIST, Collection, Extent
from ..core.numbering import distinct_rows, positions
from .io.runs import runs_of_users
from .report import ReadReport

USERS = pl.Schema(
    {
        "user": pl.String,
        "platform": pl.String,
        "screen_name": pl.String,
        "name": pl.String,
        "bio": pl.String,
        "pronouns": pl.String,
        "location": pl.String,
        "followers": pl.Int64,
        "following": pl.Int64,
        "is_bot": pl.Boolean,
        "gender": pl.String,
    }
)
POSTS = pl.Schema(
    {
        "user": pl.String,
        "text": pl.String,
        "id": pl.String,
        "created_at": pl.Datetime("us", "UTC"),
        "is_repost": pl.Boolean,
    }
)
_ACCOUNT = {
    "platform": pl.String,
    "handle": pl.String,
    "id": pl.String,
    "followers": pl.Int64,
    "verified": pl.Boolean,
}
FOLLOWS = pl.Schema({"user": pl.String, **_ACCOUNT})
ACCOUNTS = pl.Schema({**_ACCOUNT, "wikidata": pl.String})


@dataclass(frozen=True, eq=False)
class FollowLists:
    """Follow lists in four bytes a follow, as the rows of a compressed sparse matrix."""

    users: pl.Series
    accounts: pl.DataFrame
    starts: np.ndarray
    """`users[n]` follows the rows `targets[starts[n]:starts[n + 1]]` of `accounts`."""
    targets: np.ndarray

    @classmethod
    def from_pairs(
        cls, users: pl.Series, accounts: pl.DataFrame, sources: np.ndarray, targets: np.ndarray
    ) -> FollowLists:
        """From each follow's row in ``users`` and in ``accounts``. A repeat counts once."""
        pairs = sources.astype(np.int64)
        pairs <<= 32
        pairs |= targets
        pairs.sort()
        starts = np.searchsorted(pairs, np.arange(len(users) + 1) << 32)
        repeats = np.flatnonzero(pairs[1:] == pairs[:-1]) + 1
        targets = pairs.astype(np.int32)
        del pairs
        starts -= np.searchsorted(repeats, starts)
        return cls(users, accounts, starts, np.delete(targets, repeats))

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> FollowLists:
        frame = pl.concat([FOLLOWS.to_frame(), frame], how="diagonal_relaxed")
        users, sources = distinct_rows(frame.select("user"))
        accounts, targets = distinct_rows(frame.select(*_ACCOUNT))
        return cls.from_pairs(users["user"], accounts, sources, targets)

    @property
    def counts(self) -> np.ndarray:
        return np.diff(self.starts)

    def to_frame(self) -> pl.DataFrame:
        return self.users[self._sources()].to_frame("user").hstack(self.accounts[self.targets])

    def of(self, users: pl.Series) -> FollowLists:
        """These users' lists, in this order, with only the accounts that they follow."""
        if users.equals(self.users):
            return self._without_unfollowed()
        rows = positions(users, self.users)
        counts = np.r_[self.counts, 0][rows]
        starts = np.r_[0, np.cumsum(counts)]
        places = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        return FollowLists(users, self.accounts, starts, self.targets[places])._without_unfollowed()

    def plus(self, other: FollowLists) -> FollowLists:
        """With more follows by the same users."""
        if not len(other.targets):
            return self
        accounts = pl.concat([self.accounts, other.accounts])
        targets = other.targets + self.accounts.height
        targets = np.insert(self.targets, self.starts[other._sources() + 1], targets)
        return FollowLists(self.users, accounts, self.starts + other.starts, targets)

    def renumbered(self, accounts: pl.DataFrame, rows: np.ndarray) -> FollowLists:
        """With each account replaced by a row of ``accounts``. Several may share one."""
        used, rows = np.unique(rows, return_inverse=True)
        targets = rows.astype(np.int32)[self.targets]
        if len(used) == len(rows):
            return replace(self, accounts=accounts[used], targets=targets)
        return FollowLists.from_pairs(self.users, accounts[used], self._sources(), targets)

    def _without_unfollowed(self) -> FollowLists:
        used = np.zeros(self.accounts.height, bool)
        used[self.targets] = True
        if used.all():
            return self
        targets = (np.cumsum(used, dtype=np.int32) - 1)[self.targets]
        return replace(self, accounts=self.accounts.filter(used), targets=targets)

    def _sources(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.users), dtype=np.int32), self.counts)


@dataclass(init=False)
class Corpus:
    """Users, what they wrote, whom they follow, and what is known of the followed accounts.

    ``users`` has one row for every user that any table names, and any further columns as text.
    So has ``posts``. ``platform`` and ``is_repost`` are never null. A repost's text starts with
    ``RT @author:`` where the author is known. Posts are lazy because they may not fit in memory:
    read them through ``batches``.
    """

    users: pl.DataFrame
    posts: pl.LazyFrame
    follow_lists: FollowLists
    accounts: pl.DataFrame
    report: ReadReport
    """How the files were understood, and what was skipped."""
    maybe_private: pl.DataFrame
    """Authors with a count, and those of ``accounts`` whose table could be one of users."""

    def __init__(
        self,
        users: pl.DataFrame | None = None,
        posts: pl.LazyFrame | None = None,
        follows: pl.DataFrame | None = None,
        accounts: pl.DataFrame | None = None,
        report: ReadReport | None = None,
        maybe_private: pl.DataFrame | None = None,
        *,
        follow_lists: FollowLists | None = None,
    ) -> None:
        self.users = USERS.to_frame() if users is None else users
        self.posts = POSTS.to_frame().lazy() if posts is None else posts
        self.follow_lists = follow_lists or _NO_FOLLOWS
        if follows is not None:
            self.follow_lists = FollowLists.from_frame(follows)
        self.accounts = ACCOUNTS.to_frame() if accounts is None else accounts
        self.report = report or ReadReport()
        self.maybe_private = ACCOUNTS.to_frame() if maybe_private is None else maybe_private

    @property
    def follows(self) -> pl.DataFrame:
        """A row a follow. It is built each time, and takes about 20 times `follow_lists`' room."""
        return self.follow_lists.to_frame()

    @property
    def collections(self) -> tuple[Collection, ...]:
        """The record of each folder that `entourage collect` wrote."""
        return self.report.collections

    def has_posts(self) -> bool:
        return not self.posts.head(1).collect().is_empty()

    def has_follow_list(self) -> np.ndarray:
        """For each user. One with no follows has an unknown list, unless it was read whole."""
        has_follows = self.follow_lists.of(self.users["user"]).counts > 0
        if FOLLOW_LIST not in self.users:
            return has_follows
        return has_follows | self.users[FOLLOW_LIST].eq_missing(Extent.WHOLE.value).to_numpy()

    def batches(self, posts: int = 50_000) -> Iterator[Corpus]:
        """Runs of whole users, in order, each with about this many posts, held in memory."""
        names = self.users["user"]
        lists = self.follow_lists.of(names)
        for run, their_posts in runs_of_users(self.posts, names, posts):
            users, starts = self.users[run.start : run.stop], lists.starts[run.start : run.stop + 1]
            targets = lists.targets[starts[0] : starts[-1]]
            theirs = FollowLists(users["user"], lists.accounts, starts - starts[0], targets)
            yield Corpus(users, their_posts.lazy(), accounts=self.accounts, follow_lists=theirs)


_NO_FOLLOWS = FollowLists.from_frame(FOLLOWS.to_frame())
