"""A list of accounts beside the table it came from, for adding columns to a user's own sheet."""

import re
from contextlib import ExitStack

import polars as pl

from ..core.errors import InputError
from ..core.platforms import DEFAULT_PLATFORM
from . import account_rows
from .chunks import LINE, numbered
from .conversion import Conversion
from .formats.frames import typed_table
from .layout import Setting, layout_of
from .options import ReadOptions, Table, TableSource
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
    platform = options.platform or DEFAULT_PLATFORM
    originals, accounts = [], []
    with ExitStack() as cleanup:
        for reading in find_readings(source, options, notes, cleanup):
            for chunk in reading.chunks:
                layout = layout_of(chunk, setting)
                if layout.table is Table.POSTS:
                    raise InputError(f"{chunk.origin.name} holds posts, not a list of accounts.")
                rows = Conversion(chunk, layout, options, notes).accounts()
                rows = rows.with_columns(
                    pl.col("platform").fill_null(platform),
                    pl.lit(0).alias(account_rows.ORIGIN),
                )
                originals.append(chunk.cells)
                accounts.append(account_rows.checked(rows, [chunk.origin], notes))
    if not sum(rows.height for rows in accounts):
        raise InputError("The list of accounts is empty.")
    log(notes.report())
    rows = pl.concat(accounts)
    original = typed_table(source)
    if original is None:
        original = pl.concat(originals, how="diagonal_relaxed")
        nameless = (each for each in original if re.fullmatch(r"_\d+", each.name))
        original = original.drop(each.name for each in nameless if not each.count())
    else:
        every_row = numbered(1, original.height).to_frame(LINE)
        rows = every_row.join(rows, on=LINE, how="left", maintain_order="left")
        rows = rows.with_columns(pl.col("platform").fill_null(platform))
    return original, rows.select(ACCOUNTS.names())
