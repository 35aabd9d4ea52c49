"""What the store knows of the accounts that users follow, for the classifier."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import exists, or_, select

from ..schema import account, article, celebrity, concept, item
from ..statements import is_among
from ..store import Store


class KnownAccount(NamedTuple):
    """A stored account. The fields from `wikidata` on are null unless it is matched."""

    platform: str
    handle_key: str | None
    platform_id: str | None
    followers: int | None
    verified: bool | None
    wikidata: str | None
    name: str | None
    kind: str | None
    birth_year: int | None
    gender: str | None
    pronoun_gender: str | None
    article_read: bool | None
    famous_for: str | None
    occupations: list[str] | None
    genres: list[str] | None
    sports: list[str] | None


def known_accounts(
    store: Store, platform: str, handle_keys: Collection[str], platform_ids: Collection[str]
) -> list[KnownAccount]:
    with store.connect() as connection:
        rows = connection.execute(
            select(
                *account.c[
                    "platform", "handle_key", "platform_id", "followers", "verified", "item"
                ],
                *celebrity.c["name", "kind", "birth_year", "gender", "pronoun_gender"],
                article.c.he_count.is_not(None),
                celebrity.c.famous_for,
                *item.c["occupations", "genres", "sports"],
            )
            .outerjoin_from(account, celebrity, celebrity.c.item == account.c.item)
            .outerjoin(item, item.c.id == account.c.item)
            .outerjoin(article, article.c.item == account.c.item)
            .where(
                account.c.platform == platform,
                or_(
                    is_among(connection, account.c.handle_key, handle_keys),
                    is_among(connection, account.c.platform_id, platform_ids),
                ),
            )
            .order_by(account.c.id)
        )
        return [KnownAccount(*row) for row in rows]


def concept_labels(store: Store, ids: Collection[str]) -> dict[str, str]:
    with store.connect() as connection:
        rows = connection.execute(
            select(concept.c.id, concept.c.label).where(is_among(connection, concept.c.id, ids))
        )
        return {id_: label for id_, label in rows if label}


def has_celebrities(store: Store) -> bool:
    with store.connect() as connection:
        return bool(connection.scalar(select(exists(celebrity.select()))))
