"""A person's years and stated gender, from Wikidata's values."""

from collections.abc import Collection, Iterable

from ...core.attributes import Gender
from ...core.records import YEAR_PRECISION, Year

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


def agreed_year(dates: Collection[Year]) -> int | None:
    """The year that the dates agree on. A decade or a century can contradict one, not give one."""
    for year, precision in dates:
        if precision >= YEAR_PRECISION and abs(year) <= _MAX_YEAR:
            return year if all(_allows(date, year) for date in dates) else None
    return None


def _allows(date: Year, year: int) -> bool:
    # Editors write any year of a period to stand for it, so only the distance can be trusted.
    return abs(date.year - year) < 10 ** max(YEAR_PRECISION - date.precision, 0)


def coarsened(values: Iterable[str]) -> tuple[str, ...]:
    """The plainest value with the same `stated_gender`, since nothing finer may be stored."""
    gender = stated_gender(values)
    return tuple(id_ for id_, each in _GENDERS.items() if each is gender)[:1]


def stated_gender(values: Iterable[str]) -> Gender | None:
    """Non-binary if any value says so, else the gender on which the known values agree."""
    genders = {_GENDERS[value] for value in values if value in _GENDERS}
    if Gender.NON_BINARY in genders:
        return Gender.NON_BINARY
    return genders.pop() if len(genders) == 1 else None
