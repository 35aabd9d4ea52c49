"""The raw facts from Wikidata: items, and the concepts that they point to."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from .records import Concept, Item
from .schema import concept, item, occupation
from .statements import is_among, upsert
from .store import Store

_ITEM_FIELDS = [field.name for field in fields(Item)]


class StoredItem(NamedTuple):
    facts: Item
    fetched_at: datetime


class StoredConcept(NamedTuple):
    facts: Concept
    source: str
    fetched_at: datetime


def load_items(connection: Connection, ids: Collection[str]) -> dict[str, StoredItem]:
    rows = connection.execute(item.select().where(is_among(connection, item.c.id, ids))).mappings()
    return {row["id"]: StoredItem(Item.from_json(row), row["fetched_at"]) for row in rows}


def count_items(store: Store) -> int:
    with store.connect() as connection:
        return connection.execute(select(func.count()).select_from(item)).scalar_one()


def item_pages(store: Store, size: int) -> Iterator[list[str]]:
    """The ids of all items, a page at a time, with no transaction open in between."""
    last = ""
    while True:
        with store.connect() as connection:
            page = select(item.c.id).where(item.c.id > last).order_by(item.c.id).limit(size)
            ids = list(connection.scalars(page))
        if not ids:
            return
        yield ids
        last = ids[-1]


def save_items(connection: Connection, items: Collection[Item], now: datetime) -> None:
    rows = [
        {name: getattr(each, name) for name in _ITEM_FIELDS} | {"fetched_at": now} for each in items
    ]
    upsert(connection, item, rows)
    ids = [each.id for each in items]
    connection.execute(occupation.delete().where(is_among(connection, occupation.c.item, ids)))
    links = [{"item": each.id, "concept": job} for each in items for job in each.occupations]
    upsert(connection, occupation, links)


def load_concepts(connection: Connection, ids: Collection[str]) -> dict[str, StoredConcept]:
    rows = connection.execute(concept.select().where(is_among(connection, concept.c.id, ids)))
    return {
        id_: StoredConcept(Concept(id_, label, tuple(parents)), source, fetched_at)
        for id_, label, parents, source, fetched_at in rows
    }


def save_concepts(store: Store, concepts: Iterable[Concept], source: str, now: datetime) -> None:
    rows = [each._asdict() | {"source": source, "fetched_at": now} for each in concepts]
    with store.write() as connection:
        upsert(connection, concept, rows)
