"""TF-IDF of words, pairs of words, and the characters within tokens as they were typed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ...core.numbering import ABSENT, encode, positions
from ..data.evidence import Evidence
from ..data.text import Text, Vocabulary
from ..matrices import incidence, links, renumbering
from .base import FeatureGroup, Source
from .terms import Terms, token_ngrams, unpacked

_PARTS = ("words", "pairs", "characters")


@dataclass(eq=False)
class Ngrams(FeatureGroup):
    """A term must be used by `min_users` users. Emoji and punctuation count as words.

    `anonymous` reads every mention as one word, so that the vocabulary names nobody.
    """

    name = "ngrams"
    source = Source.POSTS
    needs = "posts"
    C = 1.0

    min_users: int = 2
    anonymous: bool = False

    def learn(self, X: Evidence) -> dict[str, Terms]:
        return self._learn(X)[0]

    def fit_transform(self, X: Evidence, y: object = None) -> csr_array:
        self.learned_, counts = self._learn(X)
        return self._weighed(*counts)

    def transform(self, X: Evidence) -> csr_array:
        text, vocabulary = X.text, self._vocabulary(X.text)
        words, pairs, characters = (self.learned_[part] for part in _PARTS)
        places, written = vocabulary.lower_case
        known = positions(written, words.terms)[places]
        grams, lengths = token_ngrams(text, vocabulary.tokens)
        return self._weighed(
            text.counts @ renumbering(known, len(words)),
            pairs.count(*_pairs(text, known, len(words)), len(X)),
            text.count_through(links(positions(grams, characters.terms), lengths, len(characters))),
        )

    def feature_names(self) -> list[str]:
        words, pairs, characters = (self.learned_[part].terms for part in _PARTS)
        first, second = np.divmod(pairs.to_numpy(), max(len(words), 1))
        spelt = words.gather(first) + " " + words.gather(second)
        return [*words.to_list(), *spelt.to_list(), *map(unpacked, characters)]

    def amount(self, X: Evidence) -> np.ndarray:
        return X.text.token_counts

    def _learn(self, X: Evidence) -> tuple[dict[str, Terms], list[csr_array]]:
        """The terms of each part, and the users' counts of them."""
        text, vocabulary, learned, kept_counts = X.text, self._vocabulary(X.text), {}, []

        def select(part: str, terms: pl.Series, counts: csr_array) -> None:
            learned[part], kept = Terms.select(terms.to_frame("term"), counts, self.min_users)
            kept_counts.append(counts[:, kept])

        places, written = vocabulary.lower_case
        select("words", written, text.counts @ renumbering(places, len(written)))

        words = learned["words"].terms
        authors, numbers = _pairs(text, positions(written, words)[places], len(words))
        columns, pairs = encode(numbers)
        select("pairs", pairs, incidence(authors, columns, (len(X), len(pairs))))

        grams, lengths = token_ngrams(text, vocabulary.tokens)
        columns, grams = encode(grams)
        select("characters", grams, text.count_through(links(columns, lengths, len(grams))))
        return learned, kept_counts

    def _vocabulary(self, text: Text) -> Vocabulary:
        return text.vocabulary.anonymous if self.anonymous else text.vocabulary

    def _weighed(self, *counts: csr_array) -> csr_array:
        parts = [self.learned_[part].weigh(each) for part, each in zip(_PARTS, counts, strict=True)]
        return csr_array(hstack(parts, format="csr"))


def _pairs(text: Text, known: np.ndarray, size: int) -> tuple[np.ndarray, pl.Series]:
    """The author and the number of each pair of known words that are neighbours in a post."""
    words = known[text.tokens]
    opens_a_post = np.zeros(len(words) + 1, bool)
    opens_a_post[np.cumsum(text.posts["size"].to_numpy())] = True
    paired = (words[:-1] != ABSENT) & (words[1:] != ABSENT) & ~opens_a_post[1:-1]
    numbers = words[:-1][paired].astype(np.int64) * size + words[1:][paired]
    return text.token_authors[1:][paired], pl.Series(numbers)
