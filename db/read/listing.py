"""Listing the celebrities that pass some filters, and those that need review."""

from collections.abc import Generator, Iterator, Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Subquery,
    Text,
    and_,
    case,
    cast,
    exists,
    false,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)

from ...core.attributes import UNKNOWN, Status
from ...core.folding import search_words
from ...core.identity import item_id
from ..schema import account, celebrity, concept, correction, occupation
from ..statements import Rows, column_types, is_among
from ..store import Store
from ..views import age_bucket, celebrities_with_handles, qualified_handle
from .affiliations import is_affiliated
from .filters import Bounds, CheckedFilters, Order, address_of, keys_of

Condition = ColumnElement[bool]

_ROWS_A_BATCH = 10_000


def list_celebrities(
    store: Store, checked: CheckedFilters, order: Order, limit: int | None, offset: int
) -> Rows:
    with store.connect() as connection:
        query = _listing(connection, checked, order, limit, offset)
        return Rows(column_types(query), connection.execute(query).all())


def stream_celebrities(
    store: Store, checked: CheckedFilters, order: Order, limit: int | None
) -> Generator[Rows]:
    """Batches of one consistent reading. The first is empty, so that there always is one."""
    with store.connect() as connection:
        yield from stream_rows(connection, checked, order, limit)


def stream_rows(
    connection: Connection, checked: CheckedFilters, order: Order, limit: int | None
) -> Iterator[Rows]:
    query = _listing(connection, checked, order, limit, 0)
    columns = column_types(query)
    result = connection.execution_options(yield_per=_ROWS_A_BATCH).execute(query)
    yield Rows(columns, [])
    for batch in result.partitions():
        yield Rows(columns, batch)


def listed_items(connection: Connection, checked: CheckedFilters, order: Order) -> Select[str]:
    """The listing's ids in order, which need only the one narrow table."""
    conditions = celebrity_conditions(connection, checked)
    return select(celebrity.c.item).where(*conditions).order_by(*_ordering(order))


def passing_items(store: Store, checked: CheckedFilters) -> list[str]:
    with store.connect() as connection:
        if checked.needs_review:
            query = select(review_cases(connection, checked).c.wikidata)
        else:
            query = select(celebrity.c.item).where(*celebrity_conditions(connection, checked))
        return [item for item in connection.scalars(query) if item]


def _listing(
    connection: Connection, checked: CheckedFilters, order: Order, limit: int | None, offset: int
) -> Select[*tuple[Any, ...]]:
    if checked.needs_review:
        cases = review_cases(connection, checked)
        keys = {**cases.c, "name": func.lower(cases.c.name)}
        ordering = _directed(keys, order), cases.c.handles, cases.c.wikidata
        return select(cases).order_by(*ordering).limit(limit).offset(offset)

    if limit is None and not offset:
        conditions = celebrity_conditions(connection, checked)
    else:  # The other tables are joined to the page's few rows only.
        page = listed_items(connection, checked, order).limit(limit).offset(offset)
        conditions = [celebrity.c.item.in_(page.correlate(None))]
    return celebrities_with_handles.where(*conditions).order_by(*_ordering(order))


def _ordering(order: Order) -> tuple[ColumnElement[Any], ...]:
    keys = {**celebrity.c, "name": celebrity.c.name_key, "wikidata": celebrity.c.item}
    return _directed(keys, order), celebrity.c.item


def _directed(keys: Mapping[str, ColumnElement[Any]], order: Order) -> ColumnElement[Any]:
    if order.column == "age_bucket":
        order = Order("birth_year", not order.descending)
    key = keys[order.column]
    return (key.desc() if order.descending else key.asc()).nulls_last()


def attribute(name: str) -> ColumnElement[Any]:
    """A column of the `celebrities` view that can be had without a join."""
    return age_bucket(celebrity.c.birth_year) if name == "age_bucket" else celebrity.c[name]


def celebrity_conditions(connection: Connection, checked: CheckedFilters) -> list[Condition]:
    conditions = [
        *(_is_one_of(attribute(facet), values) for facet, values in checked.facets.items()),
        *_within(celebrity.c.birth_year, checked.born),
        *_within(celebrity.c.followers, checked.followers),
        *(is_affiliated(connection, name, texts) for name, texts in checked.affiliations.items()),
    ]
    if checked.items is not None:
        conditions.append(is_among(connection, celebrity.c.item, checked.items))
    if checked.name:
        conditions.append(_is_called(checked.name))
    if checked.occupations:
        conditions.append(_works_as(checked.occupations))
    if checked.platforms:
        own = account.alias()
        conditions.append(
            exists().where(own.c.item == celebrity.c.item, own.c.platform.in_(checked.platforms))
        )
    return conditions


