"""Whether an item is a person, a group, an organisation or something else."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ...core.attributes import Kind
from ...core.records import Concept
from .term_files import parse_terms, shipped_text

HUMAN = "Q5"
_FICTIONAL = frozenset({"Q95074", "Q15632617"})  # fictional character, fictional human
_PRECEDENCE = (Kind.GROUP, Kind.ORGANISATION, Kind.OTHER)


class _Claim(NamedTuple):
    """Sorts the heaviest first, so that a city also typed as a legal body stays a place."""

    lightness: float
    precedence: int
    kind: Kind


_UNKNOWN = _Claim(0, 0, Kind.OTHER)


class KindRule:
    def __init__(self, concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._terms = parse_terms(shipped_text("kinds.csv"), "kinds.csv", "kind", Kind)
        self._of_class = cache(self._nearest)

    def __call__(self, classes: tuple[str, ...]) -> Kind:
        if not _FICTIONAL.isdisjoint(classes):
            return Kind.OTHER
        # Only the class itself will do: the subclasses of human include legends and stock roles.
        if HUMAN in classes:
            return Kind.PERSON
        return min(map(self._of_class, classes), default=_UNKNOWN).kind

    def _nearest(self, class_id: str) -> _Claim:
        terms = self._terms.nearest(class_id, self._concepts).terms
        claims = (_Claim(-t.weight, _PRECEDENCE.index(t.meaning), t.meaning) for t in terms)
        return min(claims, default=_UNKNOWN)
