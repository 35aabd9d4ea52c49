"""The attributes of many accounts at once, in the order asked."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from ...core.attributes import Status
from ...core.platforms import PLATFORMS
from ..schema import account, celebrity
from ..statements import is_among
from ..store import Store
from ..views import celebrities
from .rows import Rows, column_types

COLUMNS = {"status": str, **column_types(celebrities)}


class Reference(NamedTuple):
    """An account as a user's list names it."""

    platform: str
    handle: str | None
    id: str | None = None
    wikidata: str | None = None

    @property
    def handle_key(self) -> str | None:
        return self.handle and PLATFORMS[self.platform].key(self.handle)


class _Match(NamedTuple):
    status: str | None
    item: str | None
    platform_id: str | None = None


def look_up(store: Store, references: Sequence[Reference]) -> Rows:
    """A row for each reference: its account's status, null if it is not stored, then the view."""
    with store.connect() as connection:
        matches = _matches(connection, references)
        items = {match.item for match in matches if match.item}
        rows = connection.execute(celebrities.where(is_among(connection, celebrity.c.item, items)))
        attributes = {row[0]: row for row in rows}
    blank = [None] * (len(COLUMNS) - 1)
    return Rows(
        COLUMNS,
        [
            (status or Status.MATCHED.value, *attributes[item])
            if item in attributes
            else (status, *blank)
            for status, item, _ in matches
        ],
    )


def _matches(connection: Connection, references: Sequence[Reference]) -> list[_Match]:
    keys = [reference.handle_key for reference in references]
    by_id = _index(connection, "platform_id", {reference.id for reference in references})
    by_handle = _index(connection, "handle_key", set(keys))
    by_pin = _index(connection, "pinned_item", {reference.wikidata for reference in references})

    def match(reference: Reference, key: str | None) -> _Match:
        platform, _, id_, wikidata = reference
        if found := by_id.get((platform, id_)):
            return found
        found = by_handle.get((platform, key))
        # A handle stored under another id is somebody else's.
        if found and not (id_ and found.platform_id):
            return found
        return by_pin.get((platform, wikidata)) or _Match(None, wikidata)

    return list(map(match, references, keys))


def _index(
    connection: Connection, column: str, values: Collection[str | None]
) -> dict[tuple[str, Any], _Match]:
    """Accounts by platform and that column. Of those that shared a handle, the newest has it."""
    if not (wanted := [value for value in values if value and "\0" not in value]):
        return {}
    rows = connection.execute(
        select(account.c.platform, account.c[column].label("value"), *account.c[_Match._fields])
        .where(is_among(connection, account.c[column], wanted))
        .order_by(account.c.id)
    )
    return {(row.platform, row.value): _Match._make(row[2:]) for row in rows}
