"""What is known of celebrities: Wikidata's raw facts, their articles, and the derived rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from msgspec import convert
from sqlalchemy import Column, Connection, and_, case, func, or_, select

from ...core.attributes import AFFILIATIONS
from ...core.folding import name_key
from ...core.records import (
    Article,
    ArticleState,
    Celebrity,
    Concept,
    Fact,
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
from ..statements import is_among
from ..store import Store
from .bulk import by_column, by_field, insert_columns, update_columns, upsert_columns

_ITEM_FIELDS = Item.__struct_fields__[:-1]
"""All but the facts, which have a table of their own."""


class StoredItem(NamedTuple):
    facts: Item
    fetched_at: datetime


class StoredConcept(NamedTuple):
    facts: Concept
    source: str
    fetched_at: datetime


def load_items(connection: Connection, ids: Collection[str]) -> dict[str, StoredItem]:
    wanted = select(*item.c[_ITEM_FIELDS], item.c.fetched_at)
    rows = connection.execute(wanted.where(is_among(connection, item.c.id, ids))).all()
    values = defaultdict(list)
    query = select(*fact.c["item", "property", "value", "ended"]).order_by(*fact.primary_key)
    among = is_among(connection, fact.c.item, [row[0] for row in rows])
    for row in connection.execute(query.where(among)).all():
        values[row[0]].append(row[1:])
    return {row[0]: StoredItem(convert((*row[:-1], values[row[0]]), Item), row[-1]) for row in rows}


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
    columns = by_field(Item, items)
    del columns["facts"]
    known = select(item.c.id).where(is_among(connection, item.c.id, columns["id"]))
    _delete(connection, connection.scalars(known).all(), occupation.c.item, fact.c.item)
    upsert_columns(connection, item, columns, fetched_at=now)
    links = [(each.id, job) for each in items for job in each.occupations]
    insert_columns(connection, occupation, by_column(("item", "concept"), links))
    rows = [row for each in items if each.facts for row in _fact_rows(each)]
    names = ("item", "position", *Fact._fields, "attribute")
    insert_columns(connection, fact, by_column(names, rows))


def _fact_rows(of: Item) -> list[tuple[object, ...]]:
    shown = {each: name for name in AFFILIATIONS for each in of.affiliations(name)}
    return [(of.id, position, *each, shown.get(each)) for position, each in enumerate(of.facts)]


def _delete(connection: Connection, items: Collection[str], *keys: Column[str]) -> None:
    for key in keys if items else ():
        connection.execute(key.table.delete().where(is_among(connection, key, items)))


def load_concepts(connection: Connection, ids: Collection[str]) -> dict[str, StoredConcept]:
    rows = connection.execute(concept.select().where(is_among(connection, concept.c.id, ids)))
    return {
        id_: StoredConcept(Concept(id_, label, tuple(parents)), source, fetched_at)
        for id_, label, parents, source, fetched_at in rows
    }


def save_concepts(store: Store, concepts: Iterable[Concept], source: str, now: datetime) -> None:
    columns = by_column(Concept._fields, concepts)
    with store.write() as connection:
        upsert_columns(connection, concept, columns, source=source, fetched_at=now)


_UNREAD = {"state": ArticleState.UNREAD} | dict.fromkeys(("revision", "he_count", "she_count"))


def owe_articles(connection: Connection, items: Collection[Item]) -> None:
    """Ask for the articles of freshly fetched items. Counts stay while the title does."""
    among = is_among(connection, article.c.item, [each.id for each in items])
    titles = dict(connection.execute(select(article.c.item, article.c.title).where(among)).all())
    unlinked = [each.id for each in items if not each.wikipedia_title and each.id in titles]
    _delete(connection, unlinked, article.c.item)
    update_columns(connection, article, ["item"], {"item": list(titles)}, owed=True)
    retitled = [
        (each.id, each.wikipedia_title)
        for each in items
        if each.wikipedia_title not in (None, titles.get(each.id))
    ]
    columns = by_column(("item", "title"), retitled)
    upsert_columns(connection, article, columns, owed=True, **_UNREAD)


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
        if found.pronouns or found.state is ArticleState.ELSEWHERE:
            he, she = found.pronouns or (None, None)
            replaced.append((owed.item, owed.title, found.state, found.revision, he, she))
        else:
            upheld.append((owed.item, owed.title))
    by = ("item", "title")
    done = partial(update_columns, connection, article, by, owed=False, source=source)
    done(by_column((*by, "state", "revision", "he_count", "she_count"), replaced))
    # A page that one source lacks keeps its counts: were it deleted, its sitelink would go too.
    was_read = article.c.he_count.is_not(None)
    state = case((was_read, article.c.state), else_=ArticleState.MISSING.value)
    done(by_column(by, upheld), state=state)


def load_pronouns(connection: Connection, items: Collection[str]) -> dict[str, PronounCounts]:
    query = select(article.c.item, article.c.he_count, article.c.she_count).where(
        is_among(connection, article.c.item, items), article.c.he_count.is_not(None)
    )
    return {id_: PronounCounts(he, she) for id_, he, she in connection.execute(query)}


def load_corrections(connection: Connection, items: Collection[str]) -> dict[str, dict[str, Any]]:
    """By item, the attributes that an analyst has set."""
    corrections: dict[str, dict[str, Any]] = {}
    query = select(correction.c.item, correction.c.attribute, correction.c.value)
    among = is_among(connection, correction.c.item, items)
    for id_, attribute, text in connection.execute(query.where(among)):
        value = text and celebrity.c[attribute].type.python_type(text)
        corrections.setdefault(id_, {})[attribute] = value
    return corrections


PERSONS_ONLY = ("birth_year", "death_year", "gender", "stated_gender", "pronoun_gender")


def save_celebrities(connection: Connection, derived: Collection[Celebrity]) -> Set[str]:
    """Call this after the accounts are written. Returns the items saved: those with an account."""
    rows = {each.wikidata: each for each in derived}
    accounts = select(account.c.item, func.max(account.c.followers)).group_by(account.c.item)
    among = is_among(connection, account.c.item, rows)
    followers: dict[str, int | None] = dict(connection.execute(accounts.where(among)).all())
    names = [rows[id_].name or _handle(connection, id_) or id_ for id_ in followers]
    columns = by_field(Celebrity, map(rows.__getitem__, followers))
    columns["item"] = columns.pop("wikidata")
    columns["name"], columns["name_key"] = names, list(map(name_key, names))
    columns["followers"] = list(followers.values())
    upsert_columns(connection, celebrity, columns)
    return followers.keys()


def _handle(connection: Connection, item_id: str) -> str | None:
    named = select(account.c.handle).where(account.c.item == item_id, account.c.handle_key != "")
    return connection.scalar(named.order_by(account.c.handle_key, account.c.platform).limit(1))


def settle(connection: Connection, items: Collection[str]) -> None:
    """After these items' accounts changed: update their followers, and drop any with none left."""
    if not items:
        return
    items = sorted(items)
    owners = select(account.c.item).where(is_among(connection, account.c.item, items))
    orphans = set(items).difference(connection.scalars(owners).all())
    keys = (celebrity.c.item, article.c.item, occupation.c.item, fact.c.item, item.c.id)
    _delete(connection, orphans, *keys)
    own = select(func.max(account.c.followers)).where(account.c.item == celebrity.c.item)
    most = own.scalar_subquery()
    connection.execute(
        celebrity.update()
        .where(is_among(connection, celebrity.c.item, items))
        .where(celebrity.c.followers.is_distinct_from(most))
        .values(followers=most)
    )
