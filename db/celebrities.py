"""Writing the derived rows, and keeping them in step with the accounts."""

from collections.abc import Collection
from dataclasses import fields

from sqlalchemy import Connection, exists, func, select

from .attributes import Kind
from .names import name_key
from .records import Celebrity
from .schema import account, article, celebrity, correction, item, occupation
from .statements import is_among, upsert

_DERIVED = [field.name for field in fields(Celebrity) if field.name != "wikidata"]
PERSONS_ONLY = ("birth_year", "death_year", "gender", "stated_gender", "pronoun_gender")


def save_celebrities(connection: Connection, derived: Collection[Celebrity]) -> None:
    """Store what the rules gave, under any corrections. Call it after the accounts are written."""
    rows = {
        each.wikidata: {"item": each.wikidata} | {name: getattr(each, name) for name in _DERIVED}
        for each in derived
    }
    corrections = select(correction.c.item, correction.c.attribute, correction.c.value)
    for id_, attribute, value in connection.execute(
        corrections.where(is_among(connection, correction.c.item, rows))
    ):
        rows[id_][attribute] = value and celebrity.c[attribute].type.python_type(value)
        if attribute == "famous_for":
            rows[id_]["famous_for_reason"] = "set by a correction"

    accounts = (
        select(account.c.item, func.max(account.c.followers), func.min(account.c.handle_key))
        .where(is_among(connection, account.c.item, rows))
        .group_by(account.c.item)
    )
    matched = []
    for id_, followers, first_handle in connection.execute(accounts).all():
        row = rows[id_]
        name = row["name"] or _handle(connection, id_, first_handle) or id_
        if row["kind"] != Kind.PERSON:
            row |= dict.fromkeys(PERSONS_ONLY)
        matched.append(row | {"name": name, "name_key": name_key(name), "followers": followers})
    upsert(connection, celebrity, matched)


def _handle(connection: Connection, item_id: str, handle_key: str | None) -> str | None:
    query = select(account.c.handle).where(
        account.c.item == item_id, account.c.handle_key == handle_key
    )
    return connection.scalar(query.order_by(account.c.platform).limit(1))


def settle(connection: Connection, items: Collection[str]) -> None:
    """After these items' accounts changed: update their followers, and drop any with none left."""
    if not items:
        return
    for key in (celebrity.c.item, article.c.item, occupation.c.item, item.c.id):
        orphaned = ~exists().where(account.c.item == key)
        connection.execute(key.table.delete().where(is_among(connection, key, items), orphaned))
    most = select(func.max(account.c.followers)).where(account.c.item == celebrity.c.item)
    connection.execute(
        celebrity.update()
        .where(is_among(connection, celebrity.c.item, items))
        .values(followers=most.scalar_subquery())
    )
