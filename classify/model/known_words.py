"""Whether a model can read a user's posts, going by the everyday words of its training users.

In the language that a model learned, about two words in three are among its thousand commonest.
In most others it is one in ten. But it is one in three for so near a neighbour as Portuguese is to
Spanish, and no more for English headlines. So a neighbour is told by its own commonest words.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..data.text import LINK, Text
from ..matrices import renumbering
from ..wordlists import english_words, read_sections

EVERYDAY_WORDS = 1_000
_OF_TYPICAL_SHARE = 0.6
_TELLING_SHARE = 0.3
_MOST_LANGUAGES = 5
_FEWEST_WRITERS = 20
_LEAST_PART = 0.02
"""Of the training users, for their language to count as one that was learned."""
_LANGUAGES = Path(__file__).parents[1] / "language" / "data" / "everyday.txt"
_LEARNED_PART = 0.8
"""Of a language's listed words, which a model knows if it learned that language."""
_KNOWN_PER_FOREIGN = 8
"""A post needs so many known words for each everyday word of a language that was not learned."""
_DICTIONARY_SHARE = 0.55
"""Of a user's words, which must be known or in the English dictionary."""
_SHORTEST_RARE_WORD = 5
"""Shorter words are often in the English dictionary by accident."""


@dataclass(frozen=True)
class KnownWords:
    words: pl.Series
    least_share: float
    """Of a user's words. It is 0 for a script without spaces, whose words rarely recur."""

    @staticmethod
    def learn(text: Text) -> KnownWords:
        """The commonest words of all the writers, then of those still unread, and so on."""
        places, words = text.vocabulary.lower_case
        counts = csr_array(text.counts @ renumbering(places, len(words)))
        usable, known = is_word(words), np.zeros(len(words), bool)
        totals = counts @ usable
        unread = writers = np.flatnonzero(totals)
        least_share = 0.0
        for _ in range(_MOST_LANGUAGES if len(writers) else 0):
            users = np.bincount(counts[unread].indices, minlength=len(words)) * usable
            commonest = np.argsort(-users, kind="stable")[:EVERYDAY_WORDS]
            known[commonest[users[commonest] > 1]] = True
            hits = counts @ known
            typical = float(np.median(hits[writers] / totals[writers]))
            least_share = _OF_TYPICAL_SHARE * typical * (typical >= _TELLING_SHARE)
            unread = writers[(hits < least_share * totals)[writers]]
            if len(unread) < max(_FEWEST_WRITERS, _LEAST_PART * len(writers)):
                break
        return KnownWords(words.filter(known), least_share)

    def can_read(self, text: Text) -> np.ndarray:
        """For each user. Posts with no words, such as bare links, cannot be read."""
        places, words = text.vocabulary.lower_case
        words = words.str.replace("’", "'", literal=True)

        def count(chosen: pl.Series) -> np.ndarray:
            return text.counts @ chosen.to_numpy()[places]

        known, totals = words.is_in(self._known.implode()), text.counts @ is_word(words)[places]
        readable = count(known) >= self.least_share * totals
        if "en" in self._learned and totals[~readable].any():
            # Headlines and jargon are short of everyday words.
            long = words.str.len_chars() >= _SHORTEST_RARE_WORD
            hits = count(known | (long & words.is_in(english_words()["word"].implode())))
            readable |= hits >= _DICTIONARY_SHARE * totals
        foreign = words.is_in(self._foreign.implode()).to_numpy()
        leans = (known.to_numpy() - _KNOWN_PER_FOREIGN * foreign).astype(np.int8)[places]
        return readable & (totals > 0) & ~_mostly_foreign(text, leans)

    @cached_property
    def _known(self) -> pl.Series:
        return self.words.str.replace("’", "'", literal=True)

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        return read_sections(_LANGUAGES)

    @cached_property
    def _learned(self) -> list[str]:
        known = set(self._known)
        return [
            language
            for language, words in self._listed.items()
            if len(known.intersection(words)) >= _LEARNED_PART * len(words)
        ]

    @cached_property
    def _foreign(self) -> pl.Series:
        listed = self._listed
        own = set(self._known).union(*(listed[language] for language in self._learned))
        return pl.Series(list(set().union(*listed.values()) - own), dtype=pl.String)


def _mostly_foreign(text: Text, leans: np.ndarray) -> np.ndarray:
    """By the post, so that somebody who writes in two languages is read if the known one leads."""
    sizes = text.posts["size"].to_numpy()
    running = np.r_[0, np.cumsum(leans.take(text.tokens), dtype=np.int32)]
    foreign = np.diff(running[np.cumsum(sizes)], prepend=0) < 0
    return 2 * text.total(sizes * foreign) >= text.token_counts


def is_word(tokens: pl.Series) -> np.ndarray:
    return (tokens.str.contains(r"^\p{L}") & (tokens != LINK)).to_numpy()
