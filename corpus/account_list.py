"""A list of accounts beside the table it came from, for adding columns to a user's own sheet."""

from contextlib import ExitStack

import polars as pl

from . import account_rows
from .conversion import Conversion
from .errors import InputError
from .layout import Setting, layout_of
from .options import ReadOptions, Table, TableSource
from .platforms import DEFAULT_PLATFORM
from .reading import checked, find_readings, log
from .report import Notes
from .tables import ACCOUNTS


def read_account_list(
    source: TableSource, options: ReadOptions | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table as it stands, and row for row the account that each of its rows names.

    Repeats stay. A row that names no usable account has no handle, id or wikidata.
    """
    options, notes = checked(options or ReadOptions()), Notes()
    setting = Setting(options.columns, Table.ACCOUNTS, (Table.ACCOUNTS,), lone=True)
    originals, accounts = [], []
    with ExitStack() as cleanup:
        for reading in find_readings(source, options, notes, cleanup):
            for chunk in reading.chunks:
                layout = layout_of(chunk, setting)
                if layout.table is Table.POSTS:
                    raise InputError(f"{chunk.origin.name} holds posts, not a list of accounts.")
                rows = Conversion(chunk, layout, options, notes).accounts()
                rows = rows.with_columns(
                    pl.col("platform").fill_null(options.platform or DEFAULT_PLATFORM),
                    pl.lit(0).alias(account_rows.ORIGIN),
                )
                originals.append(chunk.cells)
                accounts.append(account_rows.checked(rows, [chunk.origin], notes))
    if not sum(rows.height for rows in accounts):
        raise InputError("The list of accounts is empty.")
    log(notes.report())
    return pl.concat(originals, how="diagonal_relaxed"), pl.concat(accounts).select(
        ACCOUNTS.names()
    )
