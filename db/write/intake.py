"""Taking accounts into the store, so that one account stays one row however it is named."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import batched
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    Connection,
    Select,
    and_,
    exists,
    false,
    func,
    literal,
    select,
    true,
)

from ...core.attributes import Status
from ...core.identity import AccountIndex, AccountKey, same_accounts
from ...core.records import GivenAccount
from ..schema import account, listing
from ..statements import could_be, is_among
from ..store import Store, begin_writing
from .bulk import by_column, insert_columns, update_columns
from .facts import settle
from .forgotten import Forgotten
from .queue import UNCHECKED, Priority

Row = dict[str, Any]

_NEW_ROW: Row = (
    dict.fromkeys(account.c.keys())
    | UNCHECKED
    | {"handle_is_given": False, "id_is_given": False, "pin_is_correction": False}
    | {"provisional": True}
)
_GIVEN = [name for name in _NEW_ROW if name != "id"]
_given_values = itemgetter(*_GIVEN)


def enqueue(store: Store, accounts: Iterable[GivenAccount], *, only_update: bool = False) -> int:
    """Add new accounts to the queue and update known ones. Returns how many were new."""
    added = 0
    for chunk in batched(accounts, 20_000, strict=False):
        with store.connect() as connection:
            forgotten = Forgotten(connection)
            known = _Intake(connection, chunk)
            for incoming in chunk:
                if not forgotten.covers(incoming):
                    known.take(incoming, only_update=only_update)
            added += known.save()
            connection.commit()
    return added


def enqueue_listed(store: Store, index_id: int, platform: str) -> int:
    """Queue every current handle of an index. Returns how many were new."""
    on_platform = account.c.platform == platform
    columns = {
        "platform": literal(platform),
        "handle": func.min(listing.c.handle),
        "handle_key": listing.c.handle_key,
        "handle_is_given": true(),
        "id_is_given": false(),
        "provisional": false(),
        "pin_is_correction": false(),
        "status": literal(Status.PENDING.value),
        "priority": literal(Priority.NEW.value),
    }
    new = (
        select(*columns.values())
        .where(
            listing.c.index_id == index_id,
            listing.c.handle_key.is_not(None),
            ~listing.c.ended,
            ~exists().where(on_platform, account.c.handle_key == listing.c.handle_key),
            ~exists().where(
                on_platform, account.c.id_is_given, account.c.platform_id == listing.c.platform_id
            ),
        )
        .group_by(listing.c.handle_key)
        # Batches then cover runs of neighbouring items, which keeps their writes close together.
        .order_by(func.min(listing.c.item))
    )
    with store.connect() as connection:
        insert = account.insert().from_select(list(columns), new)
        added = connection.execute(insert.execution_options(preserve_rowcount=True)).rowcount
        connection.commit()
    return added


def merge_duplicates(connection: Connection, items: Collection[str]) -> set[int]:
    """Make one row of those that Wikidata has shown to be one account. Returns the rows dropped.

    An account that the user's files name by two handles, an old and a new one, keeps a row for
    each, so that both can be looked up.
    """
    with_several = (
        select(account.c.item)
        .where(is_among(connection, account.c.item, sorted(items)))
        .group_by(account.c.item, account.c.platform)
        .having(func.count() > 1)
    )
    query = account.select().where(account.c.item.in_(with_several.correlate(None)))
    # A row that another worker holds is merged when that worker records it.
    stored = _EditedRows(connection, query.with_for_update(skip_locked=True))
    rows = stored.rows
    for place, first in enumerate(same_accounts(list(map(_key, rows)))):
        one, other = rows[first], rows[place]
        handles = {_given_handle(one), _given_handle(other)} - {None}
        if place != first and one["item"] == other["item"] and len(handles) < 2:
            stored.absorb(one, other)
    if stored.duplicates:
        stored.save()
    return stored.duplicates


class _EditedRows:
    """Some stored accounts, edited in memory and then saved."""

    def __init__(self, connection: Connection, query: Select[*tuple[Any, ...]]) -> None:
        self._connection = connection
        found = connection.execute(query.order_by(account.c.id)).mappings()
        self._stored = {row["id"]: row for row in found}
        self.rows: list[Row] = [dict(row) for row in self._stored.values()]
        self.duplicates: set[int] = set()

    def absorb(self, row: Row, duplicate: Row) -> None:
        """Keep all that the user said of either, and a correction above all."""
        if _given_handle(duplicate) and not _given_handle(row):
            row |= {name: duplicate[name] for name in ("handle", "handle_key", "handle_is_given")}
        if duplicate["id_is_given"] and not row["id_is_given"]:
            row |= {"platform_id": duplicate["platform_id"], "id_is_given": True}
        if _pin_rank(duplicate) > _pin_rank(row):
            match = (*UNCHECKED, "pinned_item", "pin_is_correction")
            row |= {name: duplicate[name] for name in match}
            row["candidates"] = row["candidates"] and tuple(row["candidates"])
        for column in ("followers", "verified"):
            row[column] = max({row[column], duplicate[column]} - {None}, default=None)
        row["provisional"] = row["provisional"] and duplicate["provisional"]
        duplicate["absorbed"] = True
        self.duplicates |= {duplicate["id"]} - {None}

    def save(self) -> int:
        """Returns how many rows were new."""
        new = []
        changes: dict[tuple[str, ...], list[tuple[object, ...]]] = defaultdict(list)
        touched = {self._stored[id_]["item"] for id_ in self.duplicates}
        for row in self.rows:
            if "absorbed" in row:
                continue
            if row["id"] is None:
                new.append(_given_values(row))
            elif row != (stored := self._stored[row["id"]]):
                # Only what changed is written: a worker may have checked the account meanwhile.
                changed = {name: value for name, value in row.items() if value != stored[name]}
                changes["id", *changed].append((row["id"], *changed.values()))
                touched.add(stored["item"])
        connection = self._connection
        insert_columns(connection, account, by_column(_GIVEN, new))
        for names, rows in changes.items():
            update_columns(connection, account, ["id"], by_column(names, rows))
        connection.execute(
            account.delete().where(is_among(connection, account.c.id, self.duplicates))
        )
        begin_writing(connection)
        settle(connection, touched - {None})
        return len(new)


class _Intake(_EditedRows):
    """The stored rows that some incoming accounts could be, and the new ones."""

    def __init__(self, connection: Connection, incoming: Sequence[GivenAccount]) -> None:
        keys = [AccountKey(each.platform, each.handle_key, each.platform_id) for each in incoming]
        keys += [AccountKey(key.platform, key.id) for key in keys if key.id]
        pins = {each.pinned_item for each in incoming} - {None}
        pinned = and_(
            is_among(connection, account.c.pinned_item, pins),
            ~account.c.handle_is_given,
            ~account.c.id_is_given,
        )
        super().__init__(connection, account.select().where(could_be(connection, keys) | pinned))
        # Only a given id proves a rename, or that the handle has changed hands.
        self._given, self._learnt = AccountIndex[Row](), AccountIndex[Row]()
        self._nameless: dict[tuple[str, str | None], Row] = {}
        for row in self.rows:
            self._remember(row)

    def take(self, incoming: GivenAccount, *, only_update: bool = False) -> None:
        row = self._find(incoming)
        if row is None:
            if only_update:
                return
            row = _NEW_ROW | {"platform": incoming.platform}
            self.rows.append(row)
        elif not incoming.platform_id and incoming.handle_key != row["handle_key"]:
            incoming = incoming._replace(handle_key=None)  # It was an id, so this is no rename.
        _update(row, incoming)
        self._remember(row)

    def _remember(self, row: Row) -> None:
        key = _key(row)
        if not (row["handle_is_given"] or row["id_is_given"]):
            self._nameless[row["platform"], row["pinned_item"]] = row
        elif row["id_is_given"]:
            self._given.add(key, row)
        else:
            self._given.add(key._replace(id=None), row)
            self._learnt.add(key._replace(handle_key=None), row)

    def _find(self, incoming: GivenAccount) -> Row | None:
        key = AccountKey(incoming.platform, incoming.handle_key, incoming.platform_id)
        if not (key.handle_key or key.id):
            return self._nameless.get((key.platform, incoming.pinned_item))
        row = _current(self._given, key) or (None if all(key) else _current(self._learnt, key))
        if not key.id:
            return row
        # The id ties in the rows that had only the handle, or the id in place of a handle.
        for handle in filter(None, (key.handle_key, key.id)):
            other = _current(self._given, AccountKey(key.platform, handle))
            if not other or other is row or other["id_is_given"] or other["handle_key"] != handle:
                continue
            if handle != key.handle_key:
                if other["platform_id"] != key.id and (other["platform_id"] or other["item"]):
                    continue  # The digits have proved to be a handle.
                other |= {"handle": None, "handle_key": None, "handle_is_given": False}
                other["priority"] = Priority.NEW
            if row:
                self.absorb(row, other)
            row = row or other
        return row


def _key(row: Row) -> AccountKey:
    return AccountKey(row["platform"], row["handle_key"], row["platform_id"])


def _given_handle(row: Row) -> str | None:
    is_handle = row["handle_is_given"] and row["handle_key"] != row["platform_id"]
    return row["handle_key"] if is_handle else None


def _pin_rank(row: Row) -> tuple[bool, bool]:
    return row["pin_is_correction"], bool(row["pinned_item"])


def _current(index: AccountIndex[Row], key: AccountKey) -> Row | None:
    """The index still holds the names that a row has lost since it was added."""
    row = index.find(key)
    if row is None or "absorbed" in row:
        return None
    by_handle = key.handle_key and key.handle_key == row["handle_key"]
    return row if by_handle or key.possible_id == (row["platform_id"] or "") else None


def _update(row: Row, incoming: GivenAccount) -> None:
    if incoming.handle_key:
        if incoming.handle_key != row["handle_key"]:
            row |= {"priority": Priority.NEW, "handle": incoming.handle}
        row |= {"handle_key": incoming.handle_key, "handle_is_given": True}
    if incoming.platform_id:
        if row["platform_id"] not in (None, incoming.platform_id):
            row |= UNCHECKED  # The match was to whoever had the handle before.
        if row["platform_id"] is None:
            row["priority"] = Priority.NEW
        row |= {"platform_id": incoming.platform_id, "id_is_given": True}
    if incoming.pinned_item not in (None, row["pinned_item"]) and not row["pin_is_correction"]:
        row |= UNCHECKED | {"pinned_item": incoming.pinned_item}
    for column in ("followers", "verified"):
        if (value := getattr(incoming, column)) is not None:
            row[column] = value
    row["provisional"] = row["provisional"] and incoming.provisional
