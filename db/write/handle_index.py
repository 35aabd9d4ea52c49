"""The local copy of all of a platform's handles and ids on Wikidata, one for each source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import batched
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, and_, exists, false, func, or_, select

from ...core.identity import AccountKey
from ...core.platforms import Platform
from ...core.records import Listing
from ..schema import account, handle_index, listing
from ..statements import is_among
from ..store import Store, begin_writing
from .bulk import by_field, insert_columns
from .forgotten import Forgotten


class IndexHits(Struct, frozen=True, gc=False):
    """The listings that share an account's id, and those that share its handle."""

    by_id: Sequence[Listing]
    by_handle: Sequence[Listing]


class StoredIndex(NamedTuple):
    id: int
    loaded_at: datetime
    lacks_ids_since: datetime | None


def stored_indexes(store: Store, source: str) -> dict[str, StoredIndex]:
    """By platform."""
    query = select(handle_index.c.platform, *handle_index.c[StoredIndex._fields])
    with store.connect() as connection:
        rows = connection.execute(query.where(handle_index.c.source == source))
        return {platform: StoredIndex(*fields) for platform, *fields in rows}


@contextmanager
def replace_index(
    store: Store,
    platform: Platform,
    source: str,
    listings: Iterable[Listing],
    now: datetime,
    lacks_ids_since: datetime | None,
) -> Iterator[tuple[Connection, int]]:
    """Yields the new index, not yet committed. An exception keeps the old one."""
    with store.write() as connection:
        index_id = _emptied_index(
            connection, platform.name, source, loaded_at=now, lacks_ids_since=lacks_ids_since
        )
        forgotten = Forgotten(connection)
        for chunk in batched(forgotten.screen(platform, listings), 20_000, strict=False):
            columns = by_field(Listing, chunk)
            columns["handle_key"] = [each and platform.key(each) for each in columns["handle"]]
            insert_columns(connection, listing, columns, index_id=index_id, contested=False)
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE listing")
        yield connection, index_id


def _emptied_index(
    connection: Connection, platform: str, source: str, **times: datetime | None
) -> int:
    # The id is kept, because other workers hold it.
    this = and_(handle_index.c.platform == platform, handle_index.c.source == source)
    renew = handle_index.update().where(this).values(times)
    add = handle_index.insert().values(platform=platform, source=source, **times)
    index_id = connection.scalar(renew.returning(handle_index.c.id))
    if index_id is None:
        return connection.execute(add.returning(handle_index.c.id)).scalar_one()
    connection.execute(listing.delete().where(listing.c.index_id == index_id))
    return index_id


def drop_other_indexes(store: Store, source: str, loaded_before: datetime) -> None:
    """Every new dump is a source of its own, so their indexes would pile up."""
    old = and_(handle_index.c.source != source, handle_index.c.loaded_at < loaded_before)
    with store.connect() as connection:
        if ids := connection.scalars(select(handle_index.c.id).where(old)).all():
            begin_writing(connection)
            connection.execute(listing.delete().where(listing.c.index_id.in_(ids)))
            connection.execute(handle_index.delete().where(handle_index.c.id.in_(ids)))
            connection.commit()


def losses(connection: Connection, platform: str, index_id: int) -> tuple[int, int]:
    """How many matched accounts the index lacks (0 unless one of them is queued), of how many."""

    def listed(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return exists().where(listing.c.index_id == index_id, *conditions)

    kept = or_(
        listed(listing.c.platform_id == account.c.platform_id),
        listed(listing.c.handle_key == account.c.handle_key, ~listing.c.ended),
    )
    matched = select(func.count(), func.count(account.c.priority)).where(
        account.c.platform == platform, account.c.item.is_not(None), account.c.pinned_item.is_(None)
    )
    lost, lost_and_queued = connection.execute(matched.where(~kept)).one()
    return lost if lost_and_queued else 0, connection.execute(matched).one()[0]


def look_up(
    connection: Connection,
    index_id: int,
    keys: Sequence[AccountKey],
    *,
    contested: bool = True,
) -> list[IndexHits]:
    def listings_by(name: str, values: set[str | None]) -> dict[str | None, list[Listing]]:
        query = select(listing.c[name].label("value"), *listing.c[Listing.__struct_fields__]).where(
            listing.c.index_id == index_id,
            is_among(connection, listing.c[name], sorted(filter(None, values))),
        )
        found = defaultdict(list)
        for value, *fields in connection.execute(
            query if contested else query.where(~listing.c.contested)
        ).all():
            found[value].append(Listing(*fields))
        return found

    ids, handles = [key.possible_id for key in keys], [key.handle_key for key in keys]
    by_id, by_handle = listings_by("platform_id", set(ids)), listings_by("handle_key", set(handles))
    return [
        IndexHits(by_id.get(id_, ()), by_handle.get(handle, ()))
        for id_, handle in zip(ids, handles, strict=True)
    ]


def mark_contested(connection: Connection, key: AccountKey) -> None:
    """In every source's index."""
    indexes = select(handle_index.c.id).where(handle_index.c.platform == key.platform)
    names = {"platform_id": key.possible_id, "handle_key": key.handle_key}
    named = or_(false(), *(listing.c[name] == value for name, value in names.items() if value))
    contested = listing.update().where(listing.c.index_id.in_(indexes), named)
    connection.execute(contested.values(contested=True))
