"""The mapping from occupations, classes and words to the famous-for categories."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.attributes import FamousFor
from .term_files import parse_terms, shipped_text
from .terms import Terms


@dataclass(frozen=True, slots=True)
class Categories:
    terms: Terms[FamousFor]

    @classmethod
    def parse(cls, text: str, origin: str) -> Categories:
        """Read a mapping file's text. ``origin`` names the file in errors."""
        return cls(parse_terms(text, origin, "category", FamousFor))


def default_text() -> str:
    """The mapping that ships with Entourage."""
    return shipped_text("categories.csv")
