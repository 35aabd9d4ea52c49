"""Finding accounts: the many of a user's list, or the one that a typed word means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection, select

from ...core.attributes import Status
from ...core.errors import InputError, option
from ...core.folding import name_key
from ...core.identity import AccountIndex, AccountKey, item_id
from ...core.platforms import DEFAULT_PLATFORM, PLATFORMS, Address, platform_named
from ..schema import account, celebrity
from ..statements import Rows, column_types, could_be, is_among
from ..store import Store
from ..views import celebrities
from .filters import address_of, keys_of
from .profile import StoredAccount, load_accounts

_COLUMNS = {"status": str, **column_types(celebrities)}
_MOST_NAMESAKES = 20
_Match = tuple[AccountKey, str, str | None]
"""A stored account, with its status and item."""


def look_up(store: Store, keys: Sequence[AccountKey], pins: Sequence[str | None] = ()) -> Rows:
    """A row for each key: its account's status, null if it is not stored, then the view's columns.

    `pins` has the item that the user's list gives beside each, which serves if the key finds none.
    """
    with store.connect() as connection:
        matches = _matches(connection, keys, pins or [None] * len(keys))
        items = {item for _, item in matches if item}
        rows = connection.execute(celebrities.where(is_among(connection, celebrity.c.item, items)))
        attributes = {row[0]: row for row in rows.all()}
    blank = [None] * (len(_COLUMNS) - 1)
    return Rows(
        _COLUMNS,
        [
            (status or Status.MATCHED.value, *attributes[item])
            if item in attributes
            else (status, *blank)
            for status, item in matches
        ],
    )


def items_of(store: Store, keys: Sequence[AccountKey], pins: Sequence[str | None]) -> Rows:
    """The `wikidata` column of `look_up`, which needs no attribute to be read."""
    with store.connect() as connection:
        items = [item for _, item in _matches(connection, keys, pins)]
        among = is_among(connection, celebrity.c.item, set(items) - {None})
        stored = set(connection.scalars(select(celebrity.c.item).where(among)))
    return Rows({"wikidata": str}, [(item if item in stored else None,) for item in items])


def _matches(
    connection: Connection, keys: Sequence[AccountKey], pins: Sequence[str | None]
) -> list[tuple[str | None, str | None]]:
    """Each key's status and item."""
    pinned = is_among(connection, account.c.pinned_item, set(pins) - {None})
    query = select(
        *account.c["platform", "handle_key", "platform_id", "pinned_item", "status", "item"]
    ).where(could_be(connection, keys) | pinned)
    index, by_pin = AccountIndex[_Match](), {}
    rows: Sequence[Any] = connection.execute(query.order_by(account.c.id)).all()
    for platform, handle_key, id_, pin, status, item in rows:
        index.add(key := AccountKey(platform, handle_key, id_), (key, status, item))
        if pin:
            by_pin[platform, pin] = status, item
    return [
        _match(index, key) or by_pin.get((key.platform, pin)) or (None, pin)
        for key, pin in zip(keys, pins, strict=True)
    ]


def _match(index: AccountIndex[_Match], key: AccountKey) -> tuple[str, str | None] | None:
    """As in `enrich`, one celebrity's handle beside another's id is ambiguous until corrected."""
    if not (found := index.find(key)):
        return None
    if found[0] != key and all(key) and (holder := index.find(key._replace(id=None))):
        theirs, _, item = holder
        if theirs == key:
            return holder[1:]
        if theirs.handle_key == key.handle_key and len({item, found[2]} - {None}) == 2:
            return Status.AMBIGUOUS.value, None
    return found[1:]


@dataclass(frozen=True)
class Target:
    """What the word after `show`, `correct` or `forget` names in the store."""

    text: str
    store: str
    address: Address
    accounts: Sequence[StoredAccount]
    items: Sequence[str]

    def missing(self) -> InputError:
        return InputError(
            f"The store at {self.store} has no {self.text!r}. Only popular accounts that "
            f"`entourage enrich` was given are stored. To search, use `celebrities` with "
            f"{option('name')}."
        )

    def single(self, *, stored: bool = True) -> Self:
        """Refuse a word that could mean several, since a change to the wrong one is a loss."""
        if stored and not (self.accounts or self.items):
            raise self.missing()
        names = [each.name for each in self.accounts]
        if len({each.platform for each in self.accounts}) > 1 or len(self.items) > 1:
            choices = ", ".join([*names, *self.items])
            raise InputError(f"{self.text!r} could mean several. Name one of: {choices}.")
        return self

    def keys(self) -> list[AccountKey]:
        """The accounts found, or else the one that the text would name."""
        if self.accounts or item_id(self.text):
            return [each.key for each in self.accounts]
        platform, handle, id_ = self.address
        key = AccountKey.of(platform or DEFAULT_PLATFORM, handle, id_)
        if not (id_ or PLATFORMS[key.platform].handle_pattern.fullmatch(key.handle_key or "")):
            raise InputError(
                f"{self.text!r} is not a handle on {key.platform}. Give a handle, or a person's "
                "Wikidata id, which `entourage show NAME` finds."
            )
        return [key._replace(id=key.possible_id)]


def resolve(store: Store, text: str, platform: str | None, *, by_name: bool = True) -> Target:
    """Read a handle, a profile's URL, a platform's id, a Wikidata id or else a whole name."""
    address = address_of(text)
    if platform and not address.platform:
        address = address._replace(platform=platform_named(platform).name)
    with store.connect() as connection:
        accounts = _accounts_at(connection, address)
        items = [*filter(None, [item_id(text), *(each.item for each in accounts)])]
        if by_name and not (accounts or items or address.platform):
            items = connection.scalars(
                select(celebrity.c.item)
                .where(celebrity.c.name_key == name_key(text.strip()))
                .order_by(celebrity.c.followers.desc().nulls_last(), celebrity.c.item)
                .limit(_MOST_NAMESAKES)
            ).all()
    return Target(text, store.location, address, accounts, list(dict.fromkeys(items)))


def _accounts_at(connection: Connection, address: Address) -> list[StoredAccount]:
    """The account on each platform, with any other row that the same word finds it under."""
    keys = keys_of(address)
    # Not every platform's ids are digits, so any word that is no stored handle is tried as one.
    as_ids = [AccountKey(key.platform, None, address.handle) for key in keys]
    rows = load_accounts(connection, could_be(connection, keys + as_ids))
    stored = AccountIndex((each.key, each.key) for each in sorted(rows))
    found = (stored.find(key) or stored.find(id_) for key, id_ in zip(keys, as_ids, strict=True))
    meant = AccountIndex((key, True) for key in found if key)
    return [each for each in rows if meant.find(each.key)]
