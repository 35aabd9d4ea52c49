"""The accounts that a corpus's users follow, joined once to what the store knows of them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ...core.attributes import age_bucket
from ...core.identity import AccountIndex, AccountKey
from ...core.numbering import ABSENT, distinct_rows, positions
from ...core.platforms import is_popular
from ...corpus.values.handles import with_handle_key
from ..matrices import text_digests

if TYPE_CHECKING:
    from ...db.read.neighbourhood import KnownAccount
    from ...db.store import Store

KEY = list(AccountKey._fields)
NO_PROFILES = pl.DataFrame(schema={**dict.fromkeys(KEY, pl.String), "profile": pl.List(pl.Float64)})

_PARTING = "\x1f"
_STORED = pl.Schema(
    {
        **dict.fromkeys(KEY, pl.String),
        "followers": pl.Int64,
        "verified": pl.Boolean,
        **dict.fromkeys(("wikidata", "name", "kind"), pl.String),
        "birth_year": pl.Int64,
        **dict.fromkeys(("gender", "counted_gender", "famous_for"), pl.String),
        **dict.fromkeys(("concepts", "concept_labels"), pl.String),
    }
)


@dataclass(frozen=True, eq=False)
class FollowedAccounts:
    """Every batch of users shares it, so that strings are touched once a distinct account."""

    keys: pl.DataFrame
    """As the corpus names each account."""
    forgotten: np.ndarray
    """Whether the store has erased it, so that nothing new may name it."""
    popular: pl.Series
    """Null where nothing tells."""
    stored: pl.DataFrame
    """The store's rows for them, each with its celebrity's attributes."""
    stored_rows: np.ndarray
    """Each account's row in `stored`, or ABSENT."""
    digests: np.ndarray
    """Of the keys alone, so that nothing which the store learns can change them."""
    has_facts: bool
    """Whether there was a store with celebrities in it to ask."""
    profiles: pl.DataFrame = field(default_factory=lambda: NO_PROFILES)
    """Keys and `profile`: the lexicon shares of the popular accounts that post in the corpus."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @staticmethod
    def look_up(
        accounts: pl.DataFrame, store: Store | None, year: int, min_followers: int
    ) -> FollowedAccounts:
        """`accounts` has a key, `followers` and `verified`. Ages are taken in `year`."""
        keys = accounts.select(KEY)
        digests = text_digests(keys.select(_name()).to_series())
        has_facts, forgotten, known, labels = False, np.zeros(len(keys), bool), [], {}
        if store:
            from ...db.read import neighbourhood  # A run with no store is spared SQLAlchemy.

            forgotten[neighbourhood.forgotten_among(store, keys.iter_rows())] = True
            if has_facts := neighbourhood.has_celebrities(store):
                known = neighbourhood.known_accounts(store, _names(keys).to_list())
                ids = {id_ for each in known for _, id_ in each.concepts}
                labels = neighbourhood.concept_labels(store, ids)
        stored = _stored(known, labels, year)
        rows = find_accounts(keys, stored)
        own = _at(stored.select("followers", "verified", "wikidata"), rows)
        popular = is_popular(
            pl.coalesce("followers", own["followers"]),
            pl.coalesce("verified", own["verified"]),
            min_followers,
        ).fill_null(pl.when(own["wikidata"].is_not_null()).then(True))
        popular = accounts.select(popular).to_series()
        return FollowedAccounts(keys, forgotten, popular, stored, rows, digests, has_facts)

    def __len__(self) -> int:
        return self.keys.height

    @cached_property
    def celebrity_rows(self) -> np.ndarray:
        """As `stored_rows`, but an account that is not popular has no facts."""
        return np.where(self.popular.fill_null(False).to_numpy(), self.stored_rows, ABSENT)

    @cached_property
    def first_mentions(self) -> np.ndarray | None:
        """For each account, the first that the store knows to be the same. None if all differ."""
        known = np.flatnonzero(self.stored_rows != ABSENT)
        _, first, same = np.unique(self.stored_rows[known], return_index=True, return_inverse=True)
        if len(first) == len(known):
            return None
        places = np.arange(len(self), dtype=np.int32)
        places[known] = known[first][same]
        return places

    def kinds(self) -> pl.Series:
        return _at(self.stored.select("kind"), self.stored_rows).to_series()

    def full_keys(self, rows: np.ndarray) -> pl.DataFrame:
        """These accounts' keys, with any handle or id that only the store knows."""
        theirs = _at(self.stored.select(KEY), self.stored_rows[rows])
        return self.keys[rows].select(pl.coalesce(name, theirs[name]) for name in KEY)

    def places_in(self, known: pl.DataFrame) -> np.ndarray:
        """Each account's row among some keys, or ABSENT.

        The corpus's own word comes first, so what the store learns can add a match but never undo
        or change one.
        """
        places = np.full(len(self), ABSENT, np.int32)
        # A list that had ids among its handles left keys whose handle is really an id.
        digits = pl.col("id").is_null() & pl.col("handle_key").str.contains(r"^[0-9]+$")
        as_ids = known.select(
            "platform", handle_key=pl.lit(None, pl.String), id=pl.when(digits).then("handle_key")
        )
        for keys in (known, as_ids) if as_ids["id"].count() else (known,):
            by_store = np.r_[find_accounts(self.stored, keys), ABSENT][self.stored_rows]
            for found in (find_accounts(self.keys, keys), by_store):
                places = np.where(places != ABSENT, places, found)
        return places

    def once[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Something that a feature group works out for every account, kept for later batches."""
        if key not in self._derived:
            self._derived[key] = compute()
        return self._derived[key]


def find_accounts(mentions: pl.DataFrame, known: pl.DataFrame) -> np.ndarray:
    """Each mention's row among the known keys, or ABSENT."""
    places = np.full(mentions.height, ABSENT, np.int32)
    if mentions.is_empty() or known.is_empty():
        return places
    # Most mentions share no name with a known key, or are the very key that alone has their names.
    # This spares both kinds a call in Python.
    names = _names(known)
    rows = _having(mentions, names)
    known = known.select(KEY).with_row_index("row")
    plain = np.delete(np.arange(known.height), _having(known, names.filter(names.is_duplicated())))
    same = positions(mentions[rows, KEY], known[plain, KEY])
    places[rows], rows = np.r_[plain, ABSENT][same], rows[same == ABSENT]

    rivals = known[_having(known, _names(mentions[rows]))]
    index = AccountIndex((AccountKey(*key), row) for row, *key in rivals.iter_rows())
    found = (index.find(AccountKey(*key)) for key in mentions[rows, KEY].iter_rows())
    places[rows] = [ABSENT if row is None else row for row in found]
    return places


def _names(keys: pl.DataFrame) -> pl.Series:
    return pl.concat([keys["handle_key"], keys["id"]]).drop_nulls()


def _having(keys: pl.DataFrame, names: pl.Series) -> np.ndarray:
    """The rows whose handle or id is among the names."""
    has_one = pl.any_horizontal(pl.col("handle_key", "id").is_in(names.implode()))
    return keys.select(has_one.arg_true()).to_series().to_numpy()


def account_names(keys: pl.DataFrame) -> pl.Series:
    """Such as "x/adele". An account with no handle of its own is "x/#184910040"."""
    places = distinct_rows(keys.select("platform", "handle_key"))[1]
    shared = pl.Series(np.bincount(places)[places] > 1) & keys["id"].is_not_null()
    return keys.with_columns(pl.when(~shared).then("handle_key")).select(_name()).to_series()


def as_accounts(users: pl.DataFrame) -> pl.DataFrame:
    """Users as the accounts that they are. Without a screen name, `user` is an id or a handle."""
    user, unnamed = pl.col("user"), pl.col("screen_name").is_null()
    # A short number is more likely a row number than a platform's id.
    is_id, is_number = user.str.contains(r"^(\d{6,}$|did:)"), user.str.contains(r"^\d+$")
    return with_handle_key(
        users.select(
            "platform",
            "followers",
            handle=pl.coalesce("screen_name", pl.when(~is_id & ~is_number).then(user)),
            id=pl.when(unnamed & is_id).then(user),
        ).with_columns(verified=pl.lit(None, pl.Boolean))
    )


def _name() -> pl.Expr:
    return pl.format("{}/{}", "platform", pl.coalesce("handle_key", "#" + pl.col("id")))


def _at(table: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    """Nulls where a row is ABSENT."""
    return table.select(pl.all().gather(pl.Series(rows).replace(ABSENT, None)))


def _stored(accounts: list[KnownAccount], labels: dict[str, str], year: int) -> pl.DataFrame:
    # Polars builds a column of lists far more slowly from lists than from text that it splits.
    cells = [
        (
            *each[:-1],
            _PARTING.join(f"{word} {id_}" for word, id_ in each.concepts) or None,
            _PARTING.join(f"{word} {labels.get(id_, id_)}" for word, id_ in each.concepts) or None,
        )
        for each in accounts
    ]
    stored = pl.DataFrame(cells, _STORED, orient="row")
    buckets = {born: age_bucket(year - born) for born in stored["birth_year"].drop_nulls().unique()}
    return stored.with_columns(
        pl.col("concepts", "concept_labels").str.split(_PARTING),
        age_bucket=pl.col("birth_year").replace_strict(
            buckets, default=None, return_dtype=pl.String
        ),
    )
