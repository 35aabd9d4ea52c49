"""An item and its article's pronouns in, a celebrity out: all the rules, and that of the kind."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from ...core.attributes import AFFILIATIONS, SEPARATOR, FamousFor, Kind
from ...core.records import Celebrity, Concept, Fact, Item, PronounCounts
from .categories import parse_terms, shipped_text
from .famous_for import FamousForRule
from .personal import NO_PERSON, personal_rulings
from .terms import TermTable

HUMAN = "Q5"
_FICTIONAL = frozenset({"Q95074", "Q15632617"})  # fictional character, fictional human
_PRECEDENCE = (Kind.GROUP, Kind.ORGANISATION, Kind.OTHER)
_QUALIFIER = re.compile(r" \([^()]*\)$")


class Deriver:
    """Applies the rules to many items.

    What it works out about a concept is remembered, so ``concepts`` must hold an item's values and
    their ancestors, up to `MAX_DEPTH` steps, before that item is derived.
    """

    def __init__(self, categories: TermTable[FamousFor], concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._kind = KindRule(concepts)
        self._famous_for = FamousForRule(categories, concepts)

    def __call__(
        self, item: Item, pronouns: PronounCounts | None, kind: Kind | None = None
    ) -> Celebrity:
        """`kind` is an analyst's correction, from which the other rules then start."""
        kind = kind or self._kind(item.classes)
        famous_for, reason = self._famous_for(item, kind)
        personal = personal_rulings(item, pronouns) if kind is Kind.PERSON else NO_PERSON
        name = item.label or _QUALIFIER.sub("", item.wikipedia_title or "") or None
        affiliations = (
            [self._names(item.affiliations(each)) for each in AFFILIATIONS] if item.facts else ()
        )
        return Celebrity(
            item.id,
            name,
            kind,
            personal.birth_year.value,
            personal.death_year.value,
            personal.gender.value,
            personal.stated_gender.value,
            personal.pronoun_gender.value,
            famous_for,
            reason,
            *affiliations,
        )

    def _names(self, facts: Iterable[Fact]) -> str | None:
        names = {}
        for each in facts:
            concept = self._concepts.get(each.value)
            names[(concept and concept.label) or each.value] = None
        return SEPARATOR.join(names) or None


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
