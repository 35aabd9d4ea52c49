"""Erasing accounts and people, down to the bytes of a SQLite file."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, and_, or_, select

from .celebrities import settle
from .forgotten import Forgotten, account_digests, item_digest
from .handle_index import listings_of, shares_a_name
from .records import Account
from .schema import account, celebrity, correction, forgotten, handle_index, listing
from .store import Store, begin_writing


def forget_accounts(store: Store, accounts: Sequence[Account]) -> int:
    """Returns how many were stored. One that is not is still kept out from now on."""
    erased = 0
    with store.connect() as connection:
        for each in accounts:
            digests = account_digests(each.platform, each.handle_key, each.platform_id)
            erased += _erase(connection, _named(each), digests[0])
            Forgotten(connection).add(digests, digests[0])
            connection.execute(listing.delete().where(listings_of(each)))
        connection.commit()
    _scrub(store)
    return erased


def forget_item(store: Store, item: str) -> int:
    """Erase an item with every account that is known to be its own. Returns their number."""
    subject = item_digest(item)
    with store.connect() as connection:
        erased = _erase(
            connection, or_(account.c.item == item, account.c.pinned_item == item), subject
        )
        kept_out = Forgotten(connection)
        kept_out.add([subject], subject)
        listed = select(handle_index.c.platform, *listing.c["handle_key", "platform_id", "ended"])
        for platform, handle_key, platform_id, ended in connection.execute(
            listed.where(listing.c.index_id == handle_index.c.id, listing.c.item == item)
        ).all():
            # A handle that was given up may be somebody else's by now.
            own = Account(platform, None, None if ended else handle_key, platform_id)
            kept_out.add(account_digests(platform, own.handle_key, platform_id), subject)
            erased += _erase(connection, _named(own), subject)
        connection.execute(listing.delete().where(listing.c.item == item))
        _drop_if_orphaned(connection, {item})
        connection.commit()
    _scrub(store)
    return erased


def readmit(store: Store, digests: Sequence[str]) -> bool:
    """Let in again whatever was forgotten along with these. False if nothing was."""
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


def _erase(connection: Connection, which: ColumnElement[bool], subject: str) -> int:
    columns = account.c["platform", "handle_key", "platform_id", "item"]
    erased = connection.execute(account.delete().where(which).returning(*columns)).all()
    begin_writing(connection)
    kept_out = Forgotten(connection)
    for platform, handle_key, platform_id, _ in erased:
        kept_out.add(account_digests(platform, handle_key, platform_id), subject)
    _drop_if_orphaned(connection, {row.item for row in erased if row.item})
    return len(erased)


def _drop_if_orphaned(connection: Connection, items: set[str]) -> None:
    settle(connection, items)
    remaining = select(celebrity.c.item).where(celebrity.c.item.in_(items))
    connection.execute(
        correction.delete().where(correction.c.item.in_(items), correction.c.item.not_in(remaining))
    )


def _named(each: Account) -> ColumnElement[bool]:
    return and_(account.c.platform == each.platform, shares_a_name(account, each))


def _scrub(store: Store) -> None:
    """Deleted rows linger in SQLite's free pages and log. PostgreSQL's go when it next vacuums."""
    if store.path:
        with store.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
