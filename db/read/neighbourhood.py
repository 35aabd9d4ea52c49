"""What the store knows of the accounts that users follow, for the classifier."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import batched, chain
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, exists, func, or_, select

from ...core.identity import AccountKey
from ..schema import account, article, celebrity, concept, fact, forgotten, item
from ..statements import is_among
from ..store import Store
from ..write.forgotten import account_digests

_KEYS_A_QUERY = 100_000
_CONCEPTS = {"occupation": item.c.occupations, "genre": item.c.genres, "sport": item.c.sports}


class KnownAccount(NamedTuple):
    """A stored account. The fields from `wikidata` on are empty unless it is matched."""

    platform: str
    handle_key: str | None
    id: str | None
    followers: int | None
    verified: bool | None
    wikidata: str | None
    name: str | None
    kind: str | None
    birth_year: int | None
    gender: str | None
    counted_gender: str | None
    """From pronouns wherever an article was read, as in the first paper."""
    famous_for: str | None
    concepts: Sequence[tuple[str, str]]
    """Such as ("occupation", "Q177220") or ("country", "Q30"), and last ("kind", "person")."""


def known_accounts(store: Store, names: Collection[str]) -> list[KnownAccount]:
    """Every stored account that has one of these as its handle's key or its id, oldest first."""
    counted = case(
        (article.c.he_count.is_(None), celebrity.c.gender), else_=celebrity.c.pronoun_gender
    )
    query = (
        select(
            *account.c["id", "platform", "handle_key", "platform_id", "followers", "verified"],
            account.c.item,
            *celebrity.c["name", "kind", "birth_year", "gender"],
            counted,
            celebrity.c.famous_for,
            *_CONCEPTS.values(),
        )
        .outerjoin_from(account, celebrity, celebrity.c.item == account.c.item)
        .outerjoin(item, item.c.id == account.c.item)
        .outerjoin(article, article.c.item == account.c.item)
    )
    found = {}
    with store.connect() as connection:
        columns = account.c["handle_key", "platform_id"]
        if len(names) > (connection.scalar(select(func.max(account.c.id))) or 0):
            # It is quicker to look through the shorter list.
            names = set(chain.from_iterable(connection.execute(select(*columns)))).intersection(
                names
            )
        for some in batched(names, _KEYS_A_QUERY, strict=False):
            named = or_(*(is_among(connection, column, some) for column in columns))
            rows = connection.execute(query.where(named)).all()
            theirs = _affiliations(connection, {row.item for row in rows if row.item})
            found |= {row.id: _known(row, theirs.get(row.item, [])) for row in rows}
    return [found[number] for number in sorted(found)]


def _affiliations(connection: Connection, items: set[str]) -> dict[str, list[tuple[str, str]]]:
    query = select(fact.c.item, fact.c.attribute, fact.c.value).where(
        is_among(connection, fact.c.item, items)
    )
    found = defaultdict(list)
    for id_, attribute, value in connection.execute(query.order_by(*fact.primary_key)):
        if attribute:
            found[id_].append((attribute, value))
    return found


def _known(row: Any, affiliations: list[tuple[str, str]]) -> KnownAccount:
    values = zip(_CONCEPTS, row[-len(_CONCEPTS) :], strict=True)
    concepts = [(word, id_) for word, ids in values for id_ in ids or ()]
    concepts += affiliations
    concepts += [("kind", row.kind)] if row.kind else []
    return KnownAccount._make((*row[1 : -len(_CONCEPTS)], concepts))


def concept_labels(store: Store, ids: Collection[str]) -> dict[str, str]:
    with store.connect() as connection:
        rows = connection.execute(
            select(concept.c.id, concept.c.label).where(is_among(connection, concept.c.id, ids))
        )
        return {id_: label for id_, label in rows if label}


def has_celebrities(store: Store) -> bool:
    with store.connect() as connection:
        return bool(connection.scalar(select(exists(celebrity.select()))))


def forgotten_among(store: Store, keys: Iterable[tuple[Any, ...]]) -> list[int]:
    """The places of the keys whose accounts were erased. Most stores have none, and read no key."""
    with store.connect() as connection:
        erased = set(connection.scalars(select(forgotten.c.digest)))
    return [
        place
        for place, key in enumerate(map(AccountKey._make, keys) if erased else ())
        if not erased.isdisjoint(account_digests(key._replace(id=key.possible_id)))
    ]
