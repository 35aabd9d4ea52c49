"""Shares of a user's tokens: in word categories (the first paper's section 5.2), and by habit."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..data.text import LINE_BREAK, LINK
from ..language.tokens import EMOJI, EMOTICON, TRIPLED
from ..matrices import ratio
from .base import FeatureGroup, Source
from .terms import Terms


@dataclass(eq=False)
class LexiconShares(FeatureGroup):
    """`clean_up` first expands slang, splits hashtags and corrects spelling."""

    name = "lexicon"
    source = Source.POSTS
    needs = "posts"
    C = 0.0003

    clean_up: bool = True

    def learn(self, X: Evidence) -> dict[str, Terms]:
        return {"categories": Terms(pl.DataFrame({"term": X.language.lexicon.categories}))}

    def transform(self, X: Evidence) -> np.ndarray:
        return X.text.lexicon_shares(X.language, clean_up=self.clean_up)

    def feature_names(self) -> list[str]:
        return self.learned_["categories"].terms.to_list()

    def amount(self, X: Evidence) -> np.ndarray:
        return X.text.token_counts


_HABITS = {
    "ellipsis": r"^\.\.|^…",
    "full_stop": r"^\.$",
    "comma": r"^,",
    "exclamation": r"^!$",
    "repeated_exclamation": r"!!",
    "question": r"^\?$",
    "repeated_question": r"\?\?",
    "mixed_marks": r"\?!|!\?",
    "lengthened_word": rf"^[A-Za-z]*(?i-u:{TRIPLED})[A-Za-z]*$",
    "capitals": r"^\p{Lu}{2,}$",
    "capitalised": r"^\p{Lu}\p{Ll}",
    "lower_case_i": r"^i(?:['’][a-z]+)?$",
    "long_word": r"^[A-Za-z]{9}",
    "number": r"^[0-9]",
    "emoji": f"^(?:{EMOJI})$",
    "emoticon": f"^(?:{EMOTICON})$",
    "hashtag": r"^#.",
    "mention": r"^@.",
    "link": f"^{LINK}$",
    "quotation_mark": r'^["“”«»]$',
    "line_break": f"^{LINE_BREAK}$",
}


class Style(FeatureGroup):
    """Habits of typing, whatever the language: ellipses, repeated marks, lengthened words."""

    name = "style"
    source = Source.POSTS
    needs = "posts"

    def transform(self, X: Evidence) -> np.ndarray:
        return ratio(X.text.count_matching(list(_HABITS.values())), X.text.token_counts)

    def feature_names(self) -> list[str]:
        return list(_HABITS)

    def amount(self, X: Evidence) -> np.ndarray:
        return X.text.token_counts
