"""Whether a model can read a user's posts, going by the everyday words of its training users.

In the language that a model learned, about two words in three are among its thousand commonest.
In another it is one in ten, or one in three for so near a neighbour as Portuguese is to Spanish.
No language is named, so this serves a model of any.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..data.text import LINK, Text
from ..matrices import renumbering

EVERYDAY_WORDS = 1_000
_OF_TYPICAL_SHARE = 0.6
_TELLING_SHARE = 0.3
_MOST_LANGUAGES = 5
_FEWEST_WRITERS = 20
_LEAST_PART = 0.02
"""Of the training users, for their language to count as one that was learned."""


@dataclass(frozen=True)
class KnownWords:
    words: pl.Series
    least_share: float
    """Of a user's words. It is 0 for a script without spaces, whose words rarely recur."""

    @staticmethod
    def learn(text: Text) -> KnownWords:
        """The commonest words of all the writers, then of those still unread, and so on."""
        places, words = text.vocabulary.lower_case
        counts = text.counts @ renumbering(places, len(words))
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
            unread = writers[~_is_readable(hits, totals, least_share)[writers]]
            if len(unread) < max(_FEWEST_WRITERS, _LEAST_PART * len(writers)):
                break
        return KnownWords(words.filter(known), least_share)

    def can_read(self, text: Text) -> np.ndarray:
        """For each user. Posts with no words, such as bare links, cannot be read."""
        places, words = text.vocabulary.lower_case
        known = words.is_in(self.words.implode()).to_numpy()
        hits, totals = (text.counts @ each[places] for each in (known, is_word(words)))
        return _is_readable(hits, totals, self.least_share)


def is_word(tokens: pl.Series) -> np.ndarray:
    return (tokens.str.contains(r"^\p{L}") & (tokens != LINK)).to_numpy()


def _is_readable(hits: np.ndarray, totals: np.ndarray, least_share: float) -> np.ndarray:
    return (totals > 0) & (hits >= least_share * totals)
