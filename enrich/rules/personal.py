"""What only persons have: their years and their gender, each with the reason for it."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ...core.attributes import Gender
from ...core.records import UNMAPPED_GENDER, YEAR_PRECISION, Item, PronounCounts, Ruling, Year
from .articles import pronoun_gender

_REMEMBERED = 10_000
"""Years and genders have few values, so most people share all of theirs with somebody."""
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


class PersonalRulings(NamedTuple):
    birth_year: Ruling[int]
    death_year: Ruling[int]
    gender: Ruling[Gender]
    stated_gender: Ruling[Gender]
    pronoun_gender: Ruling[Gender]


NO_PERSON = PersonalRulings._make(
    Ruling(None, "Only persons have one") for _ in PersonalRulings._fields
)


def personal_rulings(item: Item, pronouns: PronounCounts | None) -> PersonalRulings:
    return _rulings(item.births, item.deaths, item.genders, pronouns)


@lru_cache(_REMEMBERED)
def _rulings(
    births: tuple[Year, ...],
    deaths: tuple[Year, ...],
    genders: tuple[str, ...],
    pronouns: PronounCounts | None,
) -> PersonalRulings:
    stated, counted = _stated_gender(genders), pronoun_gender(pronouns)
    return PersonalRulings(
        birth_year=_agreed_year(births, "date of birth (P569)"),
        death_year=_agreed_year(deaths, "date of death (P570)"),
        gender=_gender(stated.value, counted.value, has_statement=bool(genders)),
        stated_gender=stated,
        pronoun_gender=counted,
    )


def _agreed_year(dates: Collection[Year], called: str) -> Ruling[int]:
    """The year that the dates agree on. A decade or a century can contradict one, not give one."""
    if not dates:
        return Ruling(None, f"Wikidata gives no {called}")
    years = [year for year, precision in dates if precision >= YEAR_PRECISION]
    if not years:
        return Ruling(None, f"Wikidata's {called} is coarser than a year")
    year = next((each for each in years if abs(each) <= _MAX_YEAR), None)
    if year is None:
        return Ruling(None, f"Wikidata's {called} has an impossible year")
    if not all(_allows(date, year) for date in dates):
        return Ruling(None, f"Wikidata gives more than one {called}, and they disagree")
    return Ruling(year, f"Wikidata's {called}")


def _allows(date: Year, year: int) -> bool:
    # Editors write any year of a period to stand for it, so only the distance can be trusted.
    return abs(date.year - year) < 10 ** max(YEAR_PRECISION - date.precision, 0)


def _gender(
    stated: Gender | None, counted: Gender | None, *, has_statement: bool
) -> Ruling[Gender]:
    if stated and counted:
        verb = "agree" if stated is counted else "disagree"
        return Ruling(stated, f"As stated; the article's pronouns {verb}")
    if stated:
        return Ruling(stated, "As stated")
    # A stated gender that we have no value for is still no reason to guess.
    if has_statement:
        return Ruling(None, "Wikidata has a statement (P21), so the pronouns do not decide")
    if counted:
        return Ruling(counted, "Counted from pronouns, as none is stated")
    return Ruling(None, "None is stated, and no pronouns point to one")


def _stated_gender(values: Collection[str]) -> Ruling[Gender]:
    """Non-binary if any value says so, else the gender on which the known values agree."""
    if not values:
        return Ruling(None, "Wikidata states no sex or gender (P21)")
    genders = {_GENDERS[value] for value in values if value in _GENDERS}
    if Gender.NON_BINARY in genders:
        genders = {Gender.NON_BINARY}
    if len(genders) == 1:
        return Ruling(genders.pop(), "Wikidata's sex or gender (P21)")
    # The store keeps too little of the statement to tell which.
    return Ruling(
        None,
        "Wikidata's sex or gender (P21) has ended, or does not read as just one of female, male "
        "and non-binary",
    )


@lru_cache(_REMEMBERED)
def coarsened(values: tuple[str, ...]) -> tuple[str, ...]:
    """The plainest value that states the same gender, since nothing finer may be stored."""
    gender = _stated_gender(values).value
    plainest = next((id_ for id_, each in _GENDERS.items() if each is gender), UNMAPPED_GENDER)
    return (plainest,) if values else ()
