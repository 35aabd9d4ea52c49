"""All that the store holds on one celebrity or account, and finding them by what a user types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from ...core.folding import name_key
from ...core.platforms import Address
from ..schema import account, article, celebrity, concept, correction, item
from ..store import Store
from ..views import celebrities
from .listing import Condition, is_at

_MOST_NAMESAKES = 20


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
    pin_is_correction: bool
    candidates: list[str] | None
    error: str | None
    checked_at: datetime | None


class Override(NamedTuple):
    note: str | None
    made_at: datetime


@dataclass(frozen=True)
class StoredCelebrity:
    values: Mapping[str, Any]
    """The row of the `celebrities` view."""
    accounts: Sequence[StoredAccount]
    revision: int | None
    birth_precisions: Sequence[int]
    death_precisions: Sequence[int]
    occupations: Mapping[str, str | None]
    """Labels by id, as are the classes."""
    classes: Mapping[str, str | None]
    article_state: str | None
    article_revision: int | None
    overrides: Mapping[str, Override]
    """By attribute."""


def find_accounts(store: Store, address: Address) -> list[StoredAccount]:
    """What was typed as a handle may also be a platform's id."""
    as_id = account.c.platform_id == (address.handle or "")
    if address.platform:
        as_id &= account.c.platform == address.platform
    with store.connect() as connection:
        return _accounts(connection, is_at(address) | as_id)


def items_named(store: Store, name: str) -> list[str]:
    with store.connect() as connection:
        return list(
            connection.scalars(
                select(celebrity.c.item)
                .where(celebrity.c.name_key == name_key(name))
                .order_by(celebrity.c.followers.desc().nulls_last(), celebrity.c.item)
                .limit(_MOST_NAMESAKES)
            )
        )


def load_celebrity(store: Store, wikidata: str) -> StoredCelebrity | None:
    raw = {
        "revision": item.c.revision,
        "article_state": article.c.state,
        "article_revision": article.c.revision,
        **{name: item.c[name] for name in ("births", "deaths", "occupations", "classes")},
    }
    query = celebrities.add_columns(*(column.label(name) for name, column in raw.items()))
    with store.connect() as connection:
        row = connection.execute(query.where(celebrity.c.item == wikidata)).mappings().first()
        if row is None:
            return None
        return StoredCelebrity(
            values={name: value for name, value in row.items() if name not in raw},
            accounts=_accounts(connection, account.c.item == wikidata),
            revision=row["revision"],
            birth_precisions=[precision for _, precision in row["births"] or ()],
            death_precisions=[precision for _, precision in row["deaths"] or ()],
            occupations=_labels(connection, row["occupations"] or []),
            classes=_labels(connection, row["classes"] or []),
            article_state=row["article_state"],
            article_revision=row["article_revision"],
            overrides=_overrides(connection, wikidata),
        )


def describe_items(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """A name and description for those items whose facts were fetched."""
    with store.connect() as connection:
        rows = connection.execute(
            select(*item.c["id", "label", "description"]).where(item.c.id.in_(ids))
        )
        return {id_: ", ".join(filter(None, words)) for id_, *words in rows}


def _accounts(connection: Connection, condition: Condition) -> list[StoredAccount]:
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
