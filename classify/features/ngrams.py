"""TF-IDF of words, pairs of words, and the characters within tokens as they were typed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ..data.evidence import Evidence
from ..data.text import Text, Vocabulary
from ..matrices import ABSENT, encode, incidence, links, positions, renumbering
from .base import FeatureGroup, Source
from .terms import Terms

_PARTS = ("words", "pairs", "characters")
_LONGEST_TOKEN = 60
_ENCODING = "utf-16-le"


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
            text.counts @ links(positions(grams, characters.terms), lengths, len(characters)),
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
        select("characters", grams, text.counts @ links(columns, lengths, len(grams)))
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


def token_ngrams(text: Text, tokens: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The n-grams of the tokens that these users wrote, and how many each token has."""
    used = np.flatnonzero(np.bincount(text.counts.indices))
    lengths = np.zeros(len(tokens), np.int64)
    grams, lengths[used] = packed_ngrams(tokens.gather(used).str.head(_LONGEST_TOKEN))
    return grams, lengths


def packed_ngrams(tokens: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The 2-grams and 4-grams of tokens with a space at each end, and how many each token has.

    Integers are much quicker to count than strings. Four UTF-16 units are exactly one 64-bit
    number, so the n-grams are a sliding view of the text's bytes. Adding 3-grams and 5-grams
    doubled the work, and gained nothing in cross-validation.
    """
    joined = "".join([" ", (tokens + " ").str.join("").item(), "   "]).encode(_ENCODING)
    spaces = np.frombuffer(joined, "<u2") == ord(" ")
    size = len(spaces) - 4
    grams = np.empty((size, 2), np.uint64)
    grams[:, 0] = np.ndarray(size, "<u4", joined, strides=2)
    grams[:, 1] = np.ndarray(size, "<u8", joined, strides=2)
    within_a_token = np.ones((size, 2), bool)
    within_a_token[:, 1] = ~(spaces[1:-3] | spaces[2:-2])
    units = np.diff(np.flatnonzero(spaces[:-3])) - 1
    return pl.Series(grams[within_a_token]), (units + 1) + (units - 1)


def unpacked(gram: int) -> str:
    """Such as "[␣omg]". Half of an emoji shows as an escape."""
    text = gram.to_bytes(8, "little").decode(_ENCODING, "surrogatepass").rstrip("\0")
    return f"[{text.replace(' ', '␣').encode(errors='backslashreplace').decode()}]"
