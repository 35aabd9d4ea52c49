"""The local copy of all of a platform's handles and ids on Wikidata, one for each source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, exists, false, func, or_, select

from ...core.platforms import Platform
from ...core.records import GivenAccount, Listing, QueuedAccount
from ..schema import account, handle_index, listing
from ..statements import chunks, is_among
from ..store import Store, begin_writing
from .forgotten import Forgotten


class Found(NamedTuple):
    """The listings that share an account's id, and those that share its handle."""

    by_id: Sequence[Listing]
    by_handle: Sequence[Listing]


class Losses(NamedTuple):
    lost: int
    matched: int


def find_index(store: Store, platform: str, source: str, loaded_since: datetime) -> int | None:
    with store.connect() as connection:
        return connection.scalar(
            select(handle_index.c.id).where(
                handle_index.c.platform == platform,
                handle_index.c.source == source,
                handle_index.c.loaded_at >= loaded_since,
            )
        )


@contextmanager
def replace_index(
    store: Store, platform: Platform, source: str, listings: Iterable[Listing], now: datetime
) -> Iterator[tuple[Connection, int]]:
    """Yields the new index, not yet committed. An exception keeps the old one."""
    with store.write() as connection:
        index_id = _emptied_index(connection, platform.name, source, now)
        forgotten = Forgotten(connection)
        for chunk in chunks(forgotten.screen(platform, listings), 20_000):
            rows = [
                each._asdict()
                | {"handle_key": each.handle and platform.key(each.handle)}
                | {"index_id": index_id, "contested": False}
                for each in chunk
            ]
            connection.execute(listing.insert(), rows)
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE listing")
        yield connection, index_id


def _emptied_index(connection: Connection, platform: str, source: str, now: datetime) -> int:
    # The id is kept, because other workers hold it.
    this = and_(handle_index.c.platform == platform, handle_index.c.source == source)
    renew = handle_index.update().where(this).values(loaded_at=now)
    add = handle_index.insert().values(platform=platform, source=source, loaded_at=now)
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


def losses(connection: Connection, platform: str, index_id: int) -> Losses:
    """How many matched accounts the index does not list; none unless one of them is queued."""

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
    return Losses(lost if lost_and_queued else 0, connection.execute(matched).one()[0])


def look_up(
    connection: Connection,
    index_id: int,
    accounts: Sequence[GivenAccount | QueuedAccount],
    *,
    contested: bool = True,
) -> list[Found]:
    def listings_by(name: str) -> dict[str | None, list[Listing]]:
        values = {getattr(each, name) for each in accounts} - {None}
        query = select(listing.c[name].label("value"), *listing.c[Listing._fields]).where(
            listing.c.index_id == index_id, is_among(connection, listing.c[name], values)
        )
        found = defaultdict(list)
        for value, *fields in connection.execute(
            query if contested else query.where(~listing.c.contested)
        ):
            found[value].append(Listing(*fields))
        return found

    by_id, by_handle = listings_by("platform_id"), listings_by("handle_key")
    return [
        Found(by_id.get(each.platform_id, ()), by_handle.get(each.handle_key, ()))
        for each in accounts
    ]


def mark_contested(connection: Connection, queued: QueuedAccount) -> None:
    connection.execute(listing.update().where(listings_of(queued)).values(contested=True))


def listings_of(each: GivenAccount | QueuedAccount) -> ColumnElement[bool]:
    """In every source's index."""
    index = handle_index.alias()
    indexes = select(index.c.id).where(index.c.platform == each.platform)
    return and_(listing.c.index_id.in_(indexes), shares_a_name(listing, each))


def shares_a_name(table: Table, each: GivenAccount | QueuedAccount) -> ColumnElement[bool]:
    names = {"platform_id": each.platform_id, "handle_key": each.handle_key}
    return or_(false(), *(table.c[name] == value for name, value in names.items() if value))
