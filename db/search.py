"""Listing celebrities: a page at a time, or all of them as a stream."""

from collections.abc import Generator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select

from .conditions import attribute, celebrity_conditions
from .review import doubtful
from .rows import Rows, column_types
from .schema import celebrity
from .selection import Order, Selection
from .store import Store
from .with_handles import celebrities_with_handles

_ROWS_A_BATCH = 10_000


def list_celebrities(
    store: Store, selection: Selection, order: Order, limit: int | None, offset: int
) -> Rows:
    with store.connect() as connection:
        query = _listing(connection, selection, order, limit, offset)
        return Rows(column_types(query), connection.execute(query).all())


def stream_celebrities(
    store: Store, selection: Selection, order: Order, limit: int | None
) -> Generator[Rows, None, None]:
    """Batches of one consistent reading. The first is empty, so that there always is one."""
    with store.connect() as connection:
        query = _listing(connection, selection, order, limit, 0)
        columns = column_types(query)
        result = connection.execution_options(yield_per=_ROWS_A_BATCH).execute(query)
        yield Rows(columns, [])
        for batch in result.partitions():
            yield Rows(columns, batch)


def _listing(
    connection: Connection, selection: Selection, order: Order, limit: int | None, offset: int
) -> Select[*tuple[Any, ...]]:
    if order.column == "age_bucket":
        order = Order("birth_year", not order.descending)
    if selection.needs_review:
        cases = doubtful(connection, selection)
        key = func.lower(cases.c.name) if order.column == "name" else cases.c[order.column]
        ordering = _directed(key, order), cases.c.handles, cases.c.wikidata
        return select(cases).order_by(*ordering).limit(limit).offset(offset)

    key = attribute("name_key" if order.column == "name" else order.column)
    ordering = _directed(key, order), celebrity.c.item
    conditions = celebrity_conditions(selection)
    if limit is not None or offset:
        # Choose the page from the one narrow table, and join the rest to its few rows only.
        page = select(celebrity.c.item).where(*conditions).order_by(*ordering)
        conditions = [celebrity.c.item.in_(page.limit(limit).offset(offset).correlate(None))]
    return celebrities_with_handles.where(*conditions).order_by(*ordering)


def _directed(key: ColumnElement[Any], order: Order) -> ColumnElement[Any]:
    return (key.desc() if order.descending else key.asc()).nulls_last()
