"""The attributes of many accounts at once, in the order asked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, select

from ...core.attributes import Status
from ...core.errors import InputError
from ...core.platforms import DEFAULT_PLATFORM, PLATFORMS, Address, platform_named
from ...core.records import GivenAccount
from ..schema import account, celebrity
from ..statements import Rows, column_types, is_among
from ..store import Store
from ..views import celebrities
from . import profile
from .filters import address_of

COLUMNS = {"status": str, **column_types(celebrities)}


class Reference(NamedTuple):
    """An account as a user's list names it."""

    platform: str
    handle: str | None
    id: str | None = None
    wikidata: str | None = None

    @property
    def handle_key(self) -> str | None:
        return self.handle and PLATFORMS[self.platform].key(self.handle)


class _Match(NamedTuple):
    status: str | None
    item: str | None
    platform_id: str | None = None


def look_up(store: Store, references: Sequence[Reference]) -> Rows:
    """A row for each reference: its account's status, null if it is not stored, then the view."""
    with store.connect() as connection:
        matches = _matches(connection, references)
        items = {match.item for match in matches if match.item}
        rows = connection.execute(celebrities.where(is_among(connection, celebrity.c.item, items)))
        attributes = {row[0]: row for row in rows}
    blank = [None] * (len(COLUMNS) - 1)
    return Rows(
        COLUMNS,
        [
            (status or Status.MATCHED.value, *attributes[item])
            if item in attributes
            else (status, *blank)
            for status, item, _ in matches
        ],
    )


def _matches(connection: Connection, references: Sequence[Reference]) -> list[_Match]:
    keys = [reference.handle_key for reference in references]
    by_id = _index(connection, "platform_id", {reference.id for reference in references})
    by_handle = _index(connection, "handle_key", set(keys))
    by_pin = _index(connection, "pinned_item", {reference.wikidata for reference in references})

    def match(reference: Reference, key: str | None) -> _Match:
        platform, _, id_, wikidata = reference
        if found := by_id.get((platform, id_)):
            return found
        found = by_handle.get((platform, key))
        # A handle stored under another id is somebody else's.
        if found and not (id_ and found.platform_id):
            return found
        return by_pin.get((platform, wikidata)) or _Match(None, wikidata)

    return list(map(match, references, keys))


def _index(
    connection: Connection, column: str, values: Collection[str | None]
) -> dict[tuple[str, Any], _Match]:
    """Accounts by platform and that column. Of those that shared a handle, the newest has it."""
    if not (wanted := [value for value in values if value and "\0" not in value]):
        return {}
    rows = connection.execute(
        select(account.c.platform, account.c[column].label("value"), *account.c[_Match._fields])
        .where(is_among(connection, account.c[column], wanted))
        .order_by(account.c.id)
    )
    return {(row.platform, row.value): _Match._make(row[2:]) for row in rows}


_ITEM = re.compile(r"(?:https?://(?:www|m)\.wikidata\.org/\w+/)?(Q[1-9][0-9]*)", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    text: str
    store: str
    address: Address
    accounts: Sequence[profile.StoredAccount]
    items: Sequence[str]

    def missing(self) -> InputError:
        return InputError(
            f"The store at {self.store} has no {self.text!r}. Only popular accounts that "
            "`entourage enrich` was given are stored. To search, use "
            "`entourage celebrities --name TEXT`."
        )

    def single(self, *, stored: bool = True) -> Self:
        """Refuse a word that could mean several, since a change to the wrong one is a loss."""
        if stored and not (self.accounts or self.items):
            raise self.missing()
        names = [f"{each.platform}:{each.handle or each.platform_id}" for each in self.accounts]
        if len({each.platform for each in self.accounts}) > 1 or len(self.items) > 1:
            choices = ", ".join([*names, *self.items])
            raise InputError(f"{self.text!r} could mean several. Name one of: {choices}.")
        return self

    def keys(self) -> list[GivenAccount]:
        """The accounts found, or else the one that the text would name."""
        platform = self.address.platform or DEFAULT_PLATFORM
        named = [(each.platform, each.handle, each.platform_id) for each in self.accounts]
        if not (named or item_id(self.text)):
            key = PLATFORMS[platform].key(self.address.handle or "")
            if not (self.address.id or PLATFORMS[platform].handle_pattern.fullmatch(key)):
                raise InputError(
                    f"{self.text!r} is not a handle on {platform}. Give a handle, or a person's "
                    "Wikidata id, which `entourage show NAME` finds."
                )
            named = [(platform, self.address.handle, self.address.id)]
        return [
            GivenAccount(name, handle, handle and PLATFORMS[name].key(handle), id_)
            for name, handle, id_ in named
        ]


def item_id(text: str) -> str | None:
    match = _ITEM.fullmatch(text.strip())
    return match[1].upper() if match else None


def resolve(store: Store, text: str, platform: str | None, *, by_name: bool = True) -> Target:
    """Read a handle, a profile's URL, a platform's id, a Wikidata id or else a whole name."""
    address = address_of(text)
    if platform and not address.platform:
        address = address._replace(platform=platform_named(platform).name)
    accounts = profile.find_accounts(store, address)
    items = [*filter(None, [item_id(text), *(each.item for each in accounts)])]
    if by_name and not (accounts or items or address.platform):
        items = profile.items_named(store, text.strip())
    return Target(text, store.location, address, accounts, list(dict.fromkeys(items)))
