"""What a user means by the word after `show`, `correct` or `forget`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..core.errors import InputError
from ..core.platforms import DEFAULT_PLATFORM, PLATFORMS, Address, platform_named
from ..core.records import Account
from ..db.read import profile
from ..db.read.filters import address_of
from ..db.store import Store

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

    def keys(self) -> list[Account]:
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
            Account(name, handle, handle and PLATFORMS[name].key(handle), id_)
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
