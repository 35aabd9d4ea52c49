"""Posts as runs of token numbers, so that all work on a word is done once a distinct token."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.numbering import ABSENT, encode, encode_unordered, positions
from ..language.cleanup import CleanUp
from ..language.lexicon import Lexicon
from ..language.tokens import tokens_of
from ..matrices import chosen_runs, dense_product, incidence, links, ranges, ratio, text_digests
from ..profiles.pronouns import MAY_DECLARE, without_pronouns
from ..profiles.text import folded

LINK = "http://link"
"""Stands for every link: shortened addresses are random, and would swamp the vocabulary."""
LINE_BREAK = "¶"
MASKED_HANDLE = "@user"


@dataclass(frozen=True, eq=False)
class Language:
    """How tokens become the categories of a lexicon."""

    lexicon: Lexicon
    saved_clean_up: CleanUp | None = None

    @staticmethod
    def english(lexicon: str | os.PathLike[str] | None = None) -> Language:
        """With the project's own lexicon, or the one in a LIWC `.dic` file."""
        return Language(Lexicon.default() if lexicon is None else Lexicon.read(os.fspath(lexicon)))

    @cached_property
    def clean_up(self) -> CleanUp:
        return self.saved_clean_up or CleanUp.default().sparing(self.lexicon)


@dataclass(frozen=True)
class Vocabulary:
    """Distinct tokens, in order. Every selection of users shares it, and what it has worked out."""

    tokens: pl.Series
    _categories: dict[tuple[Language, bool], tuple[csr_array, np.ndarray]] = field(
        default_factory=dict
    )
    _matches: dict[tuple[str, ...], csr_array] = field(default_factory=dict)

    @cached_property
    def lower_case(self) -> tuple[np.ndarray, pl.Series]:
        """Each token's place among the distinct lower-case words, and those words."""
        return encode_unordered(self.tokens.str.to_lowercase())

    @cached_property
    def anonymous(self) -> Vocabulary:
        """The same places, with every mention spelt alike, and every web address."""
        masked = self.tokens.str.replace(r"^@.+", MASKED_HANDLE)
        return Vocabulary(masked.str.replace(r"(?i)^(?:www\.|https?://).+", LINK))

    def matching(self, patterns: tuple[str, ...]) -> csr_array:
        """Tokens × patterns, with a one where the token matches."""
        if patterns not in self._matches:
            found = [self.tokens.str.contains(pattern).to_numpy() for pattern in patterns]
            self._matches[patterns] = csr_array(np.column_stack(found), dtype=np.float32)
        return self._matches[patterns]

    def categories(self, language: Language, *, clean_up: bool) -> tuple[csr_array, np.ndarray]:
        """Tokens × lexicon categories, and the number of words that each token stands for."""
        if (key := (language, clean_up)) not in self._categories:
            if clean_up:
                meanings = language.clean_up(self.tokens)
                sizes = meanings.list.len().to_numpy().astype(np.int32)
                places, words = encode(meanings.explode())
            else:
                sizes = np.ones(len(self.tokens), np.int32)
                places, words = self.lower_case
            to_words = links(places, sizes, len(words))
            self._categories[key] = to_words @ language.lexicon.matrix(words), sizes
        return self._categories[key]


