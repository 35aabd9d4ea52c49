"""The accounts around a corpus's users: whom each follows, and which are worth looking up."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..core.platforms import PLATFORMS
from .tables import Corpus, FollowLists
from .values.handles import account_numbers, mentions, merged_accounts, with_handle_key

_FACTS = ("platform", "handle", "handle_key", "id", "followers", "verified")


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
    """The accounts have all that the corpus knows of them, from any of its tables."""
    follows, stand_in = _with_stand_ins(corpus)
    rows = with_handle_key(pl.concat([corpus.accounts, follows.accounts], how="diagonal"))
    numbers = account_numbers(rows)
    accounts = merged_accounts(rows, numbers).select(_FACTS)
    follows = follows.renumbered(accounts, numbers[corpus.accounts.height :])
    return FollowGraph(follows.accounts, follows.starts, follows.targets, stand_in)


def candidate_accounts(corpus: Corpus) -> pl.DataFrame:
    """One row an account that is listed, followed or mentioned.

    The columns are platform, handle, handle_key, id, wikidata, followers, verified and
    ``from_users``, which is true unless a list of accounts vouches for it: it may be private.
    """
    tables = [
        corpus.maybe_private.with_columns(from_users=True),
        corpus.accounts.with_columns(from_users=False),
        _with_stand_ins(corpus)[0].accounts.with_columns(from_users=True),
    ]
    rows = with_handle_key(pl.concat(tables, how="diagonal"))
    accounts = merged_accounts(rows, account_numbers(rows))
    return accounts.select(*_FACTS[:4], "wikidata", *_FACTS[4:], "from_users")


def _with_stand_ins(corpus: Corpus) -> tuple[FollowLists, np.ndarray]:
    """Each user's follows or else their mentions, and whether it is the mentions."""
    names = corpus.users["user"]
    listed = corpus.follow_lists.of(names)
    unlisted = corpus.users.filter(~corpus.has_follow_list() & corpus.has_posts())
    mentioned = FollowLists.from_frame(_mentioned(corpus, unlisted)).of(names)
    return listed.plus(mentioned), mentioned.counts > 0


def _mentioned(corpus: Corpus, users: pl.DataFrame) -> pl.DataFrame:
    found = [pl.DataFrame(schema=dict.fromkeys(("user", "platform", "handle"), pl.String))]
    for (platform,), some in users.partition_by("platform", as_dict=True).items():
        if not (pattern := PLATFORMS[str(platform)].mention_pattern):
            continue
        own_handle = pl.coalesce("screen_name", pl.col("user").str.strip_prefix(f"{platform}:"))
        selves = some.lazy().select("user", "platform", own_handle=own_handle.str.to_lowercase())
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
