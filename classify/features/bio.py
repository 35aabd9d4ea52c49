"""What users write of themselves in their bios."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from ...core.numbering import ABSENT, positions
from ..data.evidence import Evidence
from ..data.text import Text
from ..profiles.descriptions import DESCRIPTIONS, self_descriptions
from ..profiles.pronouns import without_pronouns
from ..wordlists import english_words
from .base import FeatureGroup, Source
from .terms import (
    TermCounts,
    Terms,
    as_text,
    character_counts,
    known_counts,
    learn_terms,
    unpacked,
    without_addresses,
    word_counts,
    words_of_tokens,
)

_WEIGHTS = {"categories": 0.7, "words": 0.5, "characters": 1.0}
"""Of the parts, whose rows have unit length. The lexicon speaks for words too rare to learn."""
_DESCRIPTION_WEIGHT = 1.5
_DESCRIPTION_TOKENS = 30
"""A self-description is trusted as a whole bio is, however few words stand round it."""
_LEAST_LEXICON_SHARE = 0.3
"""Of the training bios' letters. If the lexicon knows fewer, they are in another language."""
_CAPITALISED_WEIGHT = 0.3
"""Of a letter of such a word, which is often a name, in telling whether a bio can be read."""
_EMOJI_OR_WORD = r"[\p{L}\p{Extended_Pictographic}--🔗]"
"""But for the emoji that stands for a link."""


@dataclass(eq=False)
class Bio(FeatureGroup):
    """Self-descriptions, and the lexicon categories, words and characters that `min_users` share.

    A bio is in a language that the model cannot read if the share of it that is in known words is
    under half the training bios' share. Then only its self-descriptions count.
    """

    name = "bio"
    source = Source.BIO
    needs = "bios"
    C = 0.1

    min_users: int = 2

    def learn(self, X: Evidence) -> dict[str, Terms]:
        bios = X.once(_bios)
        learned = learn_terms(bios.counts, self.min_users)
        known, letters = _letters(bios.text, bios.in_lexicon)
        if known.sum() < _LEAST_LEXICON_SHARE * letters.sum():
            learned["categories"] = Terms(learned["categories"].table.clear())
        known, letters = _letters(bios.text, _known_words(bios, learned))
        least = known.sum() / max(letters.sum(), 1) / 2
        return learned | {"reading": Terms(pl.DataFrame({"least_share": [least]}))}

    def transform(self, X: Evidence) -> csr_array:
        bios, parts = X.once(_bios), []
        for part, weight in _WEIGHTS.items():
            known = self.learned_[part]
            parts.append(known.weigh(known_counts(bios.counts[part], known)) * weight)
        terms = diags_array(self._readable(bios), dtype=np.float32) @ hstack(parts, format="csr")
        described = csr_array(bios.descriptions * _DESCRIPTION_WEIGHT)
        return csr_array(hstack([described, terms], format="csr", dtype=np.float32))

    def feature_names(self) -> list[str]:
        categories, words, characters = (self.learned_[part].terms for part in _WEIGHTS)
        named = [f"<{name}>" for name in (*DESCRIPTIONS, *categories)]
        return [*named, *words, *map(unpacked, characters)]

    def amount(self, X: Evidence) -> np.ndarray:
        if not X.users["bio"].count():
            return np.zeros(len(X))
        bios = X.once(_bios)
        read = np.maximum(bios.text.token_counts, 1) * self._readable(bios)
        return np.maximum(read, _DESCRIPTION_TOKENS * bios.descriptions.any(axis=1))

    def has_data(self, X: Evidence) -> bool:
        return bool(X.users["bio"].count() and X.once(_bios).text.token_counts.any())

    def _readable(self, bios: _Bios) -> np.ndarray:
        known_words = _known_words(bios, self.learned_)
        known, letters = _letters(bios.text, known_words)
        enough = known > self.learned_["reading"].table["least_share"].item() * letters
        counts, words = bios.counts["words"]
        telling = known_words & words.str.contains(_EMOJI_OR_WORD).to_numpy()
        # With no letters but those of hashtags, one known emoji or hashtag is enough.
        return np.where(letters > 0, enough, counts @ telling > 0)


@dataclass(frozen=True)
class _Bios:
    """All of some users' bios that does not depend on what was learned."""

    text: Text
    """Without links, handles, declared pronouns and the users' own names."""
    descriptions: np.ndarray
    counts: dict[str, TermCounts]
    in_lexicon: np.ndarray
    """For each of the words. Any English word counts that is too long to be so by accident."""


def _bios(X: Evidence) -> _Bios:
    bios = without_pronouns(X.users["bio"])
    # Names are slow to search, and only those beside a bio need it.
    users = X.users.with_columns(pl.when(bios.is_not_null()).then(pl.col("name", "screen_name")))
    text = replace(X, users=users, text=as_text(without_addresses(bios))).without_own_names().text
    counts, words = word_counts(text)
    lexicon = X.language.lexicon
    categories = lexicon.matrix(words)
    parts = {
        "categories": (counts @ categories, pl.Series(lexicon.categories, dtype=pl.String)),
        "words": (counts, words),
        "characters": character_counts(text),
    }
    long_english = words.is_in(english_words()["word"].implode()) & (words.str.len_chars() > 5)
    in_lexicon = (np.diff(categories.indptr) > 0) | long_english.to_numpy()
    return _Bios(text, self_descriptions(bios), parts, in_lexicon)


def _known_words(bios: _Bios, learned: Mapping[str, Terms]) -> np.ndarray:
    learned_words = positions(bios.counts["words"][1], learned["words"].terms) != ABSENT
    return learned_words | (bios.in_lexicon & (len(learned["categories"]) > 0))


def _letters(text: Text, known_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many of each user's letters are in these words, and how many they have in all."""
    tokens = text.vocabulary.tokens.str
    letters = (tokens.len_chars() * tokens.contains(r"^\p{L}")).to_numpy().astype(np.float64)
    letters[tokens.contains(r"^\p{Lu}").to_numpy()] *= _CAPITALISED_WEIGHT
    known = known_words[words_of_tokens(text)[0]]
    return text.counts @ (letters * known), text.counts @ letters