@dataclass(frozen=True)
class Text:
    """Some users' posts, user after user, oldest first."""

    vocabulary: Vocabulary
    post_counts: np.ndarray
    """Of each user."""
    posts: pl.DataFrame
    """`created_at`, `is_repost`, `characters`, `digest` and `size`, the number of own tokens."""
    tokens: np.ndarray
    """Places in the vocabulary, post after post. A repost has none."""

    @staticmethod
    def read(posts: pl.DataFrame, post_counts: np.ndarray) -> Text:
        own = pl.when(~pl.col("is_repost")).then(pl.col("text").str.strip_chars())
        texts = posts.select(own.fill_null("")).to_series()
        tokens, sizes, distinct = _tokenise(_undeclared(texts))
        described = posts.select(
            "created_at",
            "is_repost",
            characters=texts.str.len_chars(),
            digest=text_digests(texts),
        ).with_columns(size=sizes)
        return Text(Vocabulary(distinct), post_counts, described, tokens)

    @staticmethod
    def concat(parts: Sequence[Text]) -> Text:
        if len(parts) == 1:
            return parts[0]
        vocabularies = [part.vocabulary.tokens for part in parts]
        places, distinct = encode(pl.concat(vocabularies))
        renumbered = np.split(places, np.cumsum([len(each) for each in vocabularies]))
        return Text(
            Vocabulary(distinct),
            np.concatenate([part.post_counts for part in parts]),
            pl.concat(part.posts for part in parts),
            np.concatenate([new[p.tokens] for new, p in zip(renumbered, parts, strict=False)]),
        )

    def take(self, users: np.ndarray, last_posts: np.ndarray | int | None = None) -> Text:
        """These users, with only their latest posts if a number is given."""
        counts = self.post_counts[users]
        if last_posts is not None:
            counts = np.minimum(counts, last_posts)
        posts = ranges(np.cumsum(self.post_counts)[users] - counts, counts)
        tokens = chosen_runs(self.posts["size"].to_numpy(), posts)
        return Text(self.vocabulary, counts, self.posts[posts], self.tokens[tokens])

    def respelt(self, tokens: pl.Series) -> Text:
        """With each token of the vocabulary replaced by the one in its place."""
        places, distinct = encode(tokens)
        return replace(self, vocabulary=Vocabulary(distinct), tokens=places[self.tokens])

    def without(self, users: np.ndarray, words: pl.Series) -> Text:
        """With each of these words, in any form, struck from the posts of the user beside it."""
        places, known = encode(_plain(self.vocabulary.tokens))
        found = positions(_plain(words), known)
        struck = (users.astype(np.int64) * len(known) + found)[found != ABSENT]
        at = np.flatnonzero(np.isin(places, found)[self.tokens])
        posts = np.searchsorted(np.cumsum(self.posts["size"].to_numpy()), at, "right")
        written = self.authors[posts].astype(np.int64) * len(known) + places[self.tokens[at]]
        own = np.isin(written, struck)
        at, posts = at[own], posts[own]
        lengths = self.vocabulary.tokens.str.len_chars().to_numpy()[self.tokens[at]]
        shorter = self.posts.with_columns(
            pl.col("characters") - np.bincount(posts, lengths, len(self.posts)),
            pl.col("size") - np.bincount(posts, minlength=len(self.posts)),
        )
        return replace(self, posts=shorter, tokens=np.delete(self.tokens, at))

    @cached_property
    def authors(self) -> np.ndarray:
        """The user of each post."""
        return np.repeat(np.arange(len(self.post_counts), dtype=np.int32), self.post_counts)

    def total(self, of_posts: np.ndarray) -> np.ndarray:
        """Each user's sum of a number that every post has."""
        return np.bincount(self.authors, of_posts, len(self.post_counts))

    @cached_property
    def token_counts(self) -> np.ndarray:
        return self.total(self.posts["size"].to_numpy()).astype(np.int64)

    @cached_property
    def token_authors(self) -> np.ndarray:
        return np.repeat(self.authors, self.posts["size"].to_numpy())

    @cached_property
    def counts(self) -> csr_array:
        """Users × tokens."""
        shape = len(self.post_counts), len(self.vocabulary.tokens)
        return incidence(self.token_authors, self.tokens, shape)

    def count_through(self, parts: csr_array) -> csr_array:
        """Users × terms, from tokens × terms, where a token has many."""
        # Column by column, the sums that are being made fit in the processor's cache.
        return csr_array(self.counts.tocsc() @ parts)

    def lexicon_shares(self, language: Language, *, clean_up: bool) -> np.ndarray:
        """Users × categories: each one's share of the user's words."""
        categories, words = self.vocabulary.categories(language, clean_up=clean_up)
        return ratio(dense_product(self.counts, categories), self.counts @ words)

    def count_matching(self, patterns: Sequence[str]) -> np.ndarray:
        """Users × patterns: how many of their tokens match each."""
        return dense_product(self.counts, self.vocabulary.matching(tuple(patterns)))


def _plain(words: pl.Series) -> pl.Series:
    """So that "#Zoë", "@zoe" and "Zoe's" are all "zoe"."""
    return pl.select(folded(pl.lit(words)).str.replace_all(r"^[#@]|['’]s?$", "")).to_series()


def _undeclared(texts: pl.Series) -> pl.Series:
    """Without declared pronouns, which would give the answer away."""
    suspects = texts.str.contains(MAY_DECLARE).arg_true()
    return texts.clone().scatter(suspects, without_pronouns(texts.gather(suspects)))


def _tokenise(texts: pl.Series) -> tuple[np.ndarray, np.ndarray, pl.Series]:
    """Split at spaces, then run the costly pattern once a distinct chunk."""
    chunked = (
        texts.str.replace_all(r"https?://\S+", f" {LINK}")
        .str.replace_all("\n", f" {LINE_BREAK} ", literal=True)
        .str.split(" ")
    )
    chunks, distinct_chunks = encode_unordered(chunked.explode())
    split = tokens_of(distinct_chunks)
    places, distinct = encode(split.explode(empty_as_null=False))
    lengths = split.list.len().to_numpy().astype(np.int64)
    tokens = places[chosen_runs(lengths, chunks)]
    ends = np.cumsum(lengths[chunks])[np.cumsum(chunked.list.len().to_numpy()) - 1]
    return tokens, np.diff(ends, prepend=0), distinct
