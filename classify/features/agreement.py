"""Grammatical gender in what users say of themselves, as in "estoy cansada"."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..matrices import ratio
from ..wordlists import read_sections
from .base import FeatureGroup, Source

_WORDS = Path(__file__).parents[1] / "language" / "data" / "agreement.txt"
_GENDERS = ["feminine", "masculine"]
_MOST_BETWEEN = 2
_LEAST_PART = 0.05
"""Of the users. In another language, a few match by accident."""


class Agreement(FeatureGroup):
    """Each gender's share of such phrases. Word pairs see only the commonest few of them."""

    name = "agreement"
    source = Source.POSTS
    needs = "posts in Spanish, Portuguese, Italian, French or Russian"

    def transform(self, X: Evidence) -> np.ndarray:
        counts = X.once(_phrases)
        return ratio(counts, counts.sum(axis=1))

    def feature_names(self) -> list[str]:
        return _GENDERS

    def amount(self, X: Evidence) -> np.ndarray:
        return X.once(_phrases).sum(axis=1)

    def has_data(self, X: Evidence) -> bool:
        writers = np.count_nonzero(X.text.token_counts)
        return bool(np.count_nonzero(self.amount(X)) > _LEAST_PART * writers)


def _phrases(X: Evidence) -> np.ndarray:
    """Users × genders."""
    text = X.text
    places, words = text.vocabulary.lower_case
    counts = np.zeros((len(text.post_counts), len(_GENDERS)))
    any_start = [word for lists in _languages() for word in lists["first_person"]]
    starts = np.flatnonzero(words.is_in(any_start).to_numpy()[places][text.tokens])
    post_ends = np.cumsum(text.posts["size"].to_numpy())
    posts = np.searchsorted(post_ends, starts, "right")

    def words_at(tokens: np.ndarray) -> pl.Series:
        return words.gather(places[text.tokens.take(tokens, mode="clip")])

    for lists in _languages() if len(starts) else ():
        own = words_at(starts).is_in(lists["first_person"]).to_numpy()
        at, post = starts[own] + 1, posts[own]
        for _ in range(_MOST_BETWEEN):
            at += words_at(at).is_in(lists["between"]).to_numpy()
        # "Siento" has a masculine ending, but starts a phrase of its own.
        ends = (at < post_ends[post]) & ~words_at(at).is_in(any_start).to_numpy()
        last, authors = words_at(at[ends]), text.authors[post[ends]]
        for column, gender in enumerate(_GENDERS):
            found = last.str.contains(f"(?:{'|'.join(lists[gender])})$").to_numpy()
            counts[:, column] += np.bincount(authors, found, len(counts))
    return counts


@cache
def _languages() -> list[dict[str, list[str]]]:
    languages: dict[str, dict[str, list[str]]] = {}
    for heading, words in read_sections(_WORDS).items():
        language, part = heading.split(".")
        languages.setdefault(language, {})[part] = words
    return list(languages.values())
