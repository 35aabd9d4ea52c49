"""The paper's way to a celebrity's gender: count the pronouns in their article."""

import re

from ...core.attributes import Gender
from ...core.records import PronounCounts
from .wikitext import prose

MIN_COUNT = 3
"""The fewest pronouns of the commoner kind that give a verdict."""
MIN_RATIO = 1.5
"""How many times commoner than the other kind they must be."""

# Starting with a letter, and only then looking back for the word's edge, lets `re` skip ahead.
_HE = re.compile(r"h(?<!\wh)(?:e|im|is)\b")
_SHE = re.compile(r"he(?:(?<=\bshe)|(?<!\whe)rs?)\b")


def count_pronouns(wikitext: str) -> PronounCounts:
    """Count he, him and his against she, her and hers in an article's prose."""
    text = prose(wikitext).lower()
    return PronounCounts(he=len(_HE.findall(text)), she=len(_SHE.findall(text)))


def pronoun_gender(counts: PronounCounts | None) -> Gender | None:
    """The gender that the counts point to, unless they are thin or close."""
    if counts is None or max(counts) < max(MIN_COUNT, MIN_RATIO * min(counts)):
        return None
    return Gender.MALE if counts.he > counts.she else Gender.FEMALE
