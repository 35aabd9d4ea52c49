"""An analyst's word over the sources': pinned matches and overridden values."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, exists, select

from ...core.attributes import MatchedBy, Status
from ..schema import account, correction, item
from ..statements import is_among
from ..store import Store, begin_writing
from .bulk import upsert
from .facts import settle
from .queue import UNCHECKED

type Rederive = Callable[[Connection, Collection[str]], None]
"""Applies the rules to these items again, so that a correction shows at once."""


def pin(store: Store, accounts: Sequence[int], item_id: str | None, rederive: Rederive) -> bool:
    """Tie accounts to an item, or to nobody. False if its facts must wait for the next run."""
    values = UNCHECKED | {"pinned_item": item_id, "pin_is_correction": True, "provisional": False}
    named = account.c.id.in_(accounts)
    with store.connect() as connection:
        is_stored = bool(
            item_id and connection.scalar(select(exists().where(item.c.id == item_id)))
        )
        if is_stored:
            # It stays queued, because a mere candidate's article was never asked for.
            values |= {
                "status": Status.MATCHED,
                "item": item_id,
                "matched_by": MatchedBy.CORRECTION,
            }
        elif item_id is None:
            values |= {
                "status": Status.NOT_FOUND,
                "priority": None,
                "checked_at": datetime.now(UTC),
            }
        items = {item_id, *connection.scalars(select(account.c.item).where(named))}
        connection.execute(account.update().where(named).values(values))
        _commit(connection, [id_ for id_ in items if id_], rederive)
    return is_stored or item_id is None


def override(
    store: Store,
    item_id: str,
    values: Mapping[str, str | None],
    note: str | None,
    rederive: Rederive,
) -> None:
    shared = {"item": item_id, "note": note, "made_at": datetime.now(UTC)}
    rows = [shared | {"attribute": name, "value": value} for name, value in values.items()]
    with store.write() as connection:
        upsert(connection, correction, rows)
        _commit(connection, [item_id], rederive)


def undo(
    store: Store, accounts: Sequence[int], items: Collection[str], rederive: Rederive
) -> tuple[int, int]:
    """Remove the accounts' pins and the items' overrides. Returns how many there were of each."""
    with store.connect() as connection:
        pins = connection.execute(
            account.update()
            .where(account.c.id.in_(accounts), account.c.pin_is_correction)
            .values(UNCHECKED | {"pinned_item": None, "pin_is_correction": False})
        ).rowcount
        begin_writing(connection)
        overrides = connection.execute(
            correction.delete().where(correction.c.item.in_(items))
        ).rowcount
        _commit(connection, items, rederive)
    return pins, overrides


def _commit(connection: Connection, items: Collection[str], rederive: Rederive) -> None:
    begin_writing(connection)
    rederive(connection, items)
    settle(connection, items)
    connection.commit()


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
