"""The user's own properties: those that the store keeps beside country, party and office."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, exists, or_, select

from ...core.attributes import AFFILIATION_PROPERTIES
from ..schema import concept, download, fact, setting
from ..store import Store, begin_writing
from .bulk import upsert
from .queue import queue_matched
from .runs import FACTS_TOPIC, StoreSetting, read_setting


def own_properties(store: Store) -> list[str]:
    return read_setting(store, StoreSetting.PROPERTIES).split()


def keep_properties(store: Store, own: Collection[str]) -> None:
    """Make these the user's own properties. Every celebrity is queued if one of them is new."""
    new = set(own) - set(own_properties(store))
    dropped = or_(fact.c.ended, fact.c.property.not_in(AFFILIATION_PROPERTIES))
    with store.connect() as connection:
        if new:
            queue_matched(connection)
        begin_writing(connection)
        if new:
            connection.execute(download.delete().where(download.c.topic == FACTS_TOPIC))
        connection.execute(fact.delete().where(dropped, fact.c.property.not_in(own)))
        upsert(connection, setting, [{"name": StoreSetting.PROPERTIES, "value": " ".join(own)}])
        connection.commit()


def unused_properties(store: Store, names: Iterable[str]) -> list[str]:
    with store.connect() as connection:
        return [
            name
            for name in names
            if not connection.scalar(select(exists().where(fact.c.property == name)))
        ]


def drop_value(connection: Connection, item: str) -> None:
    """A forgotten person may be another's spouse or teacher, and so be stored with their name."""
    names_them = fact.c.value == item
    connection.execute(
        fact.delete().where(names_them, fact.c.property.not_in(AFFILIATION_PROPERTIES))
    )
    connection.execute(concept.delete().where(concept.c.id == item, ~exists().where(names_them)))
