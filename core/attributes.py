"""The values that the views' columns can take."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    PENDING = "pending"
    MATCHED = "matched"
    NOT_FOUND = "not_found"
    AMBIGUOUS = "ambiguous"
    FAILED = "failed"


NOT_STORED = "not_stored"
"""In a look-up, the status of an account that `enrich` was never given, or left out."""


class MatchedBy(StrEnum):
    ID = "id"
    HANDLE = "handle"
    PIN = "pin"
    CORRECTION = "correction"


class Kind(StrEnum):
    PERSON = "person"
    GROUP = "group"
    ORGANISATION = "organisation"
    OTHER = "other"


class Gender(StrEnum):
    FEMALE = "female"
    MALE = "male"
    NON_BINARY = "non-binary"


class FamousFor(StrEnum):
    ACTING = "Acting"
    ART = "Art"
    ENTERTAINMENT = "Entertainment"
    ENTREPRENEUR = "Entrepreneur"
    WRITING = "Writing"
    MUSIC = "Music"
    POLITICS = "Politics"
    RELIGIOUS = "Religious"
    SCIENCE = "Science & Technology"
    SECURITY = "Security"
    SOCIAL = "Social"
    SPORTS = "Sports"
    MISCELLANEOUS = "Miscellaneous"


@dataclass(frozen=True, slots=True)
class AgeBucket:
    name: str
    below: int | None
    """The first age of the next bucket."""


AGE_BUCKETS = (
    AgeBucket("<23", 23),
    AgeBucket("23-29", 30),
    AgeBucket("30-39", 40),
    AgeBucket("40-49", 50),
    AgeBucket("50+", None),
)


def age_bucket(age: int) -> str | None:
    """None for somebody who was not yet born."""
    fitting = (each.name for each in AGE_BUCKETS if each.below is None or age < each.below)
    return next(fitting) if age >= 0 else None


UNKNOWN = "unknown"
FACETS: Mapping[str, tuple[str, ...]] = {
    "kind": tuple(kind.value for kind in Kind),
    "gender": tuple(gender.value for gender in Gender),
    "age_bucket": tuple(bucket.name for bucket in AGE_BUCKETS),
    "famous_for": tuple(category.value for category in FamousFor),
}

AFFILIATIONS: Mapping[str, tuple[str, ...]] = {
    # Citizenship, else an organisation's country, else a band's or a work's country of origin.
    "country": ("P27", "P17", "P495"),
    "party": ("P102",),
    "office": ("P39",),
}
"""The columns whose values are Wikidata items. The first property with a current value decides."""
AFFILIATION_PROPERTIES = tuple(name for names in AFFILIATIONS.values() for name in names)
SEPARATOR = "; "
"""Between several values in one cell."""


def value_rank(dimension: str, value: Any) -> tuple[bool, Any]:
    """Sorts a dimension's values as a reader expects: age buckets by age, unknown last."""
    if value is None:
        return True, 0
    return False, FACETS[dimension].index(value) if dimension in FACETS else value
