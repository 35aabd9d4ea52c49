"""Erasing accounts and people, down to the bytes of a SQLite file."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, and_, or_, select

from ...core.records import GivenAccount
from ..schema import account, celebrity, correction, forgotten, handle_index, listing
from ..store import Store, begin_writing
from .facts import settle
from .forgotten import Forgotten, account_digests, item_digest
from .handle_index import listings_of, shares_a_name


def forget_accounts(store: Store, accounts: Sequence[GivenAccount]) -> int:
    """Returns how many were stored. One that is not is still kept out from now on."""
    first = accounts[0]
    subject = account_digests(first.platform, first.handle_key, first.platform_id)[0]
    return _forget(store, accounts, or_(*map(listings_of, accounts)), None, subject)


def forget_item(store: Store, item: str) -> int:
    """Erase an item with every account that is known to be its own. Returns their number."""
    return _forget(store, [], listing.c.item == item, item, item_digest(item))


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


def _forget(
    store: Store,
    named: Sequence[GivenAccount],
    listed: ColumnElement[bool],
    item: str | None,
    subject: str,
) -> int:
    with store.connect() as connection:
        known = [*named, *_listed_accounts(connection, listed, with_ended=bool(item))]
        theirs = [account.c.item == item, account.c.pinned_item == item] if item else []
        # One statement, before the write lock: it may have to wait for a worker's batch.
        erased = connection.execute(
            account.delete()
            .where(or_(*theirs, *map(_named, known)))
            .returning(*account.c["platform", "handle_key", "platform_id", "item", "candidates"])
        ).all()
        begin_writing(connection)
        kept_out = Forgotten(connection)
        kept_out.add([subject], subject)
        for each in (*known, *erased):
            kept_out.add(account_digests(each.platform, each.handle_key, each.platform_id), subject)
        connection.execute(listing.delete().where(listed))
        items = {item, *(id_ for row in erased for id_ in row.candidates or [row.item])}
        _drop_if_orphaned(connection, {id_ for id_ in items if id_})
        connection.commit()
    _scrub(store)
    return len(erased)


def _listed_accounts(
    connection: Connection, listed: ColumnElement[bool], *, with_ended: bool
) -> list[GivenAccount]:
    """A handle that was given up may be somebody else's by now, so only its id is taken."""
    query = select(
        handle_index.c.platform, listing.c.handle_key, listing.c.platform_id, listing.c.ended
    )
    return [
        GivenAccount(platform, None, None if ended else handle_key, platform_id)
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


def _named(each: GivenAccount) -> ColumnElement[bool]:
    return and_(account.c.platform == each.platform, shares_a_name(account, each))


def _scrub(store: Store) -> None:
    """Deleted rows linger in SQLite's free pages and log. PostgreSQL's go when it next vacuums."""
    if store.path:
        with store.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
