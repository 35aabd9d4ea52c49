"""The queue of accounts to check: what is due, who has it, and what they found."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import starmap
from operator import attrgetter

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    Dialect,
    TypeDecorator,
    and_,
    case,
    cast,
    exists,
    extract,
    func,
    or_,
    select,
    type_coerce,
)

from ...core.attributes import MatchedBy, Status
from ...core.platforms import PLATFORMS
from ...core.records import Listing, QueuedAccount, Verdict
from ..schema import account, celebrity, item
from ..statements import is_among
from ..store import Store
from .bulk import by_column, update_columns
from .forgotten import Forgotten
from .handle_index import mark_contested

_GOLDEN_RATIO = 0.6180339887
_IS_QUEUED = account.c.priority.is_not(None)
_OUTCOME = ("status", "item", "matched_by", "candidates")
_outcome = attrgetter(*_OUTCOME)


class Priority(IntEnum):
    NEW = 0
    RECHECK = 1


UNCHECKED: dict[str, object] = {
    "status": Status.PENDING,
    "priority": Priority.NEW,
    **dict.fromkeys(("item", "matched_by", "candidates", "error", "source", "checked_at")),
}
"""The columns of an account that is to be matched afresh."""


@dataclass(frozen=True)
class Backlog:
    accounts: int
    platforms: set[str]
    """Of the accounts that need the handle index."""
    platforms_rechecked: set[str]
    """Of those among them that have a match to lose."""


def queue_due(store: Store, source: str, period: timedelta, now: datetime) -> None:
    """Queue what failed, what only another source has missed, and what is stale."""
    unresolved = account.c.status.in_([Status.NOT_FOUND, Status.AMBIGUOUS])
    due = or_(
        account.c.error.is_not(None),
        and_(unresolved, account.c.source != source),
        _is_stale(period, now),
    )
    with store.connect() as connection:
        connection.execute(
            account.update().where(~_IS_QUEUED, due).values(priority=Priority.RECHECK)
        )
        connection.commit()


def queue_matched(connection: Connection) -> None:
    """Queue every account that has a celebrity, so that its facts are fetched again."""
    matched = account.update().where(account.c.item.is_not(None))
    connection.execute(matched.values(priority=func.coalesce(account.c.priority, Priority.RECHECK)))


def queue_again(connection: Connection, platform: str, checked_since: datetime) -> None:
    """Queue the accounts that were matched, or left waiting, while the index lacked ids."""
    affected = or_(account.c.checked_at >= checked_since, account.c.error.is_not(None))
    connection.execute(
        account.update()
        .where(account.c.platform == platform, account.c.pinned_item.is_(None), affected)
        .values(priority=func.coalesce(account.c.priority, Priority.RECHECK), error=None)
    )


def _is_stale(period: timedelta, now: datetime) -> ColumnElement[bool]:
    """Each account has its own moment in every period, so a big import is not rechecked at once.

    Multiples of the golden ratio spread those moments evenly. A check counts for at least a
    thirtieth of the period, so a run straight after another has nothing to do.
    """
    expired = account.c.checked_at <= now - period
    if not (seconds := int(period.total_seconds())):
        return expired
    moment = cast(account.c.id, BigInteger) * round(seconds * _GOLDEN_RATIO) % seconds
    checked = cast(extract("epoch", account.c.checked_at), BigInteger)
    moment_passed = (checked + moment) // seconds < (int(now.timestamp()) + moment) // seconds
    return or_(expired, and_(moment_passed, account.c.checked_at <= now - period / 30))


def backlog(store: Store) -> Backlog:
    unpinned = and_(account.c.pinned_item.is_(None), ~account.c.pin_is_correction)
    with store.connect() as connection:
        rows = connection.execute(
            select(
                account.c.platform,
                func.count(),
                func.count().filter(unpinned),
                func.count(account.c.item).filter(unpinned),
            )
            .where(_IS_QUEUED)
            .group_by(account.c.platform)
        ).all()
    return Backlog(
        sum(total for _, total, _, _ in rows),
        {platform for platform, _, to_match, _ in rows if to_match},
        {platform for platform, _, _, matched in rows if matched},
    )


def queued_items(store: Store) -> set[str]:
    """The items that the queue asks about whether or not they are listed: pins, and rivals."""
    pin, rivals = account.c.pinned_item, account.c.candidates
    query = select(pin, rivals).where(_IS_QUEUED, or_(pin.is_not(None), rivals.is_not(None)))
    with store.connect() as connection:
        return {id_ for one, several in connection.execute(query) for id_ in several or [one]}


def is_empty(store: Store) -> bool:
    with store.connect() as connection:
        return not connection.scalar(select(exists().where(_IS_QUEUED)))


class _Rivals(TypeDecorator[tuple[str, ...]]):
    impl = JSON
    cache_ok = True

    def process_result_value(self, value: list[str] | None, dialect: Dialect) -> tuple[str, ...]:
        return tuple(value or ())


@contextmanager
def claim(store: Store, size: int) -> Iterator[tuple[Connection, list[QueuedAccount]]]:
    """The next accounts that no other worker has. What the block writes commits as a whole.

    The claim is the open transaction's row locks, so it ends with its worker and needs no expiry.
    """
    columns = {
        **dict(account.c.items()),
        "handle_key": case((account.c.handle_is_given, account.c.handle_key)),
        "platform_id": case((account.c.id_is_given, account.c.platform_id)),
        "learnt_id": case((~account.c.id_is_given, account.c.platform_id)),
        "failed_before": account.c.error.is_not(None),
        "rivals": type_coerce(account.c.candidates, _Rivals()),
        "kind": select(celebrity.c.kind).where(celebrity.c.item == account.c.item),
        "revision": select(item.c.revision).where(item.c.id == account.c.item),
    }
    query = (
        select(*(columns[name].label(name) for name in QueuedAccount.__struct_fields__))
        .where(_IS_QUEUED)
        .order_by(account.c.priority, account.c.id)
        .limit(size)
        .with_for_update(skip_locked=True, of=account)
    )
    with store.connect() as connection:
        yield connection, list(starmap(QueuedAccount, connection.execute(query).all()))
        connection.commit()


def record(
    connection: Connection,
    verdicts: Mapping[QueuedAccount, Verdict | None],
    source: str,
    now: datetime,
) -> None:
    """Take checked accounts off the queue. None stands for "what is stored holds"."""
    forgotten = Forgotten(connection)
    decided, named, were_ids, failed, upheld, dropped = [], [], [], [], [], []
    for queued, verdict in verdicts.items():
        row = queued.id, queued.pinned_item, queued.pin_is_correction
        if verdict is None:
            upheld.append(row)
        elif forgotten.covers(queued, verdict.item) or _is_private(queued, verdict):
            dropped.append(queued.id)
            if verdict.status is Status.AMBIGUOUS and not verdict.conflict:
                mark_contested(connection, queued.key)
        elif verdict.status is Status.FAILED:
            failed.append((*row, Status.MATCHED if queued.item else Status.FAILED, verdict.error))
        else:
            decided.append(row + _outcome(verdict) + (queued.platform_id or verdict.platform_id,))
            if was_an_id := verdict.matched_by is MatchedBy.ID and not queued.platform_id:
                were_ids.append((*row, queued.handle_key))
            if was_an_id or not queued.handle_key:
                key = verdict.handle and PLATFORMS[queued.platform].key(verdict.handle)
                named.append((*row, verdict.handle, key))

    # SQLite locks no rows, so a correction may have arrived since the claim. It wins.
    by = ("id", "pinned_item", "pin_is_correction")
    checked = {"checked_at": now, "error": None, "source": source}
    for rows, names, same in (
        (failed, ("status", "error"), {}),
        (upheld, (), checked),
        (decided, (*_OUTCOME, "platform_id"), checked),
        (named, ("handle", "handle_key"), {}),
        (were_ids, ("platform_id",), {"handle_is_given": False, "id_is_given": True}),
    ):
        update_columns(connection, account, by, by_column(by + names, rows), priority=None, **same)
    connection.execute(account.delete().where(is_among(connection, account.c.id, dropped)))


def add_renamed(connection: Connection, queued: QueuedAccount, listing: Listing) -> None:
    """Queue the account under its new handle. The old row stays, since the user's files name it."""
    key = PLATFORMS[queued.platform].key(listing.handle or "")
    taken = exists().where(account.c.platform == queued.platform, account.c.handle_key == key)
    if not connection.scalar(select(taken)):
        old = connection.execute(account.select().where(account.c.id == queued.id)).one()._asdict()
        del old["id"]
        connection.execute(account.insert(), old | {"handle": listing.handle, "handle_key": key})


def _is_private(queued: QueuedAccount, verdict: Verdict) -> bool:
    unmatched = queued.provisional and verdict.status in (Status.NOT_FOUND, Status.AMBIGUOUS)
    return unmatched and not verdict.conflict
