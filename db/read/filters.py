"""Which celebrities to list and in what order: from what a user types to checked values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from ...core.attributes import AFFILIATIONS, FACETS, UNKNOWN
from ...core.choices import Several, choose, listed
from ...core.errors import InputError, option
from ...core.identity import AccountKey
from ...core.platforms import PLATFORMS, Address, parse_address, platform_named

DIMENSIONS = (
    *FACETS,
    *("birth_year", "stated_gender", "pronoun_gender", "platform", "occupation"),
    *AFFILIATIONS,
)
SORTS = ("followers", "name", "birth_year", "death_year", *FACETS, "wikidata", *AFFILIATIONS)

_LARGEST_NUMBER = 10**15
_LONGEST_TEXT = 200


class AttributeFilters(TypedDict, total=False):
    """A celebrity must pass every filter, and passes one by having any of its values."""

    name: str | None
    """Parts of the name in any order, case and accents aside; a handle; or a Wikidata id."""
    kind: Several
    gender: Several
    """As for the next two, "unknown" selects those with no value."""
    age_bucket: Several
    famous_for: Several
    occupation: Several
    """A Wikidata id, or whole words of a label: "actor" finds "film actor" too."""
    country: Several
    """As for `party`: a Wikidata id, a whole name, else whole words of one, or "unknown"."""
    party: Several
    office: Several
    """A Wikidata id, whole words of a name, or "unknown"."""
    born_from: int | None
    born_to: int | None
    max_followers: int | None
    needs_review: bool
    """Only ambiguous accounts, and people whose pronouns disagree with their stated gender."""


class Filters(AttributeFilters, total=False):
    """With the two whose names, beside a list of accounts, say how to read that list."""

    platform: Several
    min_followers: int | None


class Bounds(NamedTuple):
    """Both ends are included."""

    low: int | None
    high: int | None


class Order(NamedTuple):
    column: str
    descending: bool


@dataclass(frozen=True)
class CheckedFilters:
    name: str
    platforms: tuple[str, ...]
    facets: Mapping[str, tuple[str, ...]]
    """The values chosen, for each facet that has any."""
    occupations: tuple[str, ...]
    born: Bounds
    followers: Bounds
    needs_review: bool
    affiliations: Mapping[str, tuple[str, ...]]
    """What was typed, for each of country, party and office that has any."""
    items: Collection[str] | None = None
    """Only these, such as the celebrities of a user's list."""

    @property
    def needs_attributes(self) -> bool:
        return bool(
            self.facets or self.occupations or self.affiliations or self.born != (None, None)
        )


def check_filters(filters: Filters) -> CheckedFilters:
    if strangers := set(filters) - set(Filters.__annotations__):
        raise InputError(
            f"Unknown filter {min(strangers)!r}. Use {', '.join(Filters.__annotations__)}."
        )
    return CheckedFilters(
        name=searchable(filters.get("name") or ""),
        platforms=tuple(platform_named(name).name for name in listed(filters.get("platform"))),
        facets={
            facet: tuple(choose(text, (*values, UNKNOWN), facet) for text in chosen)
            for facet, values in FACETS.items()
            if (chosen := listed(filters.get(facet)))
        },
        occupations=tuple(map(searchable, listed(filters.get("occupation")))),
        born=_bounds(filters, "born_from", "born_to", flag="--birth-year"),
        followers=_bounds(filters, "min_followers", "max_followers"),
        needs_review=filters.get("needs_review", False),
        affiliations={
            name: tuple(map(searchable, [given] if isinstance(given, str) else given))
            for name in AFFILIATIONS
            if listed(given := filters.get(name) or ())
        },
    )


def order_of(sort: str) -> Order:
    """A column, and optionally :asc or :desc. Followers descend unless told; the rest ascend."""
    name, _, direction = sort.partition(":")
    if name.startswith("-"):
        name, direction = name[1:], direction or "desc"
    column = choose(name, SORTS, "sort column")
    if not direction:
        return Order(column, descending=column == "followers")
    return Order(column, descending=choose(direction, ("asc", "desc"), "direction") == "desc")


def dimensions_of(by: Several) -> tuple[str, ...]:
    chosen = dict.fromkeys(choose(name, DIMENSIONS, "column to count by") for name in listed(by))
    if not chosen:
        raise InputError(f"Name a column to count by: {', '.join(DIMENSIONS)}.")
    return tuple(chosen)


def address_of(text: str) -> Address:
    """A handle, a profile's URL, or "platform:handle" as our own listings spell an account."""
    return parse_address(searchable(text))


def keys_of(address: Address) -> list[AccountKey]:
    """On its platform, or else on each, since each compares handles by its own rule."""
    platforms = [address.platform] if address.platform else PLATFORMS
    return [AccountKey.of(platform, address.handle, address.id) for platform in platforms]


def searchable(text: str) -> str:
    """Refuse what a database would: a NUL, bytes that are not text, or an endless pattern."""
    if len(text) > _LONGEST_TEXT or re.search("[\0\ud800-\udfff]", text):
        raise InputError(
            f"Cannot search for {text[:30]!r}: give plain text of up to {_LONGEST_TEXT} characters."
        )
    return text.strip()


def _bounds(filters: Mapping[str, Any], *ends: str, flag: str | None = None) -> Bounds:
    low, high = map(filters.get, ends)
    named = " and ".join(dict.fromkeys(option(end, flag=flag) for end in ends))
    if max(abs(low or 0), abs(high or 0)) > _LARGEST_NUMBER:
        raise InputError(f"The range of {named} is too large.")
    if low is not None and high is not None and low > high:
        raise InputError(
            f"The range of {named} runs backwards, from {low} to {high}. Swap its ends."
        )
    return Bounds(low, high)
