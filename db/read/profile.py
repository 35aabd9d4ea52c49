"""All that the store holds on one celebrity or account."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from ...core.identity import AccountKey
from ..schema import account, article, celebrity, concept, correction, item
from ..store import Store
from ..views import celebrities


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

    @property
    def key(self) -> AccountKey:
        return AccountKey.of(self.platform, self.handle, self.platform_id)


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
            accounts=load_accounts(connection, account.c.item == wikidata),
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
