"""The accounts around a corpus's users: whom each follows, and which are worth looking up."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..core.platforms import PLATFORMS
from .assemble.accounts import distinct
from .tables import Corpus
from .values.handles import mentions, with_handle_key

_FACTS = ("handle", "handle_key", "id", "followers", "verified")


@dataclass(frozen=True)
class FollowGraph:
    """Whom each of a corpus's users follows, as the rows of a compressed sparse matrix."""

    accounts: pl.DataFrame
    """A row a distinct account: platform, handle, handle_key, id, followers and verified."""
    starts: np.ndarray
    """User `n` follows `targets[starts[n]:starts[n + 1]]`."""
    targets: np.ndarray
    """Rows of `accounts`, as 32-bit integers. None is repeated within a user."""
    stand_in: np.ndarray
    """For each user, whether mentions and reposts stand in for a follow list."""


def follow_graph(corpus: Corpus) -> FollowGraph:
    users = corpus.users.select("user").with_row_index("row")
    edges = followed(corpus).join(users, on="user").sort("row", maintain_order=True)
    names = "platform", "handle_key", "id"
    accounts = edges.select("platform", *_FACTS).unique(names, maintain_order=True)
    numbered = accounts.select(names).with_row_index("target")
    targets = edges.join(numbered, on=names, nulls_equal=True, maintain_order="left")["target"]
    rows = edges["row"].to_numpy()
    return FollowGraph(
        accounts,
        np.r_[0, np.cumsum(np.bincount(rows, minlength=len(users)))],
        targets.cast(pl.Int32).to_numpy(),
        np.bincount(rows, edges["stand_in"].to_numpy(), len(users)) > 0,
    )


def followed(corpus: Corpus) -> pl.DataFrame:
    """One row a user and account: user, platform, handle, handle_key, id, followers, verified.

    ``stand_in`` is true where the user has no follow list, and mentions or reposts the account.
    """
    edges = pl.concat(
        [
            corpus.follows.with_columns(stand_in=False),
            _mentioned(corpus).with_columns(stand_in=True),
        ],
        how="diagonal",
    )
    completed = _completed(with_handle_key(edges), with_handle_key(corpus.accounts))
    return distinct(completed, "user").select("user", "platform", *_FACTS, "stand_in")


def candidate_accounts(corpus: Corpus) -> pl.DataFrame:
    """One row an account that is listed, followed or mentioned.

    The columns are platform, handle, handle_key, id, wikidata, followers, verified and
    ``from_users``, which is true unless a list of accounts vouches for it: it may be private.
    """
    around_users = pl.concat([corpus.follows, _mentioned(corpus)], how="diagonal").drop("user")
    rows = with_handle_key(
        pl.concat(
            [
                corpus.maybe_private.with_columns(from_users=True),
                corpus.accounts.with_columns(from_users=False),
                around_users.unique(maintain_order=True).with_columns(from_users=True),
            ],
            how="diagonal",
        )
    )
    return distinct(_completed(rows, rows)).select(
        "platform", *_FACTS[:3], "wikidata", *_FACTS[3:], "from_users"
    )


def _completed(rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Fill each row's gaps from the known account with its id or, if it has none, its handle."""
    for key in ("handle_key", "id"):
        facts = [name for name in _FACTS if name != key]
        accounts = (
            known.drop_nulls(key)
            .group_by("platform", key)
            .agg(pl.col(facts).first(ignore_nulls=True).name.prefix("_"))
        )
        if accounts.is_empty():
            continue
        same = True if key == "id" else (pl.col("id") == pl.col("_id")).fill_null(True)
        rows = (
            rows.join(accounts, on=["platform", key], how="left", maintain_order="left")
            .with_columns(pl.coalesce(name, pl.when(same).then(f"_{name}")) for name in facts)
            .select(rows.columns)
        )
    return rows


def _mentioned(corpus: Corpus) -> pl.DataFrame:
    """User, platform and handle, for the users who have no follow list."""
    unlisted = corpus.users.join(corpus.follows, on="user", how="anti")
    found = [pl.DataFrame(schema=dict.fromkeys(("user", "platform", "handle"), pl.String))]
    for (platform,), users in unlisted.partition_by("platform", as_dict=True).items():
        if not (pattern := PLATFORMS[str(platform)].mention_pattern):
            continue
        own_handle = pl.coalesce("screen_name", "user").str.to_lowercase()
        selves = users.lazy().select("user", "platform", own_handle=own_handle)
        handle = pl.col("handle").str.to_lowercase()
        found.append(
            mentions(corpus.posts.select("user", "text", "is_repost"), pattern)
            .join(selves, on="user", maintain_order="left")
            # PAN 2015 and other published corpora mask every mention as @username or @user.
            .filter(~handle.is_in(["username", "user"]), handle != pl.col("own_handle"))
            .select("user", "platform", "handle")
            .unique(maintain_order=True)
            .collect(engine="streaming")
        )
    return pl.concat(found)
