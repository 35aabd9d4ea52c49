"""Listing, counting, exporting and looking up the celebrities."""

# Some types here are imported only for checkers, and these annotations are read at run time.
from __future__ import annotations

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..core.attributes import NOT_STORED
from ..core.choices import Several
from ..core.errors import InputError, option
from ..core.identity import AccountKey
from ..core.platforms import DEFAULT_PLATFORM, platform_named
from ..db.read import counts, listing, lookup
from ..db.read.counts import Coverage as Coverage
from ..db.read.counts import StoreStatus as StoreStatus
from ..db.read.filters import Filters, address_of, check_filters, dimensions_of, order_of
from ..db.statements import Rows
from ..db.store import Database, opened
from ..db.store import Store as Store

if TYPE_CHECKING:
    import polars as pl

_LAST_ROW = 2**31 - 1
_RDF = (".ttl", ".nt")


@dataclass(frozen=True)
class Page:
    rows: Rows
    total: int
    """How many pass the filters, on all pages."""
    facets: counts.FacetCounts
    """Empty when listing what needs review."""


def celebrities(
    *,
    sort: str = "followers",
    limit: int | None = None,
    db: Database = None,
    **filters: Unpack[Filters],
) -> pl.DataFrame:
    """The rows of the `celebrities` view that pass the filters, with each one's `handles`.

    `sort` is a column, optionally with ":asc" or ":desc". For example:
    ``celebrities(gender="female", famous_for=["Music", "Acting"], sort="name")``.
    """
    import polars as pl

    return pl.concat(_frames(sort, limit, db, filters))


def _frames(
    sort: str, limit: int | None, db: Database, filters: Filters
) -> Generator[pl.DataFrame]:
    from ..db.read.frames import celebrity_frames

    _check_rows(limit=limit)
    checked, order = check_filters(filters), order_of(sort)
    with opened(db) as store:
        yield from celebrity_frames(store, checked, order, limit)


def celebrity_batches(
    *,
    sort: str = "followers",
    limit: int | None = None,
    db: Database = None,
    **filters: Unpack[Filters],
) -> Generator[Rows]:
    """`celebrities` in bounded memory, as batches of plain rows. The first batch is empty."""
    _check_rows(limit=limit)
    checked, order = check_filters(filters), order_of(sort)
    with opened(db) as store:
        yield from listing.stream_celebrities(store, checked, order, limit)


def browse(
    *,
    sort: str = "followers",
    limit: int | None = 50,
    offset: int = 0,
    db: Database = None,
    **filters: Unpack[Filters],
) -> Page:
    """One page of `celebrities` as plain rows, with the total and the counts for each facet."""
    _check_rows(limit=limit, offset=offset)
    checked, order = check_filters(filters), order_of(sort)
    with opened(db) as store:
        rows = listing.list_celebrities(store, checked, order, limit, offset)
        if checked.needs_review:
            return Page(rows, counts.count_review_cases(store, checked), {})
        return Page(rows, *counts.total_and_facets(store, checked))


def count_celebrities(
    by: Several, *, db: Database = None, **filters: Unpack[Filters]
) -> pl.DataFrame:
    """A `count` for each combination of the columns `by`, such as ``["famous_for", "gender"]``.

    A celebrity counts once under each of its platforms or occupations. Unknown is null.
    """
    return count_rows(by, db=db, **filters).frame()


def count_rows(by: Several, *, db: Database = None, **filters: Unpack[Filters]) -> Rows:
    """`count_celebrities` as plain rows."""
    checked, dimensions = check_filters(filters), dimensions_of(by)
    with opened(db) as store:
        return counts.count_by(store, checked, dimensions)


def export_celebrities(
    path: str | os.PathLike[str],
    *,
    sort: str = "followers",
    limit: int | None = None,
    db: Database = None,
    **filters: Unpack[Filters],
) -> int:
    """Stream `celebrities` to a file, and return the number of rows.

    The extension names the format: .csv, .tsv, .jsonl, .parquet, .xlsx, or .ttl or .nt for RDF.
    """
    from ..export import tables
    from .outputs import check_table_output

    check_table_output(path, also=_RDF)
    with closing(_frames(sort, limit, db, filters)) as frames:
        if Path(path).suffix.lower() not in _RDF:
            return tables.write_table(frames, path)
        if filters.get("needs_review"):
            raise InputError("An ambiguous account has no Wikidata id for RDF. Write a table.")
        from ..export.rdf import write_rdf

        return write_rdf((row for frame in frames for row in frame.iter_rows(named=True)), path)


def look_up(
    handles: str | Iterable[str], *, platform: str = DEFAULT_PLATFORM, db: Database = None
) -> Rows:
    """A plain row for each handle or profile URL, in order: a `status`, then the attributes.

    The status is `not_stored` for an account that `enrich` was never given, or left out.
    """
    default = platform_named(platform).name
    asked = [handles] if isinstance(handles, str) else list(handles)
    keys = [
        AccountKey.of(own or default, handle, id_) for own, handle, id_ in map(address_of, asked)
    ]
    with opened(db) as store:
        found = lookup.look_up(store, keys)
    return Rows(
        {"handle": str, **found.columns},
        [
            (handle, status or NOT_STORED, *attributes)
            for handle, (status, *attributes) in zip(asked, found.values, strict=True)
        ],
    )


def status(*, db: Database = None, runs: int = 5) -> StoreStatus:
    """Counts by status, the coverage of each attribute, and the last runs."""
    with opened(db) as store:
        return counts.store_status(store, runs)


def _check_rows(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if not 0 <= (number or 0) <= _LAST_ROW:
            raise InputError(f"{option(name)} must be between 0 and {_LAST_ROW:,}, not {number}.")