def _within(column: ColumnElement[int], bounds: Bounds) -> list[Condition]:
    low, high = bounds
    return [
        *([] if low is None else [column >= literal(low, BigInteger)]),
        *([] if high is None else [column <= literal(high, BigInteger)]),
    ]


def _ways_to_name(name: str) -> list[Condition]:
    """How the text could name an account: whole, which an index finds, and as part of a handle."""
    address = address_of(name)
    keys = keys_of(address)
    handles = [(key.platform, key.handle_key) for key in keys if key.handle_key]
    # Not every platform's ids are digits, so any word is tried as one.
    ids = [(key.platform, id_) for key in keys if (id_ := key.possible_id or address.handle)]
    named = or_(
        false(),
        *(and_(account.c.handle_key == key, account.c.platform == on) for on, key in handles),
        *(and_(account.c.platform_id == id_, account.c.platform == on) for on, id_ in ids),
    )
    if address.platform or not address.handle or item_id(name):
        return [named]
    in_part = account.c.handle_key.contains(address.handle.casefold(), autoescape=True)
    # The CASE keeps PostgreSQL from guessing how many match. When it expects very many, it goes
    # through them again for every celebrity instead of hashing them.
    return [named, case((in_part, 1), else_=0) == 1]


def _is_one_of(column: ColumnElement[str], values: tuple[str, ...]) -> Condition:
    known = column.in_([value for value in values if value != UNKNOWN])
    return or_(known, column.is_(None)) if UNKNOWN in values else known


def _is_called(name: str) -> Condition:
    ways = _ways_to_name(name)
    owners = union_all(*(select(account.c.item).where(way).correlate(None) for way in ways))
    return or_(
        and_(
            *(celebrity.c.name_key.contains(word, autoescape=True) for word in search_words(name))
        ),
        celebrity.c.item == (item_id(name) or ""),
        celebrity.c.item.in_(owners),
    )


def _works_as(occupations: tuple[str, ...]) -> Condition:
    label = literal(" ").concat(func.replace(func.lower(concept.c.label), "-", " ")).concat(" ")
    named = select(concept.c.id).where(
        or_(
            concept.c.id.in_([id_ for id_ in map(item_id, occupations) if id_]),
            *(
                label.contains(f" {text.lower().replace('-', ' ')} ", autoescape=True)
                for text in occupations
            ),
        )
    )
    workers = select(occupation.c.item).where(occupation.c.concept.in_(named.correlate(None)))
    return celebrity.c.item.in_(workers.correlate(None))


class ReviewReason(StrEnum):
    AMBIGUOUS = "ambiguous match"
    PRONOUNS = "pronouns disagree"


def review_cases(connection: Connection, checked: CheckedFilters) -> Subquery:
    """The columns of a listing, then `doubt` and `candidates`. A correction settles a case."""
    corrected = exists().where(
        correction.c.item == celebrity.c.item, correction.c.attribute == "gender"
    )
    # Fetched first: PostgreSQL expects two columns to differ in most rows, and would join them all.
    disagreeing = connection.scalars(
        select(celebrity.c.item).where(celebrity.c.stated_gender != celebrity.c.pronoun_gender)
    ).all()
    people = celebrities_with_handles.add_columns(
        literal(ReviewReason.PRONOUNS.value).label("doubt"), cast(null(), Text).label("candidates")
    ).where(
        is_among(connection, celebrity.c.item, disagreeing),
        ~corrected,
        *celebrity_conditions(connection, checked),
    )
    # An ambiguous account is nobody yet, so it has no attribute that such a filter could pass.
    if checked.needs_attributes:
        return people.subquery()
    return union_all(people, _ambiguous(checked, like=people)).subquery()


def _ambiguous(checked: CheckedFilters, like: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    known: dict[str, ColumnElement[Any]] = {
        "followers": account.c.followers,
        "handles": qualified_handle,
        "doubt": literal(ReviewReason.AMBIGUOUS.value),
        "candidates": _between_spaces(account.c.candidates),
    }
    query = select(
        *(
            known.get(name, cast(null(), column.type)).label(name)
            for name, column in like.selected_columns.items()
        )
    ).where(account.c.status == Status.AMBIGUOUS, *_within(account.c.followers, checked.followers))
    if checked.platforms:
        query = query.where(account.c.platform.in_(checked.platforms))
    if checked.name:
        query = query.where(or_(*_ways_to_name(checked.name)))
    return query


def _between_spaces(json_list: ColumnElement[Any]) -> ColumnElement[str]:
    return func.replace(func.rtrim(func.ltrim(cast(json_list, Text), '["'), '"]'), '","', " ")
