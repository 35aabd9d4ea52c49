"""TF-IDF of words, pairs of words, and the characters within tokens as they were typed."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ..evidence import Evidence
from ..matrices import ABSENT, encode, incidence, links, positions, renumbering
from ..text import Text
from .base import FeatureGroup, Source
from .packed_characters import packed_ngrams, unpacked
from .terms import TermWeights

_LONGEST_TOKEN = 60


class Ngrams(FeatureGroup):
    """A term must be used by `min_users` users. Emoji and punctuation count as words."""

    name = "ngrams"
    source = Source.POSTS
    needs = "posts"
    cost = 1.0

    def __init__(self, min_users: int = 2) -> None:
        self.min_users = min_users

    def fit(self, X: Evidence, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Evidence, y: object = None, **_: object) -> csr_array:
        text = X.text
        places, words = text.vocabulary.lower_case
        counts = text.counts @ renumbering(places, len(words))
        self.words_, word_counts = TermWeights.select(words, counts, self.min_users)

        authors, keys = self._pairs(text, positions(words, self.words_.terms)[places])
        columns, pairs = encode(keys)
        counts = incidence(authors, columns, (len(X), len(pairs)))
        self.pairs_, pair_counts = TermWeights.select(pairs, counts, self.min_users)

        grams, lengths = _characters(text)
        columns, grams = encode(grams)
        counts = text.counts @ links(columns, lengths, len(grams))
        self.characters_, gram_counts = TermWeights.select(grams, counts, self.min_users)
        return self._weighed(word_counts, pair_counts, gram_counts)

    def transform(self, X: Evidence) -> csr_array:
        text = X.text
        places, words = text.vocabulary.lower_case
        known = positions(words, self.words_.terms)[places]
        grams, lengths = _characters(text)
        known_grams = self.characters_.terms
        return self._weighed(
            text.counts @ renumbering(known, len(self.words_.terms)),
            self.pairs_.count(*self._pairs(text, known), len(X)),
            text.counts @ links(positions(grams, known_grams), lengths, len(known_grams)),
        )

    def feature_names(self) -> list[str]:
        words = self.words_.terms
        first, second = np.divmod(self.pairs_.terms.to_numpy(), max(len(words), 1))
        pairs = words.gather(first) + " " + words.gather(second)
        return [*words.to_list(), *pairs.to_list(), *map(unpacked, self.characters_.terms)]

    def amount(self, X: Evidence) -> np.ndarray:
        return X.text.token_counts

    def _pairs(self, text: Text, known: np.ndarray) -> tuple[np.ndarray, pl.Series]:
        """The author and the number of each pair of known words that are neighbours in a post."""
        words = known[text.tokens]
        opens_a_post = np.zeros(len(words) + 1, bool)
        opens_a_post[np.cumsum(text.posts["size"].to_numpy())] = True
        paired = (words[:-1] != ABSENT) & (words[1:] != ABSENT) & ~opens_a_post[1:-1]
        keys = words[:-1][paired].astype(np.int64) * len(self.words_.terms) + words[1:][paired]
        return text.token_authors[1:][paired], pl.Series(keys)

    def _weighed(self, words: csr_array, pairs: csr_array, characters: csr_array) -> csr_array:
        parts = (
            self.words_.weigh(words),
            self.pairs_.weigh(pairs),
            self.characters_.weigh(characters),
        )
        return csr_array(hstack(parts, format="csr"))


def _characters(text: Text) -> tuple[pl.Series, np.ndarray]:
    """The n-grams of the tokens that these users wrote, and how many each token has."""
    tokens = text.vocabulary.tokens
    used = np.flatnonzero(np.bincount(text.counts.indices))
    lengths = np.zeros(len(tokens), np.int64)
    grams, lengths[used] = packed_ngrams(tokens.gather(used).str.head(_LONGEST_TOKEN))
    return grams, lengths
