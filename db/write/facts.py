"""What is known of celebrities: Wikidata's raw facts, their articles, and the derived rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, case, exists, func, or_, select

from ...core.attributes import AFFILIATIONS, Kind
from ...core.folding import name_key
from ...core.records import (
    Article,
    ArticleState,
    Celebrity,
    Concept,
    Item,
    OwedArticle,
    PronounCounts,
)
from ..schema import (
    account,
    article,
    celebrity,
    concept,
    correction,
    fact,
    item,
    occupation,
)
from ..statements import is_among, upsert
from ..store import Store

_ITEM_FIELDS = [field.name for field in fields(Item) if field.name != "facts"]


class StoredItem(NamedTuple):
    facts: Item
    fetched_at: datetime


class StoredConcept(NamedTuple):
    facts: Concept
    source: str
    fetched_at: datetime


def load_items(connection: Connection, ids: Collection[str]) -> dict[str, StoredItem]:
    wanted = item.select().where(is_among(connection, item.c.id, ids))
    rows = connection.execute(wanted).mappings().all()
    values = defaultdict(list)
    query = select(*fact.c["item", "property", "value", "ended"]).order_by(*fact.primary_key)
    for id_, *own in connection.execute(query.where(is_among(connection, fact.c.item, ids))):
        values[id_].append(own)
    items = (Item.from_json({**row, "facts": values[row["id"]]}) for row in rows)
    return {
        each.id: StoredItem(each, row["fetched_at"]) for each, row in zip(items, rows, strict=True)
    }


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
    connection.execute(fact.delete().where(is_among(connection, fact.c.item, ids)))
    upsert(connection, fact, [row for each in items for row in _fact_rows(each)])


def _fact_rows(of: Item) -> Iterator[dict[str, object]]:
    shown = {each: name for name in AFFILIATIONS for each in of.affiliations(name)}
    for position, each in enumerate(of.facts):
        yield each._asdict() | {"item": of.id, "position": position, "attribute": shown.get(each)}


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


_UNREAD = {"state": ArticleState.UNREAD} | dict.fromkeys(("revision", "he_count", "she_count"))


def owe_articles(connection: Connection, items: Collection[Item]) -> None:
    """Ask for the articles of freshly fetched items. Counts stay while the title does."""
    among = is_among(connection, article.c.item, [each.id for each in items])
    titles = dict(connection.execute(select(article.c.item, article.c.title).where(among)).all())
    unlinked = [each.id for each in items if not each.wikipedia_title]
    connection.execute(article.delete().where(is_among(connection, article.c.item, unlinked)))
    connection.execute(article.update().where(among).values(owed=True))
    retitled = [
        {"item": each.id, "title": each.wikipedia_title, "owed": True} | _UNREAD
        for each in items
        if each.wikipedia_title not in (None, titles.get(each.id))
    ]
    upsert(connection, article, retitled)


def owed_articles(store: Store, source: str, limit: int | None) -> list[OwedArticle]:
    """Those not yet asked for, and those that only another source has missed."""
    missed = and_(article.c.state == ArticleState.MISSING, article.c.source != source)
    query = (
        select(article.c.item, article.c.title, item.c.label, article.c.revision)
        .join_from(article, item, item.c.id == article.c.item)
        .where(or_(article.c.owed, missed))
        .order_by(article.c.revision.is_not(None), article.c.item)
        .limit(limit)
    )
    with store.connect() as connection:
        return [OwedArticle(*row) for row in connection.execute(query)]


def count_owed(store: Store) -> int:
    with store.connect() as connection:
        return connection.execute(select(func.count()).where(article.c.owed)).scalar_one()


def save_articles(
    connection: Connection, articles: Mapping[OwedArticle, Article], source: str
) -> None:
    replaced, upheld = [], []
    for owed, found in articles.items():
        row = {"for_item": owed.item, "for_title": owed.title}
        if found.pronouns or found.state is ArticleState.ELSEWHERE:
            he, she = found.pronouns or (None, None)
            counts = {"revision": found.revision, "he_count": he, "she_count": she}
            replaced.append(row | counts | {"state": found.state})
        else:
            upheld.append(row)
    done = (
        article.update()
        .where(article.c.item == bindparam("for_item"), article.c.title == bindparam("for_title"))
        .values(owed=False, source=source)
    )
    # A page that one source lacks keeps its counts: were it deleted, its sitelink would go too.
    was_read = article.c.he_count.is_not(None)
    uphold = done.values(state=case((was_read, article.c.state), else_=ArticleState.MISSING.value))
    for statement, rows in ((done, replaced), (uphold, upheld)):
        if rows:
            connection.execute(statement, rows)


def load_pronouns(connection: Connection, items: Collection[str]) -> dict[str, PronounCounts]:
    query = select(article.c.item, article.c.he_count, article.c.she_count).where(
        is_among(connection, article.c.item, items), article.c.he_count.is_not(None)
    )
    return {id_: PronounCounts(he, she) for id_, he, she in connection.execute(query)}


def corrected_kinds(connection: Connection, items: Collection[str]) -> dict[str, Kind]:
    query = select(correction.c.item, correction.c.value).where(
        is_among(connection, correction.c.item, items), correction.c.attribute == "kind"
    )
    return {id_: Kind(kind) for id_, kind in connection.execute(query)}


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
    for key in (celebrity.c.item, article.c.item, occupation.c.item, fact.c.item, item.c.id):
        orphaned = ~exists().where(account.c.item == key)
        connection.execute(key.table.delete().where(is_among(connection, key, items), orphaned))
    most = select(func.max(account.c.followers)).where(account.c.item == celebrity.c.item)
    connection.execute(
        celebrity.update()
        .where(is_among(connection, celebrity.c.item, items))
        .values(followers=most.scalar_subquery())
    )
