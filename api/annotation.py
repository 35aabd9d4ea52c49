"""An analyst's own list of accounts, with the store's attributes beside each row."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Unpack

import polars as pl

from ..core.attributes import NOT_STORED, Status
from ..core.choices import Several
from ..core.identity import AccountKey
from ..core.platforms import MIN_FOLLOWERS, is_popular
from ..corpus.options import ReadOptions, TableSource
from ..corpus.reading import read_account_list
from ..db.read import counts, listing, lookup
from ..db.read.filters import (
    AttributeFilters,
    CheckedFilters,
    Filters,
    check_filters,
    dimensions_of,
)
from ..db.statements import Rows
from ..db.store import Database, Store, opened
from ..export.tables import write_table
from ..export.workbook import with_numbers
from .outputs import check_table_output

logger = logging.getLogger(__name__)

_ROWS_A_BATCH = 20_000
_PREFIX = "entourage_"
_NOT_YET = "not_yet_enriched"


def annotate(
    accounts: TableSource,
    *,
    min_followers: int = MIN_FOLLOWERS,
    reading: ReadOptions | None = None,
    db: Database = None,
    **filters: Unpack[AttributeFilters],
) -> pl.DataFrame:
    """A file's or frame's own rows and columns, in order, then `status` and the attributes.

    `status` explains a blank: `not_popular` (by the list's own counts), `not_found`, `ambiguous`,
    `failed`, `not_yet_enriched`, `not_stored` (as perhaps private) or `no_account`. An added column
    whose name the list already uses starts with "entourage_". With filters, only the rows whose
    celebrity passes them are kept.
    """
    checked = check_filters(Filters(**filters))
    with opened(db) as store:
        original, named = read_account_list(accounts, reading)
        added = _looked_up(store, named, lookup.look_up)
        kept = pl.lit(True) if checked == check_filters({}) else _passing(store, added, checked)
    added = added.with_columns(status=_explained(added["status"], named, min_followers))
    taken = {name.strip().casefold() for name in original.columns}
    return original.hstack(added.rename(lambda name: _unused(name, taken))).filter(kept)


def count_listed(
    accounts: TableSource,
    by: Several,
    *,
    reading: ReadOptions | None = None,
    db: Database = None,
    **filters: Unpack[Filters],
) -> Rows:
    """`count_rows` for the celebrities in a list. One with several accounts in it counts once."""
    checked, dimensions = check_filters(filters), dimensions_of(by)
    with opened(db) as store:
        _, named = read_account_list(accounts, reading)
        (items,) = _looked_up(store, named, lookup.items_of)
        if unmatched := items.null_count():
            logger.info(
                f"{unmatched:,} of the list's {len(items):,} rows match no celebrity in the store, "
                "and are not counted."
            )
        return counts.count_by(store, _among(items, checked), dimensions)


def write_annotated(
    accounts: TableSource,
    output: str | os.PathLike[str],
    *,
    min_followers: int = MIN_FOLLOWERS,
    reading: ReadOptions | None = None,
    db: Database = None,
    **filters: Unpack[AttributeFilters],
) -> int:
    """Write `annotate`'s table in the format that the extension names, and count its rows."""
    check_table_output(output, accounts)
    annotated = annotate(accounts, min_followers=min_followers, reading=reading, db=db, **filters)
    is_workbook = Path(output).suffix.lower() == ".xlsx"
    return write_table(with_numbers(annotated) if is_workbook else annotated, output)


def _looked_up(store: Store, named: pl.DataFrame, find: Callable[..., Rows]) -> pl.DataFrame:
    found = []
    for batch in list(named.iter_slices(_ROWS_A_BATCH)) or [named]:
        keys = list(starmap(AccountKey.of, batch.select("platform", "handle", "id").iter_rows()))
        found.append(find(store, keys, batch["wikidata"].to_list()).frame())
    return pl.concat(found)


def _among(items: pl.Series, checked: CheckedFilters) -> CheckedFilters:
    return replace(checked, items=set(items.drop_nulls()))


def _passing(store: Store, added: pl.DataFrame, checked: CheckedFilters) -> pl.Series:
    passing = listing.passing_items(store, _among(added["wikidata"], checked))
    kept = added["wikidata"].is_in(passing)
    if checked == check_filters({"needs_review": True}):
        kept |= added["status"] == Status.AMBIGUOUS.value
    return kept.fill_null(False)


def _explained(stored: pl.Series, named: pl.DataFrame, min_followers: int) -> pl.Series:
    popular = is_popular(pl.col("followers"), pl.col("verified"), min_followers)
    return named.select(
        pl.when(stored.is_not_null())
        .then(stored.replace(Status.PENDING.value, _NOT_YET))
        .when(pl.all_horizontal(pl.col("handle", "id", "wikidata").is_null()))
        .then(pl.lit("no_account"))
        .when(~popular)
        .then(pl.lit("not_popular"))
        .when(pl.col("maybe_private") & popular.is_null() & pl.col("wikidata").is_null())
        .then(pl.lit(NOT_STORED))
        .otherwise(pl.lit(_NOT_YET))
    ).to_series()


def _unused(name: str, taken: set[str]) -> str:
    return _unused(_PREFIX + name, taken) if name in taken else name
