"""Wikipedia articles: which are owed, and what reading them gave."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, and_, bindparam, case, func, or_, select

from .records import Article, ArticleState, Item, OwedArticle, PronounCounts
from .schema import article, item
from .statements import is_among, upsert
from .store import Store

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
