"""From a corpus and the store to evidence, all at once or a batch of users at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ...core.numbering import ABSENT, positions
from ...core.platforms import PLATFORMS
from ...corpus.follows import follow_graph
from ...corpus.tables import Corpus
from ..names.gender import name_log_odds
from ..options import ClassifyOptions
from .accounts import KEY, NO_PROFILES, FollowedAccounts, as_accounts, find_accounts
from .evidence import NAME_ODDS, STORED_KIND, Evidence
from .neighbourhood import Follows, Neighbourhood
from .text import MASKED_HANDLE, Language, Text

if TYPE_CHECKING:
    from ...db.store import Store

BATCH_POSTS = 125_000
BATCH_USERS = 16_000
"""Of those with posts or bios, who each cost a row of every dense group, however short."""
BATCH_NAMES = 250_000
"""Of users in a corpus with no posts."""
BATCH_FOLLOWS = 2_500_000


@dataclass(frozen=True)
class Batch:
    """Whole users. With the corpus's accounts, a worker needs neither the files nor the store."""

    users: pl.DataFrame
    posts: pl.DataFrame
    follows: Follows

    def evidence(self, accounts: FollowedAccounts, language: Language) -> Evidence:
        neighbourhood = Neighbourhood.read(self.follows, accounts)
        text = _text(self.users, self.posts)
        return Evidence(with_name_odds(self.users), text, neighbourhood, language)


class EvidenceBuilder:
    def __init__(self, corpus: Corpus, store: Store | None, options: ClassifyOptions) -> None:
        self._store, self._options, self._posts = store, options, corpus.posts
        self._has_posts = corpus.has_posts()
        self._year = (options.as_of or _last_post(corpus) or date.today()).year
        self._graph = follow_graph(corpus)
        self.accounts = self._look_up(self._graph.accounts)
        kinds = self._look_up(as_accounts(corpus.users)).kinds() if store else None
        self.users = corpus.users.with_columns(pl.lit(kinds, pl.String).alias(STORED_KIND))

    def batches(self) -> Iterator[Batch]:
        first = 0
        for users, posts in self._parts(self.users, self._posts):
            yield Batch(users, posts, Follows.of(self._graph, first + np.arange(len(users))))
            first += len(users)

    def evidence(self, language: Language, rows: np.ndarray | None = None) -> Evidence:
        """Of these users, by default all, at once."""
        users, posts = self.users, self._posts
        if rows is not None:
            users = users[rows]
            posts = posts.filter(pl.col("user").is_in(users["user"].implode()))
        text = self._without_forgotten(Text.concat([_text(*p) for p in self._parts(users, posts)]))
        follows = Follows.of(self._graph, rows)
        neighbourhood = Neighbourhood.read(follows, self.accounts_with_profiles(language))
        return Evidence(with_name_odds(users), text, neighbourhood, language)

    @property
    def follow_counts(self) -> np.ndarray:
        return np.diff(self._graph.starts)

    @cached_property
    def post_counts(self) -> np.ndarray:
        found = self._posts.group_by("user").len().collect(engine="streaming")
        counts = np.r_[found["len"].cast(pl.Int64).to_numpy(), 0]
        return counts[positions(self.users["user"], found["user"])]

    def accounts_with_profiles(self, language: Language) -> FollowedAccounts:
        """With the lexicon shares of the corpus's popular users, under each key of theirs."""
        if not self._has_posts:
            return self.accounts
        keys = self._popular_users()
        theirs = pl.col("user").is_in(keys["user"].implode())
        found = [NO_PROFILES]
        for users, posts in self._parts(self.users.filter(theirs), self._posts.filter(theirs)):
            text = _text(users, posts)
            shares = text.lexicon_shares(language, clean_up=False)
            profiles = users.select("user", profile=pl.Series(shares, dtype=pl.List(pl.Float64)))
            found.append(keys.join(profiles.filter(text.token_counts > 0), on="user").drop("user"))
        return replace(self.accounts, profiles=pl.concat(found).unique(KEY, keep="first").sort(KEY))

    def _popular_users(self) -> pl.DataFrame:
        """`user` and a key: their own, and their `user` as an id, which follows may give."""
        own = as_accounts(self.users)
        as_id = own.with_columns(handle_key=pl.lit(None, pl.String), id=self.users["user"])
        named = self._look_up(pl.concat([own, as_id]))
        followed = self.accounts.keys.filter(self.accounts.popular)
        keys = named.full_keys(np.arange(len(named))).with_columns(
            user=pl.concat([self.users["user"]] * 2),
            popular=named.popular | pl.Series(find_accounts(named.keys, followed) != ABSENT),
        )
        kept = pl.col("popular").any() & ~pl.col("forgotten").any()
        keys = keys.with_columns(forgotten=named.forgotten).filter(kept.over("user"))
        return keys.filter(pl.coalesce("handle_key", "id").is_not_null()).select("user", *KEY)

    def _look_up(self, accounts: pl.DataFrame) -> FollowedAccounts:
        least = self._options.min_followers
        return FollowedAccounts.look_up(accounts, self._store, self._year, least)

    def _without_forgotten(self, text: Text) -> Text:
        """So that no model or table of features names an erased account by its mentions."""
        if not self._store:
            return text
        from ...db.read.neighbourhood import forgotten_among

        tokens = text.vocabulary.tokens
        tagged = tokens.str.contains(r"^[@#].").arg_true()
        for platform in self.users["platform"].unique():
            handles = map(PLATFORMS[platform].key, tokens.gather(tagged).str.slice(1))
            keys = ((platform, handle, None) for handle in handles)
            if erased := forgotten_among(self._store, keys):
                tokens = tokens.clone().scatter(tagged.gather(erased), MASKED_HANDLE)
        return text if tokens is text.vocabulary.tokens else text.respelt(tokens)

    def _parts(
        self, users: pl.DataFrame, posts: pl.LazyFrame
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Users and their posts, user after user, oldest first. Undated posts keep their order."""
        if users.is_empty():
            return
        for part in Corpus(users, posts).batches(BATCH_POSTS if self._has_posts else BATCH_NAMES):
            own = part.posts.collect()
            own = own.with_columns(author=positions(own["user"], part.users["user"]))
            own = own.sort("author", "created_at", maintain_order=True)
            if self._options.last_posts:
                from_end = pl.int_range(pl.len(), 0, step=-1).over("author")
                own = own.filter(from_end <= self._options.last_posts)
            size = BATCH_USERS if len(own) or part.users["bio"].count() else len(part.users)
            size = min(size, 1 + BATCH_FOLLOWS * len(self.users) // (1 + len(self._graph.targets)))
            for first in range(0, len(part.users), size):
                some = own.filter(pl.col("author").is_between(first, first + size - 1))
                yield (
                    part.users.slice(first, size),
                    some.with_columns(pl.col("author") - first),
                )


def with_name_odds(users: pl.DataFrame) -> pl.DataFrame:
    """With the log-odds of female that each user's names alone give, or 0."""
    return users.with_columns(pl.Series(NAME_ODDS, name_log_odds(users)))


def _last_post(corpus: Corpus) -> date | None:
    return corpus.posts.select(pl.col("created_at").max()).collect(engine="streaming").item()


def _text(users: pl.DataFrame, posts: pl.DataFrame) -> Text:
    return Text.read(posts, np.bincount(posts["author"].to_numpy(), minlength=users.height))
