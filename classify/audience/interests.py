"""What a group cares about: the accounts and the kinds of celebrity that its people follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import ndtri, rel_entr

from ...core.attributes import AFFILIATIONS, AGE_BUCKETS
from ...core.numbering import ABSENT, Numbering
from ..data.accounts import FollowedAccounts, account_names, as_accounts, find_accounts
from ..data.neighbourhood import Neighbourhood
from ..matrices import incidence
from ..statistics import DECIMALS, SMALLEST_CELL, unless_few

_ACCOUNTS = ("celebrity", "account")
_KINDS = ("occupation", "genre", "sport", *AFFILIATIONS, "famous_for")
_LISTED = pl.Enum([*_ACCOUNTS, *_KINDS])
_OF_FOLLOWS = pl.Enum(["famous_for", "age_bucket", "gender"])
_MOST_LISTED = 10
_FALSE_ALARMS = 0.02
"""The chance that two samples of one audience are said to differ in any interest at all."""
_CHUNK_FOLLOWS = 2_000_000
DISTINCTIVE = pl.Schema(
    {
        **dict.fromkeys(("group", "facet", "value"), pl.String),
        "users": pl.Int64,
        **dict.fromkeys(("share", "other_share"), pl.Float64),
    }
)


@dataclass(frozen=True)
class Tally:
    topics: pl.DataFrame
    """`facet`, `key`, `value`, the `users` who follow one, and their `follows`."""
    people: int
    """Those who follow anybody."""
    by_mentions: int
    """Those of them whose mentions stand in for a follow list."""

    @property
    def links(self) -> str:
        if 0 < self.by_mentions < self.people:
            return "follow or mention"
        return "mention" if self.by_mentions else "follow"

    def without(self, part: Tally) -> Tally:
        counts = (pl.col(name) - part.topics[name] for name in ("users", "follows"))
        rest = self.people - part.people, self.by_mentions - part.by_mentions
        return Tally(self.topics.with_columns(counts), *rest)

    def commonest(self) -> pl.DataFrame:
        return (
            self._shown(_LISTED)
            .sort("facet", -pl.col("users"), "value")
            .filter(pl.int_range(pl.len()).over("facet") < _MOST_LISTED)
            .select(pl.col("facet").cast(pl.String), "value", "users")
            .with_columns(share=(pl.col("users") / self.people).round(DECIMALS))
        )

    def follows_by_attribute(self) -> pl.DataFrame:
        follows, ages = pl.col("follows"), {each.name: n for n, each in enumerate(AGE_BUCKETS)}
        return (
            self._shown(_OF_FOLLOWS)
            .sort("facet", pl.col("value").replace_strict(ages, default=-follows), "value")
            .select(pl.col("facet").cast(pl.String), "value", "follows")
            .with_columns(share=follows / follows.sum().over("facet"))
        )

    def _shown(self, facets: pl.Enum) -> pl.DataFrame:
        common = self.topics.filter(pl.col("users") >= SMALLEST_CELL)
        return common.cast({"facet": facets}, strict=False).drop_nulls("facet")


@dataclass(frozen=True)
class Interests:
    """Tallies any group of a corpus's users, who are named by their rows."""

    topics: pl.DataFrame
    """`facet`, `key` and `value`. A key means the same in another corpus, and a value is shown."""
    of_accounts: csr_array
    """Accounts × topics."""
    follows: csr_array
    stand_in: np.ndarray

    @staticmethod
    def of(
        around: Neighbourhood, users: pl.DataFrame, like: FollowedAccounts | None = None
    ) -> Interests:
        """An account that is also among `like` takes the key that it has there."""
        accounts = around.accounts
        a_user = _are_users(accounts, users)
        # The store may have been filled under a lower threshold of followers than the model's.
        stored = np.where(a_user, accounts.celebrity_rows, accounts.stored_rows)
        others = _other_accounts(accounts, stored, a_user, like)
        pairs = pl.concat([_celebrities(accounts, stored), others])
        columns, first = Numbering().add(pairs.select("facet", "key"))
        topics = pairs[first].drop("account")
        of_accounts = incidence(pairs["account"].to_numpy(), columns, (len(accounts), len(topics)))
        of_accounts.data[:] = 1
        return Interests(topics, of_accounts, around.follows, around.stand_in)

    def tally(self, rows: np.ndarray) -> Tally:
        sizes, width = np.diff(self.follows.indptr)[rows], len(self.topics)
        users, follows = np.zeros((2, width), np.int64)
        for some in np.array_split(rows, 1 + sizes.sum() // _CHUNK_FOLLOWS):
            counts = csr_array(self.follows[some] @ self.of_accounts)
            users += np.bincount(counts.indices, minlength=width)
            follows += np.bincount(counts.indices, counts.data, width).astype(np.int64)
        topics = self.topics.with_columns(users=pl.Series(users), follows=pl.Series(follows))
        return Tally(topics, int((sizes > 0).sum()), int(self.stand_in[rows][sizes > 0].sum()))


def comparable(own: Tally, other: Tally) -> bool:
    """People follow far more accounts than they mention, and other ones."""
    if min(own.people, other.people) < SMALLEST_CELL:
        return False
    return abs(own.by_mentions / own.people - other.by_mentions / other.people) < 0.25


def distinctive(group: str, own: Tally, other: Tally, most: int = _MOST_LISTED) -> pl.DataFrame:
    """The accounts, and the kinds of celebrity, that more of one group follow than of another.

    They are ranked by Dunning's log-likelihood, which a rare one cannot win by chance, and must
    pass a threshold that allows for the number tested.
    """
    if not comparable(own, other):
        return DISTINCTIVE.to_frame()
    theirs = other.topics.filter(pl.col("users") > 0).select("facet", "key", others="users")
    listed = pl.col("facet").is_in(_LISTED.categories.implode())
    common = own.topics.filter(listed, pl.col("users") >= SMALLEST_CELL)
    table = common.join(theirs, on=["facet", "key"], how="left").fill_null(0)
    strength = _keyness(table["users", "others"].to_numpy(), (own.people, other.people))
    least = ndtri(_FALSE_ALARMS / 2 / max(len(table), 1)) ** 2
    is_account = pl.col("facet").is_in(_ACCOUNTS)
    return (
        table.with_columns(strength=pl.Series(strength))
        .filter(pl.col("strength") > least)
        .sort(~is_account, -pl.col("strength"), "value")
        .filter(pl.int_range(pl.len()).over(is_account) < most)
        .with_columns(
            group=pl.lit(group),
            share=(pl.col("users") / own.people).round(DECIMALS),
            other_share=(unless_few("others") / other.people).round(DECIMALS),
        )
        .select(DISTINCTIVE.names())
    )


def _keyness(counts: np.ndarray, people: Sequence[int]) -> np.ndarray:
    """G² with Yates's correction, or 0 where the first column's share is not the larger."""
    expected = counts.sum(axis=1, keepdims=True) / sum(people) * people
    excess = (counts[:, :1] - expected[:, :1] - 0.5).clip(0)
    observed = expected + excess * [1, -1]
    rest = (np.clip(people - each, 0, None) for each in (observed, expected))
    return 2 * (rel_entr(observed.clip(0), expected) + rel_entr(*rest)).sum(axis=1)


def _are_users(accounts: FollowedAccounts, users: pl.DataFrame) -> np.ndarray:
    own = as_accounts(users)
    by_id = own.with_columns(handle_key=pl.lit(None, pl.String), id=users["user"])
    return find_accounts(accounts.keys, pl.concat([own, by_id])) != ABSENT


def _celebrities(accounts: FollowedAccounts, stored: np.ndarray) -> pl.DataFrame:
    """`account`, `facet`, `key` and `value`, for the accounts that have a `stored` row."""
    rows = np.flatnonzero(stored != ABSENT)
    known = accounts.stored[stored[rows]].with_columns(account=pl.Series(rows))
    concept = pl.col("concept_labels").str.splitn(" ", 2).struct
    kinds = known.select("account", "concept_labels").explode("concept_labels")
    parts = [
        known.select("account", facet=pl.lit("celebrity"), key="wikidata", value="name"),
        kinds.select("account", facet=concept[0], key=concept[1], value=concept[1]),
        *(
            known.select("account", facet=pl.lit(facet), key=facet, value=facet)
            for facet in _OF_FOLLOWS.categories
        ),
    ]
    return pl.concat(parts).drop_nulls()


def _other_accounts(
    accounts: FollowedAccounts,
    stored: np.ndarray,
    a_user: np.ndarray,
    like: FollowedAccounts | None,
) -> pl.DataFrame:
    """The same for the rest, less any that is erased, known to be small, or one of the users."""
    keys = accounts.keys
    named = accounts.popular.fill_null(pl.Series(~a_user)).to_numpy() & ~accounts.forgotten
    matched = np.append(accounts.stored["name"].is_not_null(), False)[stored]
    names = account_names(keys)
    if like is not None:
        places = pl.Series(accounts.places_in(like.keys)).replace(ABSENT, None)
        names = account_names(like.keys).gather(places).fill_null(names)
    table = pl.DataFrame({"account": np.arange(len(keys)), "key": names}).filter(named & ~matched)
    return table.select("account", facet=pl.lit("account"), key="key", value="key")
