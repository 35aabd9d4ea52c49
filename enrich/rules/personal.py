"""A person's years and stated gender, from Wikidata's values."""

from collections.abc import Iterable

from ...db.attributes import Gender
from ...db.records import Year

_YEAR_PRECISION = 9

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
}


def agreed_year(dates: Iterable[Year]) -> int | None:
    """The one year that the dates give. A decade or a century gives none."""
    years = {date.year for date in dates if date.precision >= _YEAR_PRECISION}
    return years.pop() if len(years) == 1 else None


def stated_gender(values: Iterable[str]) -> Gender | None:
    """Non-binary if any value says so, else the gender on which the known values agree."""
    genders = {_GENDERS[value] for value in values if value in _GENDERS}
    if Gender.NON_BINARY in genders:
        return Gender.NON_BINARY
    return genders.pop() if len(genders) == 1 else None
