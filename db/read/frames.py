"""A listing as polars frames, for exports.

SQLite joins by one index probe a row and table, and then sorts whole rows. For a large part of the
store it is several times faster to read each table straight through, and join and sort in polars.
Only the listing's ids and one batch are in memory: the rest waits in a scratch file.
"""

import math
from collections.abc import Generator, Iterator
from datetime import datetime
from typing import Any

import polars as pl
from sqlalchemy import Connection, Integer, Select, func, literal_column, select

from ...core.attributes import SEPARATOR
from ...core.spool import Spool
from ..schema import account, article, celebrity, item
from ..statements import column_types
from ..store import Store
from ..views import celebrities, qualified_handle
from .filters import CheckedFilters, Order
from .listing import listed_items, stream_rows

type Query = Select[*tuple[Any, ...]]

_ROWS_A_BATCH = 50_000
_BYTES_A_TABLE = 4 << 20
_SHARE_WORTH_A_SCAN = 0.25
_ROWID = literal_column("rowid", Integer)
_TABLES = [
    select(
        key.label("key"),
        *(c for c in celebrities.selected_columns if key.table in select(c).columns_clause_froms),
    )
    for key in (celebrity.c.item, item.c.id, article.c.item)
]
"""Each table's columns of the view."""
_ACCOUNTS = select(
    account.c.item.label("key"), account.c.platform, qualified_handle.label("handles")
).where(account.c.item.is_not(None))


def celebrity_frames(
    store: Store, checked: CheckedFilters, order: Order, limit: int | None
) -> Generator[pl.DataFrame]:
    """The rows of `stream_celebrities`, in at least one frame."""
    with store.snapshot() as connection:
        if store.path and not checked.needs_review:
            (listed,) = _frame(connection, listed_items(connection, checked, order).limit(limit))
            if len(listed) > _SHARE_WORTH_A_SCAN * _last_rowid(connection, _TABLES[0]):
                yield from _scanned(connection, listed)
                return
        yield from (rows.frame() for rows in stream_rows(connection, checked, order, limit))


def _scanned(connection: Connection, items: pl.Series) -> Iterator[pl.DataFrame]:
    places = _numbers(items).to_frame("key").with_row_index("place").sort("key")
    own, *others, accounts = (_by_batch(connection, each, places) for each in (*_TABLES, _ACCOUNTS))
    for number in range(math.ceil(len(items) / _ROWS_A_BATCH)):
        handles = (
            accounts.collect(number)
            .sort("platform", maintain_order=True)
            .group_by("place")
            .agg("handles")
            .with_columns(pl.col("handles").list.join(SEPARATOR))
        )
        batch = own.collect(number).sort("place")
        for columns in (*(each.collect(number) for each in others), handles):
            batch = batch.join(columns, on="place", how="left", maintain_order="left")
        yield batch.select(*celebrities.selected_columns.keys(), "handles")


def _by_batch(connection: Connection, query: Query, places: pl.DataFrame) -> Spool:
    """A table's listed rows, set aside by the batch that their place falls in."""
    spool = Spool(pl.Schema(), _BYTES_A_TABLE)
    for frame in _scan(connection, query):
        spool.scatter(_placed(frame, places), pl.col("place") // _ROWS_A_BATCH)
    return spool


def _placed(frame: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """The rows that belong to listed items, each with its item's place instead of its key."""
    keys = _numbers(frame["key"])
    nearest = places[places["key"].search_sorted(keys).clip(upper_bound=places.height - 1)]
    return frame.drop("key").with_columns(nearest["place"]).filter(nearest["key"] == keys)


def _numbers(items: pl.Series) -> pl.Series:
    return items.str.strip_prefix("Q").cast(pl.Int64)


def _scan(connection: Connection, query: Query) -> Iterator[pl.DataFrame]:
    """The query's one table in its stored order, in at least one frame."""
    for start in range(0, _last_rowid(connection, query) + 1, _ROWS_A_BATCH):
        yield _frame(connection, query.where(_ROWID.between(start, start + _ROWS_A_BATCH - 1)))


def _last_rowid(connection: Connection, query: Query) -> int:
    last = select(func.max(_ROWID)).select_from(*query.columns_clause_froms)
    return connection.scalar(last) or 0


def _frame(connection: Connection, query: Query) -> pl.DataFrame:
    """Each column travels as one JSON array, so that no cell becomes a Python object."""
    arrays = connection.execute(select(*map(func.json_group_array, query.subquery().c))).one()
    kinds = column_types(query).items()
    return pl.DataFrame(
        _column(array, kind).alias(name) for (name, kind), array in zip(kinds, arrays, strict=True)
    )


def _column(array: str, kind: type) -> pl.Series:
    if kind is datetime:
        texts = _column(array, str)
        return texts.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", time_zone="UTC")
    return pl.Series([array]).str.json_decode(pl.List(kind))[0]
