"""From a corpus and the store to evidence, all at once or a batch of users at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from ..corpus.follows import followed
from ..corpus.tables import Corpus
from ..corpus.values.handles import with_handle_key
from ..db.store import Store
from .accounts import ACCOUNT_COLUMNS, AccountFacts, as_accounts
from .evidence import Evidence
from .features.lexicon import lexicon_shares
from .matrices import positions
from .neighbourhood import Neighbourhood
from .settings import Settings
from .text import Language, Text

BATCH_POSTS = 80_000
BATCH_USERS = 8_000
NO_PROFILES = pl.DataFrame(schema={"key": pl.String, "profile": pl.List(pl.Float64)})


@dataclass(frozen=True)
class Batch:
    """Whole users with their facts looked up, so that a worker needs no store."""

    users: pl.DataFrame
    posts: pl.DataFrame
    neighbourhood: Neighbourhood
    celebrity_profiles: pl.DataFrame
    settings: Settings

    def evidence(self, language: Language) -> Evidence:
        text = _text(self.users, self.posts, language)
        return Evidence(
            self.users, text, self.neighbourhood, self.celebrity_profiles, self.settings
        )


class Gatherer:
    def __init__(
        self, corpus: Corpus, store: Store | None, settings: Settings, as_of: date | None = None
    ) -> None:
        as_of = as_of or _last_post(corpus)
        self.facts = AccountFacts(store, (as_of or date.today()).year, settings.min_followers)
        kinds = self.facts.describe(as_accounts(corpus.users))["kind"]
        self.corpus = replace(corpus, users=corpus.users.with_columns(stored_kind=kinds))
        self.settings = settings

    def everything(self, language: Language) -> Evidence:
        texts, edges = [], []
        for part in self._parts(self.corpus):
            texts.append(_text(part.users, part.posts.collect(), language))
            edges.append(followed(part))
        users = self.corpus.users
        neighbourhood = Neighbourhood.read(users["user"], pl.concat(edges), self.facts)
        return Evidence(
            users,
            Text.concat(texts),
            neighbourhood,
            self.celebrity_profiles(language),
            self.settings,
        )

    def batches(self, celebrity_profiles: pl.DataFrame = NO_PROFILES) -> Iterator[Batch]:
        for part in self._parts(self.corpus):
            neighbourhood = Neighbourhood.read(part.users["user"], followed(part), self.facts)
            yield Batch(
                part.users, part.posts.collect(), neighbourhood, celebrity_profiles, self.settings
            )

    def celebrity_profiles(self, language: Language) -> pl.DataFrame:
        """The lexicon shares of the corpus's popular users, under each key that may name them."""
        keys = self._popular_users()
        if keys.is_empty():
            return NO_PROFILES
        theirs = pl.col("user").is_in(keys["user"].implode())
        celebrities = Corpus(self.corpus.users.filter(theirs), self.corpus.posts.filter(theirs))
        found = [NO_PROFILES]
        for part in self._parts(celebrities):
            text = _text(part.users, part.posts.collect(), language)
            shares = pl.Series(
                lexicon_shares(text, clean_up=False), dtype=NO_PROFILES["profile"].dtype
            )
            profiles = part.users.select("user", profile=shares).filter(text.token_counts > 0)
            found.append(keys.join(profiles, on="user").drop("user"))
        return pl.concat(found).unique("key", keep="first").sort("key")

    def _popular_users(self) -> pl.DataFrame:
        corpus = self.corpus
        if corpus.posts.head(1).collect().is_empty():
            return pl.DataFrame()
        own = self.facts.describe(as_accounts(corpus.users))
        counted = pl.any_horizontal(pl.col("followers", "verified").is_not_null())
        listed = pl.concat([corpus.accounts, corpus.follows.filter(counted)], how="diagonal")
        listed = with_handle_key(listed.drop("user").unique()).select(ACCOUNT_COLUMNS)
        popular = self.facts.describe(listed).filter("popular")
        popular_keys = pl.concat([popular["key"], popular["id_key"].rename("key")])
        keys = corpus.users.select(
            "user",
            key=pl.concat_list(own["key"], own["id_key"], pl.format("{}/#{}", "platform", "user")),
            popular=own["popular"],
        )
        is_listed = pl.col("key").is_in(popular_keys.implode()).any().over("user")
        return (
            keys.explode("key").filter(pl.col("popular") | is_listed).drop("popular").drop_nulls()
        )

    def _parts(self, corpus: Corpus) -> Iterator[Corpus]:
        """Batches whose posts run user after user, oldest first. Undated ones keep their order."""
        for part in _batches(corpus):
            posts = part.posts.collect()
            author = pl.Series(positions(posts["user"], part.users["user"]))
            posts = posts.sort(pl.lit(author), "created_at", maintain_order=True)
            if self.settings.last_posts:
                from_end = pl.int_range(pl.len(), 0, step=-1).over("user")
                posts = posts.filter(from_end <= self.settings.last_posts)
            yield replace(part, posts=posts.lazy())


def _batches(corpus: Corpus) -> Iterator[Corpus]:
    """Each user costs a row of every dense group, however few posts they have."""
    for part in corpus.batches(BATCH_POSTS):
        pieces = len(part.users) // BATCH_USERS + 1
        if pieces == 1:
            yield part
        else:
            posts = part.posts.select(pl.len()).collect().item()
            yield from part.batches(max(posts, len(part.users)) // pieces + 1)


def _last_post(corpus: Corpus) -> date | None:
    return corpus.posts.select(pl.col("created_at").max()).collect(engine="streaming").item()


def _text(users: pl.DataFrame, posts: pl.DataFrame, language: Language) -> Text:
    counts = np.bincount(positions(posts["user"], users["user"]), minlength=users.height)
    return Text.read(posts, counts, language)
