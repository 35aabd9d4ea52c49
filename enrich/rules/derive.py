"""An item and its article's pronouns in, a celebrity out: the kind, the years and the gender."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from ...core.attributes import AFFILIATIONS, SEPARATOR, FamousFor, Gender, Kind
from ...core.records import (
    UNMAPPED_GENDER,
    YEAR_PRECISION,
    Celebrity,
    Concept,
    Fact,
    Item,
    PronounCounts,
    Year,
)
from .articles import pronoun_gender
from .categories import parse_terms, shipped_text
from .famous_for import FamousForRule
from .terms import TermTable

HUMAN = "Q5"
_FICTIONAL = frozenset({"Q95074", "Q15632617"})  # fictional character, fictional human
_PRECEDENCE = (Kind.GROUP, Kind.ORGANISATION, Kind.OTHER)
_QUALIFIER = re.compile(r" \([^()]*\)$")
_MAX_YEAR = 9999
"""Wikidata allows 16 digits. For a person more than four is a slip, and may overflow the store."""

# The first id of each gender is its plainest.
_GENDERS = {
    "Q6581072": Gender.FEMALE,
    "Q1052281": Gender.FEMALE,  # trans woman
    "Q15145779": Gender.FEMALE,  # cis woman
    "Q6581097": Gender.MALE,
    "Q2449503": Gender.MALE,  # trans man
    "Q15145778": Gender.MALE,  # cis man
    "Q48270": Gender.NON_BINARY,
    "Q18116794": Gender.NON_BINARY,  # genderfluid
    "Q12964198": Gender.NON_BINARY,  # genderqueer
    "Q505371": Gender.NON_BINARY,  # agender
    "Q301702": Gender.NON_BINARY,  # two-spirit
    "Q859614": Gender.NON_BINARY,  # bigender
    "Q7130936": Gender.NON_BINARY,  # pangender
    "Q1289754": Gender.NON_BINARY,  # neutrois
    "Q93954933": Gender.NON_BINARY,  # demiboy
    "Q93955709": Gender.NON_BINARY,  # demigirl
    "Q96000630": Gender.NON_BINARY,  # X-gender
    "Q48279": Gender.NON_BINARY,  # third gender
}


class Deriver:
    """Applies the rules to many items.

    What it works out about a concept is remembered, so ``concepts`` must hold an item's values and
    their ancestors, up to `MAX_DEPTH` steps, before that item is derived.
    """

    def __init__(self, categories: TermTable[FamousFor], concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._kind = KindRule(concepts)
        self._famous_for = FamousForRule(categories, concepts)

    def __call__(self, item: Item, pronouns: PronounCounts | None) -> Celebrity:
        kind = self._kind(item.classes)
        famous_for, reason = self._famous_for(item, kind)
        is_person = kind is Kind.PERSON
        stated = stated_gender(item.genders) if is_person else None
        counted = pronoun_gender(pronouns) if is_person else None
        return Celebrity(
            wikidata=item.id,
            name=item.label or _QUALIFIER.sub("", item.wikipedia_title or "") or None,
            kind=kind,
            birth_year=agreed_year(item.births) if is_person else None,
            death_year=agreed_year(item.deaths) if is_person else None,
            # A stated gender that we have no value for is still no reason to guess.
            gender=stated if item.genders else counted,
            stated_gender=stated,
            pronoun_gender=counted,
            famous_for=famous_for,
            famous_for_reason=reason,
            **{name: self._names(item.affiliations(name)) for name in AFFILIATIONS},
        )

    def _names(self, facts: Iterable[Fact]) -> str | None:
        values = (self._concepts.get(each.value) or Concept(each.value) for each in facts)
        return SEPARATOR.join(dict.fromkeys(each.label or each.id for each in values)) or None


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


def agreed_year(dates: Collection[Year]) -> int | None:
    """The year that the dates agree on. A decade or a century can contradict one, not give one."""
    for year, precision in dates:
        if precision >= YEAR_PRECISION and abs(year) <= _MAX_YEAR:
            return year if all(_allows(date, year) for date in dates) else None
    return None


def _allows(date: Year, year: int) -> bool:
    # Editors write any year of a period to stand for it, so only the distance can be trusted.
    return abs(date.year - year) < 10 ** max(YEAR_PRECISION - date.precision, 0)


def coarsened(values: Collection[str]) -> tuple[str, ...]:
    """The plainest value with the same `stated_gender`, since nothing finer may be stored."""
    gender = stated_gender(values)
    plainest = next((id_ for id_, each in _GENDERS.items() if each is gender), UNMAPPED_GENDER)
    return (plainest,) if values else ()


def stated_gender(values: Iterable[str]) -> Gender | None:
    """Non-binary if any value says so, else the gender on which the known values agree."""
    genders = {_GENDERS[value] for value in values if value in _GENDERS}
    if Gender.NON_BINARY in genders:
        return Gender.NON_BINARY
    return genders.pop() if len(genders) == 1 else None
