"""The typed records that every source yields and the store keeps.

Those made for every account are Structs, which are several times quicker to make than named tuples.
"""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from .attributes import AFFILIATIONS, FamousFor, Gender, Kind, MatchedBy, Status
from .identity import AccountKey


class GivenAccount(NamedTuple):
    """An account as the user's files describe it."""

    platform: str
    handle: str | None = None
    handle_key: str | None = None
    platform_id: str | None = None
    pinned_item: str | None = None
    followers: int | None = None
    verified: bool | None = None
    provisional: bool = False

    @property
    def key(self) -> AccountKey:
        return AccountKey(self.platform, self.handle_key, self.platform_id)


class QueuedAccount(Struct, frozen=True, gc=False, eq=False):
    """An account that a worker has claimed. The handle and the id are only those given."""

    id: int
    platform: str
    handle_key: str | None
    platform_id: str | None
    pinned_item: str | None
    pin_is_correction: bool
    provisional: bool
    failed_before: bool
    learnt_id: str | None
    """The id that Wikidata gave at the last match."""
    rivals: tuple[str, ...]
    """The candidates, if it is ambiguous."""
    item: str | None
    """The stored match, whose kind and revision follow."""
    kind: str | None
    revision: int | None

    @property
    def key(self) -> AccountKey:
        return AccountKey(self.platform, self.handle_key, self.platform_id)


class Verdict(Struct, frozen=True, gc=False):
    """The outcome of checking an account, with the handle and id that Wikidata lists for it."""

    status: Status
    item: str | None = None
    matched_by: MatchedBy | None = None
    candidates: tuple[str, ...] | None = None
    handle: str | None = None
    platform_id: str | None = None
    error: str | None = None
    conflict: bool = False
    """Ambiguous because the handle is one candidate's and the id another's."""


class Listing(Struct, frozen=True, gc=False):
    """One statement on Wikidata that an item owns an account."""

    item: str
    handle: str | None
    platform_id: str | None = None
    ended: bool = False


UNMAPPED_GENDER = "unmapped"
"""Stands among an item's genders for a statement that has ended, or that the rules do not map."""

YEAR_PRECISION = 9
"""The coarsest precision of a date that still tells its year."""


class Year(NamedTuple):
    """A best-ranked date, cut to its year. Negative years are BCE."""

    year: int
    precision: int
    """As on Wikidata: 11 a day, 10 a month, 9 a year, 8 a decade, 7 a century."""


class Fact(NamedTuple):
    """A value, itself an item, of one of the properties that are kept."""

    property: str
    value: str
    ended: bool = False


class Item(Struct, frozen=True, gc=False, array_like=True):
    """What Wikidata says of one item: best-ranked values only, sorted, so that sources agree."""

    id: str
    label: str | None = None
    description: str | None = None
    classes: tuple[str, ...] = ()
    occupations: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    sports: tuple[str, ...] = ()
    genders: tuple[str, ...] = ()
    births: tuple[Year, ...] = ()
    deaths: tuple[Year, ...] = ()
    wikipedia_title: str | None = None
    revision: int | None = None
    facts: tuple[Fact, ...] = ()
    """Of any rank but deprecated. Each property's values are in their order of precedence."""

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.classes + self.occupations + self.genres + self.sports

    def affiliations(self, attribute: str) -> list[Fact]:
        """The facts behind the column `country`, `party` or `office`."""
        for name in AFFILIATIONS[attribute]:
            if found := [each for each in self.facts if each.property == name and not each.ended]:
                return found
        return []


class Concept(NamedTuple):
    """An item that a celebrity points to, such as an occupation, with the classes above it."""

    id: str
    label: str | None = None
    parents: tuple[str, ...] = ()


class PronounCounts(NamedTuple):
    he: int
    she: int


class ArticleState(StrEnum):
    UNREAD = "unread"
    READ = "read"
    MISSING = "missing"
    ELSEWHERE = "elsewhere"
    """The title leads to a page or a section about another subject, or to a list of namesakes."""


class OwedArticle(NamedTuple):
    item: str
    title: str
    label: str | None = None
    revision: int | None = None
    """Of the text that was last counted."""


class Article(NamedTuple):
    """What reading an item's Wikipedia article gave."""

    state: ArticleState
    revision: int | None = None
    pronouns: PronounCounts | None = None
    """None for a page that was read before and has not changed."""


class Ruling[Value](NamedTuple):
    """A rule's answer, with the reason that `show` and the explorer give for it."""

    value: Value | None
    reason: str


class Celebrity(Struct, frozen=True, gc=False):
    """The attributes that the rules derive from an item and its article."""

    wikidata: str
    name: str | None
    kind: Kind
    birth_year: int | None
    death_year: int | None
    gender: Gender | None
    stated_gender: Gender | None
    pronoun_gender: Gender | None
    famous_for: FamousFor | None
    famous_for_reason: str | None
    country: str | None = None
    party: str | None = None
    office: str | None = None
