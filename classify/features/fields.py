"""TF-IDF of the words and characters of one field of a profile."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..data.text import Text
from ..matrices import encode, links, positions, renumbering
from ..profiles.text import DOMAIN, HANDLE, LINK, unstyled
from .terms import Terms, token_ngrams

Counts = tuple[csr_array, pl.Series]
"""Users × terms, and those terms."""

_LONGEST_FIELD = 1_000
_EMOJI_VARIANT = r"[\x{FE0E}\x{FE0F}\p{Emoji_Modifier}]"


def as_text(fields: pl.Series) -> Text:
    """Each user's field, tokenised as if it were their only post."""
    posts = pl.DataFrame({"text": fields.str.head(_LONGEST_FIELD)})
    posts = posts.with_columns(is_repost=False, created_at=None)
    return Text.read(posts, np.ones(len(fields), np.int64))


def without_addresses(bios: pl.Series) -> pl.Series:
    """With "@" for a handle and "🔗" for a link, so that no model can come to hold one."""
    return (
        unstyled(bios)
        .str.replace_all(LINK, " 🔗 ")
        .str.replace_all(HANDLE, " @ ")
        .str.replace_all(DOMAIN, " 🔗 ")
        .str.replace_all(_EMOJI_VARIANT, "")
    )


def words_of_tokens(text: Text) -> tuple[np.ndarray, pl.Series]:
    """Each token's place among the distinct words, and those words. "#Runner" is "runner"."""
    return encode(text.vocabulary.tokens.str.to_lowercase().str.strip_prefix("#"))


def word_counts(text: Text) -> Counts:
    places, words = words_of_tokens(text)
    return text.counts @ renumbering(places, len(words)), words


def character_counts(text: Text) -> Counts:
    grams, lengths = token_ngrams(text, text.vocabulary.tokens)
    columns, distinct = encode(grams)
    return text.counts @ links(columns, lengths, len(distinct)), distinct


def learn_terms(parts: Mapping[str, Counts], min_users: int) -> dict[str, Terms]:
    """Of each part, the terms that enough users have."""
    return {
        part: Terms.select(terms.to_frame("term"), counts, min_users)[0]
        for part, (counts, terms) in parts.items()
    }


def known_counts(counted: Counts, known: Terms) -> csr_array:
    """Users × the learned terms."""
    counts, terms = counted
    return counts @ renumbering(positions(terms, known.terms), len(known))
