"""Erasing accounts and people, down to the bytes of a SQLite file."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, Table, and_, false, or_, select

from ...core.errors import StoreError
from ...core.identity import AccountIndex, AccountKey
from ..schema import account, celebrity, correction, download, forgotten, handle_index, listing
from ..sqlite_file import WAIT_SECONDS
from ..statements import could_be
from ..store import Store, begin_writing
from .facts import settle
from .forgotten import Forgotten, account_digests, item_digest
from .properties import drop_value

_KEY = account.c["platform", "handle_key", "platform_id"]
_READERS_WAIT_MS = 5000


def forget_accounts(store: Store, keys: Sequence[AccountKey]) -> int:
    """Returns how many were stored. One that is not is still kept out from now on."""
    # The id goes before the handle as the subject, since the handle may be somebody else's by now.
    return _forget(store, keys, None, account_digests(keys[0])[-1])


def forget_item(store: Store, item: str) -> int:
    """Erase an item with every account that is known to be its own. Returns their number."""
    return _forget(store, [], item, item_digest(item))


def readmit(store: Store, keys: Sequence[AccountKey], item: str | None) -> bool:
    """Let in again whatever was forgotten along with these. False if nothing was."""
    digests = [digest for key in keys for digest in account_digests(key)]
    digests += [item_digest(item)] if item else []
    subjects = select(forgotten.c.subject).where(forgotten.c.digest.in_(digests))
    with store.write() as connection:
        found = connection.scalars(subjects).all()
        if found:
            connection.execute(forgotten.delete().where(forgotten.c.subject.in_(found)))
            # Their listings were left out of the indexes, which must therefore be fetched again.
            connection.execute(
                handle_index.update().values(loaded_at=datetime.fromtimestamp(0, UTC))
            )
    return bool(found)


def _forget(store: Store, named: Sequence[AccountKey], item: str | None, subject: str) -> int:
    with store.connect() as connection:
        named = _without_lost_handles(connection, named)
        listed = listing.c.item == item if item else or_(*map(_listings_of, named))
        also = _listed_accounts(connection, listed, with_ended=bool(item))
        known = [*named, *_without_lost_handles(connection, also)]
        theirs = [account.c.item == item, account.c.pinned_item == item] if item else []
        theirs += [and_(account.c.platform == key.platform, _named(account, key)) for key in known]
        # One statement, before the write lock: it may have to wait for a worker's batch.
        erased = connection.execute(
            account.delete().where(or_(*theirs)).returning(*_KEY, *account.c["item", "candidates"])
        ).all()
        begin_writing(connection)
        known += _without_lost_handles(connection, [AccountKey._make(row[:3]) for row in erased])
        digests = (digest for key in known for digest in account_digests(key))
        Forgotten(connection).add([subject, *digests], subject)
        connection.execute(listing.delete().where(listed))
        connection.execute(download.delete())  # Any unfinished download may name them.
        if item:
            drop_value(connection, item)
        items = {item, *(id_ for row in erased for id_ in row.candidates or [row.item])}
        _drop_if_orphaned(connection, {id_ for id_ in items if id_})
        connection.commit()
    return len(erased)


def _without_lost_handles(connection: Connection, keys: Sequence[AccountKey]) -> list[AccountKey]:
    """A handle that is now stored under another id is somebody else's, and must stay."""
    rows = connection.execute(
        select(*_KEY).where(could_be(connection, keys)).order_by(account.c.id)
    )
    holders = AccountIndex((AccountKey(*row), row.platform_id) for row in rows)
    return [
        key._replace(handle_key=None)
        if key.id and holders.find(key._replace(id=None)) not in (None, key.id)
        else key
        for key in keys
    ]


def _listed_accounts(
    connection: Connection, listed: ColumnElement[bool], *, with_ended: bool
) -> list[AccountKey]:
    """A handle that was given up may be somebody else's by now, so only its id is taken."""
    query = select(
        handle_index.c.platform, listing.c.handle_key, listing.c.platform_id, listing.c.ended
    )
    return [
        AccountKey(platform, None if ended else handle_key, platform_id)
        for platform, handle_key, platform_id, ended in connection.execute(
            query.where(listing.c.index_id == handle_index.c.id, listed)
        )
        if with_ended or not ended
    ]


def _drop_if_orphaned(connection: Connection, items: set[str]) -> None:
    settle(connection, items)
    remaining = select(celebrity.c.item).where(celebrity.c.item.in_(items))
    connection.execute(
        correction.delete().where(correction.c.item.in_(items), correction.c.item.not_in(remaining))
    )


def _named(table: Table, key: AccountKey) -> ColumnElement[bool]:
    names = {"platform_id": key.id, "handle_key": key.handle_key}
    return or_(false(), *(table.c[name] == value for name, value in names.items() if value))


def _listings_of(key: AccountKey) -> ColumnElement[bool]:
    """In every source's index."""
    index = handle_index.alias()
    indexes = select(index.c.id).where(index.c.platform == key.platform)
    return and_(listing.c.index_id.in_(indexes), _named(listing, key))


def scrub(store: Store) -> None:
    """Rewrite a SQLite file, since deleted rows linger in its free pages and its log.

    Raises StoreError if some are left.
    """
    with store.connect() as connection:
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READERS_WAIT_MS}")
        is_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
    if is_blocked:
        raise StoreError("Another program holds a transaction open, and still sees the old rows.")
