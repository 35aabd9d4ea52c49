"""Taking accounts into the store, so that one account stays one row however it is named."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, and_, bindparam, exists, false, func, literal, or_, select, true

from ...core.attributes import Status
from ...core.records import GivenAccount
from ..schema import account, listing
from ..statements import chunks, is_among
from ..store import Store, begin_writing
from .facts import settle
from .forgotten import Forgotten
from .queue import UNCHECKED, Priority

Row = dict[str, Any]


def enqueue(store: Store, accounts: Iterable[GivenAccount], *, only_update: bool = False) -> int:
    """Add new accounts to the queue and update known ones. Returns how many were new."""
    added = 0
    for chunk in chunks(accounts, 20_000):
        with store.connect() as connection:
            forgotten = Forgotten(connection)
            known = KnownRows(connection, chunk)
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


class KnownRows:
    """The stored rows that some incoming accounts could be, edited in memory and then saved."""

    def __init__(self, connection: Connection, incoming: Sequence[GivenAccount]) -> None:
        def named(column: str) -> Any:
            values = {getattr(each, column) for each in incoming} - {None}
            return is_among(connection, account.c[column], values)

        nameless = and_(~account.c.handle_is_given, ~account.c.id_is_given)
        query = account.select().where(
            or_(named("handle_key"), named("platform_id"), and_(named("pinned_item"), nameless))
        )
        self._connection = connection
        self._stored = {
            row["id"]: row for row in connection.execute(query.order_by(account.c.id)).mappings()
        }
        self._rows: list[Row] = [dict(row) for row in self._stored.values()]
        self._duplicates: set[int] = set()
        self._by_name: dict[tuple[str, str, str], Row] = {}
        for row in self._rows:
            self._remember(row)

    def take(self, incoming: GivenAccount, *, only_update: bool = False) -> None:
        row = self._find(incoming)
        if row is None:
            if only_update:
                return
            row = dict.fromkeys(account.c.keys()) | UNCHECKED
            row |= dict.fromkeys(("handle_is_given", "id_is_given", "pin_is_correction"), False)
            row |= {"platform": incoming.platform, "provisional": True}
            self._rows.append(row)
        _merge(incoming, row)
        self._remember(row)

    def save(self) -> int:
        """Returns how many rows were new."""
        new = []
        changes: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        touched = {self._stored[id_]["item"] for id_ in self._duplicates}
        for row in self._rows:
            if row["id"] is None:
                new.append({name: value for name, value in row.items() if name != "id"})
            elif row != (stored := self._stored[row["id"]]):
                # Only what changed is written: a worker may have checked the account meanwhile.
                changed = {name: value for name, value in row.items() if value != stored[name]}
                changes[tuple(changed)].append(changed | {"row": row["id"]})
                touched.add(stored["item"])
        connection = self._connection
        if new:
            connection.execute(account.insert(), new)
        for rows in changes.values():
            connection.execute(account.update().where(account.c.id == bindparam("row")), rows)
        connection.execute(
            account.delete().where(is_among(connection, account.c.id, self._duplicates))
        )
        begin_writing(connection)
        settle(connection, touched - {None})
        return len(new)

    def _remember(self, row: Row) -> None:
        nameless = not (row["handle_is_given"] or row["id_is_given"])
        for column in ("pinned_item",) if nameless else ("handle_key", "platform_id"):
            name = (row["platform"], column, row[column])
            outranked = column == "platform_id" and not row["id_is_given"] and name in self._by_name
            if row[column] and not outranked:
                self._by_name[name] = row

    def _named(self, incoming: GivenAccount, column: str) -> Row | None:
        value = getattr(incoming, column)
        row = self._by_name.get((incoming.platform, column, value))
        return row if row and row[column] == value else None

    def _find(self, incoming: GivenAccount) -> Row | None:
        by_handle, by_id = self._named(incoming, "handle_key"), self._named(incoming, "platform_id")
        if not (incoming.handle_key and incoming.platform_id):
            named = incoming.handle_key or incoming.platform_id
            return (by_handle or by_id) if named else self._named(incoming, "pinned_item")
        # Only a given id proves a rename, or that the handle has changed hands.
        by_id = by_id if by_id and by_id["id_is_given"] else None
        by_handle = by_handle if by_handle and not by_handle["id_is_given"] else None
        if by_id and by_handle and by_id["id"] and by_handle["id"]:
            # Two rows turn out to be one account. Keep the one that was corrected, if any.
            keep, drop = (
                (by_handle, by_id) if by_handle["pin_is_correction"] else (by_id, by_handle)
            )
            self._duplicates.add(drop["id"])
            return keep
        return by_id or by_handle


def _merge(incoming: GivenAccount, row: Row) -> None:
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
