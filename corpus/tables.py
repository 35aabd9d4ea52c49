"""The four plain tables that every reader fills and every command works on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from .io.spool import in_user_order, runs_of_users
from .report import Report

USERS = pl.Schema(
    {
        "user": pl.String,
        "platform": pl.String,
        "screen_name": pl.String,
        "name": pl.String,
        "bio": pl.String,
        "pronouns": pl.String,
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


@dataclass(frozen=True)
class Corpus:
    """Users, what they wrote, whom they follow, and what is known of the followed accounts.

    ``users`` has one row for every user that any table names, and any further columns as text.
    ``platform`` and ``is_repost`` are never null. A repost's text starts with ``RT @author:``
    where the author is known. Posts are lazy because they may not fit in memory: read them through
    ``batches``.
    """

    users: pl.DataFrame = field(default_factory=USERS.to_frame)
    posts: pl.LazyFrame = field(default_factory=lambda: POSTS.to_frame().lazy())
    follows: pl.DataFrame = field(default_factory=FOLLOWS.to_frame)
    accounts: pl.DataFrame = field(default_factory=ACCOUNTS.to_frame)
    report: Report = field(default_factory=Report)
    """How the files were understood, and what was skipped."""
    maybe_private: pl.DataFrame = field(default_factory=ACCOUNTS.to_frame)
    """Those of ``accounts`` that come from a table which could as well be one of users."""

    def batches(self, posts: int = 50_000) -> Iterator[Corpus]:
        """Runs of whole users, in order, each with about this many posts, held in memory."""
        follows, ranks = in_user_order(self.follows, pl.Enum(self.users["user"]))
        for run, their_posts in runs_of_users(self.posts, self.users["user"], posts):
            first, end = ranks.search_sorted(pl.Series([run.start, run.stop]))
            yield Corpus(
                self.users[run.start : run.stop],
                their_posts.lazy(),
                follows[first:end],
                self.accounts,
            )
