"""Reading a corpus, and seeing what was understood of it."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from ..core.platforms import MIN_FOLLOWERS, is_popular
from ..corpus.follows import FollowGraph, candidate_accounts, follow_graph
from ..corpus.options import CorpusSource, ReadOptions
from ..corpus.reading import read_corpus
from ..corpus.report import Skipped, TableRead
from ..corpus.tables import Corpus


@dataclass(frozen=True)
class Matches:
    """How many of the accounts that a user follows, or mentions, the store knows as celebrities."""

    median: float
    mean: float
    users_with_none: int


@dataclass(frozen=True)
class Inspection:
    tables: tuple[TableRead, ...]
    platforms: list[str]
    users: int
    posts: int
    reposts: int
    first_post: datetime | None
    last_post: datetime | None
    follows: int
    users_with_follows: int
    users_with_stand_ins: int
    """They have no follow list, so the accounts that they mention or repost stand in."""
    accounts: int
    """Distinct accounts that are listed, followed or mentioned."""
    popular_accounts: int
    accounts_without_a_count: int
    """With no badge either. They are popular if Wikidata lists them."""
    matched_follows: Matches | None
    """None without a store, or without users who follow anyone."""
    labels: dict[str, int]
    """Users by gender."""
    skipped: tuple[Skipped, ...]
    assumed: tuple[str, ...]


def read(corpus: CorpusSource, *, reading: ReadOptions | None = None) -> Corpus:
    """Read files or frames once, to look at their tables or to pass to other functions."""
    return read_corpus(corpus, reading)


def inspect(
    corpus: CorpusSource,
    *,
    reading: ReadOptions | None = None,
    db: str | os.PathLike[str] | None = None,
    min_followers: int = MIN_FOLLOWERS,
) -> Inspection:
    """What was understood of these files or frames. Nothing is written, and no store is needed."""
    found = read_corpus(corpus, reading, lone_table="both")
    accounts, graph = candidate_accounts(found), follow_graph(found)
    follows = np.diff(graph.starts)[~graph.stand_in]
    popular = accounts.select(is_popular(pl.col("followers"), pl.col("verified"), min_followers))
    posts = found.posts.select(
        posts=pl.len(),
        reposts=pl.sum("is_repost"),
        first_post=pl.min("created_at"),
        last_post=pl.max("created_at"),
    )
    genders = found.users["gender"].drop_nulls().value_counts()
    return Inspection(
        tables=found.report.tables,
        platforms=sorted({*found.users["platform"].unique(), *accounts["platform"].unique()}),
        users=found.users.height,
        **posts.collect(engine="streaming").row(0, named=True),
        follows=int(follows.sum()),
        users_with_follows=int((follows > 0).sum()),
        users_with_stand_ins=int(graph.stand_in.sum()),
        accounts=accounts.height,
        popular_accounts=int(popular.to_series().sum()),
        accounts_without_a_count=popular.to_series().null_count(),
        matched_follows=_matches(graph, db, min_followers) if len(graph.targets) else None,
        labels=dict(genders.sort("count", "gender", descending=[True, False]).iter_rows()),
        skipped=found.report.skipped,
        assumed=found.report.assumed,
    )


def _matches(
    graph: FollowGraph, db: str | os.PathLike[str] | None, min_followers: int
) -> Matches | None:
    # SQLAlchemy and SciPy take longer to import than most files take to read.
    from ..classify.data.accounts import FollowedAccounts
    from ..classify.data.neighbourhood import Follows, Neighbourhood
    from ..core.errors import NoStoreError
    from ..db.store import Store

    try:
        with Store(db) as store:
            year = datetime.now(UTC).year
            accounts = FollowedAccounts.look_up(graph.accounts, store, year, min_followers)
    except NoStoreError:
        if db:
            raise
        return None
    around = Neighbourhood.read(Follows.of(graph), accounts)
    counts = around.count_celebrities(pl.col("kind").is_not_null())
    return Matches(float(np.median(counts)), float(counts.mean()), int((counts == 0).sum()))
