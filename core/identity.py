"""When two mentions of an account, or of a Wikidata item, are the same."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .platforms import PLATFORMS

ITEM_ID = r"(?i)(?:wd:|(?:https?://)?(?:www\.|m\.)?wikidata\.org/\w+/)?(Q[1-9][0-9]*)/?(?:[?#].+)?"
"""An item as people write it. Python and polars read this pattern alike."""


def item_id(text: str) -> str | None:
    """Such as "Q42", from an item's id in either case or from its URL."""
    match = re.fullmatch(ITEM_ID, text.strip())
    return match[1].upper() if match else None


class AccountKey(NamedTuple):
    """One mention of an account: a platform with a handle, an id or both."""

    platform: str
    handle_key: str | None
    id: str | None = None

    @classmethod
    def of(cls, platform: str, handle: str | None, id_: str | None = None) -> AccountKey:
        return cls(platform, handle and PLATFORMS[platform].key(handle), id_)

    @property
    def possible_id(self) -> str | None:
        """The id, or else a handle of digits alone, since lists often mix ids among handles."""
        return self.id or (self.handle_key if (self.handle_key or "").isdecimal() else None)


class AccountIndex[Value]:
    """Known accounts, found by any mention. Of those that shared a handle, the last has it."""

    def __init__(self, accounts: Iterable[tuple[AccountKey, Value]] = ()) -> None:
        self._by_id: dict[tuple[str, str | None], Value] = {}
        self._by_handle: dict[tuple[str, str | None], tuple[str | None, Value]] = {}
        for key, value in accounts:
            self.add(key, value)

    def add(self, key: AccountKey, value: Value) -> None:
        if key.id:
            self._by_id[key.platform, key.id] = value
        if key.handle_key:
            self._by_handle[key.platform, key.handle_key] = key.id, value

    def find(self, key: AccountKey) -> Value | None:
        """By id, else by handle unless that is known under another id, else by digits as an id."""
        platform, handle_key, id_ = key
        if id_ and (found := self._by_id.get((platform, id_))) is not None:
            return found
        if (holder := self._by_handle.get((platform, handle_key))) and not (id_ and holder[0]):
            return holder[1]
        return self._by_id.get((platform, key.possible_id))


def same_accounts(keys: Sequence[AccountKey]) -> list[int]:
    """For each mention, the place of the fullest mention of the same account."""
    index, places = AccountIndex[int](), list(range(len(keys)))
    # Mentions with both a handle and an id go first, because they tie the others together.
    for place in sorted(places, key=lambda each: (not keys[each].id, not keys[each].handle_key)):
        if (found := index.find(keys[place])) is not None:
            places[place] = found
        if found is None or all(keys[place]):
            index.add(keys[place], places[place])
    return places
