"""Posts from every file, ending up once each, in their users' order."""

from collections.abc import Mapping

import polars as pl

from .grouping import runs_of_users
from .report import Notes
from .spool import Spool
from .tables import POSTS

_RUN_POSTS = 100_000


class PostCollector:
    def __init__(self) -> None:
        self._spool = Spool(pl.Schema({**POSTS, "key": pl.UInt64}))
        self._superseded = [pl.Series(dtype=pl.String)]

    def add(self, posts: pl.DataFrame, superseded: pl.Series, positions: pl.Series | None) -> None:
        """``positions`` tell apart posts that are known to differ, even if their text does not."""
        # Only a URI is trusted alone, because a column called "id" may be the author's.
        is_uri = pl.col("id").str.contains("://", literal=True).fill_null(False)
        identified = is_uri | (pl.col("id").is_not_null() & pl.col("created_at").is_not_null())
        key = pl.struct(
            "id",
            time=pl.when(~is_uri).then(pl.col("created_at").dt.epoch("s")),
            text=pl.when(~identified).then("text"),
            position=pl.lit(positions, pl.Int64),
        )
        self._spool.add(posts.with_columns(key=key.hash()))
        self._superseded.append(superseded)

    def finish(self, users: pl.Series, aliases: Mapping[str, str], notes: Notes) -> pl.LazyFrame:
        posts = self._spool.lazy()
        if aliases:
            posts = posts.with_columns(pl.col("user").replace(aliases))
        superseded = pl.concat(self._superseded).implode()
        kept = Spool(POSTS)
        for _, run in runs_of_users(posts, users, _RUN_POSTS):
            latest = run.filter(~pl.col("id").is_in(superseded).fill_null(False))
            distinct = latest.filter((pl.col("user").hash() ^ pl.col("key")).is_first_distinct())
            notes.skip("earlier versions of edited posts", count=run.height - latest.height)
            notes.skip("repeated posts", count=latest.height - distinct.height)
            kept.add(distinct.drop("key"))
        return kept.lazy()
