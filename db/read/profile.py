"""All that the store holds on one celebrity or account."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from ...core.identity import AccountKey
from ...core.records import Item, PronounCounts
from ..schema import account, article, celebrity, concept, correction, item
from ..statements import is_among
from ..store import Store
from ..views import celebrities
from ..write.facts import load_items, load_pronouns


class StoredAccount(NamedTuple):
    id: int
    platform: str
    handle: str | None
    platform_id: str | None
    followers: int | None
    verified: bool | None
    status: str
    item: str | None
    matched_by: str | None
    pinned_item: str | None
    pin_is_correction: bool
    candidates: list[str] | None
    error: str | None
    checked_at: datetime | None

    @property
    def key(self) -> AccountKey:
        return AccountKey.of(self.platform, self.handle, self.platform_id)

    @property
    def name(self) -> str:
        """As "x:ada", which every command accepts."""
        return f"{self.platform}:{self.handle or self.platform_id}"


class ItemSummary(NamedTuple):
    id: str
    label: str | None = None
    description: str | None = None

    def __str__(self) -> str:
        return f"{self.id} {', '.join(filter(None, (self.label, self.description)))}".strip()


class Override(NamedTuple):
    note: str | None
    made_at: datetime


@dataclass(frozen=True)
class StoredCelebrity:
    values: Mapping[str, Any]
    """The row of the `celebrities` view."""
    accounts: Sequence[StoredAccount]
    item: Item
    """What the rules read, with the pronouns."""
    pronouns: PronounCounts | None
    occupations: Mapping[str, str | None]
    """Labels by id, as are the classes and the values of the item's facts."""
    classes: Mapping[str, str | None]
    fact_values: Mapping[str, str | None]
    article_state: str | None
    article_revision: int | None
    overrides: Mapping[str, Override]
    """By attribute."""


def load_celebrity(store: Store, wikidata: str) -> StoredCelebrity | None:
    with store.snapshot() as connection:
        row = connection.execute(celebrities.where(celebrity.c.item == wikidata)).mappings().first()
        if row is None:
            return None
        facts = load_items(connection, [wikidata])[wikidata].facts
        reading = select(article.c.state, article.c.revision).where(article.c.item == wikidata)
        state, revision = connection.execute(reading).first() or (None, None)
        return StoredCelebrity(
            values=dict(row),
            accounts=load_accounts(connection, account.c.item == wikidata),
            item=facts,
            pronouns=load_pronouns(connection, [wikidata]).get(wikidata),
            occupations=_labels(connection, facts.occupations),
            classes=_labels(connection, facts.classes),
            fact_values=_labels(connection, [each.value for each in facts.facts]),
            article_state=state,
            article_revision=revision,
            overrides=_overrides(connection, wikidata),
        )


def describe_items(store: Store, ids: Sequence[str]) -> dict[str, ItemSummary]:
    """An item whose facts were never fetched has only its id."""
    with store.connect() as connection:
        query = select(*item.c[ItemSummary._fields]).where(is_among(connection, item.c.id, ids))
        fetched = {row.id: ItemSummary(*row) for row in connection.execute(query)}
    return {id_: fetched.get(id_, ItemSummary(id_)) for id_ in ids}


def load_accounts(connection: Connection, condition: ColumnElement[bool]) -> list[StoredAccount]:
    query = select(*account.c[StoredAccount._fields]).where(condition)
    rows = connection.execute(query.order_by(account.c.followers.desc().nulls_last(), account.c.id))
    return [StoredAccount(*row) for row in rows]


def _labels(connection: Connection, ids: Sequence[str]) -> dict[str, str | None]:
    rows = connection.execute(select(*concept.c["id", "label"]).where(concept.c.id.in_(ids)))
    return dict.fromkeys(ids) | {row.id: row.label for row in rows}


def _overrides(connection: Connection, wikidata: str) -> dict[str, Override]:
    query = select(*correction.c["attribute", "note", "made_at"])
    rows = connection.execute(query.where(correction.c.item == wikidata))
    return {row.attribute: Override(row.note, row.made_at) for row in rows}
