"""An analyst's word over the sources': pinned matches and overridden values."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, exists, select

from ...core.attributes import MatchedBy, Status
from ..schema import account, correction, item
from ..statements import is_among, upsert
from .queue import UNCHECKED


def pin(
    connection: Connection, accounts: Sequence[int], item_id: str | None, now: datetime
) -> bool:
    """Tie accounts to an item, or to nobody. False if its facts must wait for the next run."""
    values = UNCHECKED | {"pinned_item": item_id, "pin_is_correction": True, "provisional": False}
    is_stored = bool(item_id and connection.scalar(select(exists().where(item.c.id == item_id))))
    if is_stored:
        # It stays queued, because a mere candidate's article was never asked for.
        values |= {"status": Status.MATCHED, "item": item_id, "matched_by": MatchedBy.CORRECTION}
    elif item_id is None:
        values |= {"status": Status.NOT_FOUND, "priority": None, "checked_at": now}
    connection.execute(account.update().where(account.c.id.in_(accounts)).values(values))
    return is_stored or item_id is None


def unpin(connection: Connection, accounts: Sequence[int]) -> int:
    """Leave the accounts to be matched afresh. Returns how many had been corrected."""
    return connection.execute(
        account.update()
        .where(account.c.id.in_(accounts), account.c.pin_is_correction)
        .values(UNCHECKED | {"pinned_item": None, "pin_is_correction": False})
    ).rowcount


def override(
    connection: Connection,
    item_id: str,
    values: Mapping[str, str | None],
    note: str | None,
    now: datetime,
) -> None:
    rows = [
        {"item": item_id, "attribute": attribute, "value": value, "note": note, "made_at": now}
        for attribute, value in values.items()
    ]
    upsert(connection, correction, rows)


def remove_overrides(connection: Connection, items: Collection[str]) -> int:
    return connection.execute(correction.delete().where(correction.c.item.in_(items))).rowcount


def overridden(connection: Connection, items: Collection[str]) -> set[str]:
    query = select(correction.c.item).where(is_among(connection, correction.c.item, items))
    return set(connection.scalars(query))


def follow_merge(connection: Connection, old: str, successor: str) -> None:
    """Carry overrides over to the successor, whose own come first."""
    if old == successor:
        return
    own = correction.alias()
    taken = select(own.c.attribute).where(own.c.item == successor)
    connection.execute(
        correction.update()
        .where(correction.c.item == old, correction.c.attribute.not_in(taken))
        .values(item=successor)
    )
