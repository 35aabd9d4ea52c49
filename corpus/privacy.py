"""Which listed accounts may be private people's, and so need a match to enter the store."""

import polars as pl

from .chunks import Chunk
from .columns import PROFILE, match
from .file_names import names_an_audience, table_named
from .follow_layout import repeats
from .layout import Layout
from .options import Table
from .report import Notes

MARKS = pl.Schema({"_undecided": pl.Boolean, "_of_people": pl.Boolean})


def marked(rows: pl.DataFrame, chunk: Chunk, layout: Layout, *, named: bool) -> pl.DataFrame:
    """Rows of accounts, with the `MARKS` of their table."""
    of_people = layout.undecided and (not named or _describes_people(chunk, layout))
    return rows.with_columns(_undecided=layout.undecided, _of_people=of_people)


def maybe_private(accounts: pl.DataFrame, users: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The marked accounts that come from a table of people, or are the corpus's own users."""
    names = pl.concat([users["user"], users["screen_name"]]).str.to_lowercase().implode()
    is_a_user = pl.col("handle").str.to_lowercase().is_in(names) | pl.col("id").is_in(names)
    found = accounts.filter(pl.col("_of_people") | (pl.col("_undecided") & is_a_user))
    if found["followers"].has_nulls():
        notes.assume(
            "These files may list private people, so an account with no count is stored only if "
            "Wikidata lists it. --as accounts reads them as lists of public accounts."
        )
    return found


def _describes_people(chunk: Chunk, layout: Layout) -> bool:
    """By its name, by its labels, or by rows such as posts of which each person has several."""
    path, key = chunk.origin.path, layout.columns.get("handle") or layout.columns.get("id")
    others = [name for name in chunk.cells.columns if name not in layout.columns.values()]
    if table_named(path) in (Table.USERS, Table.POSTS) or names_an_audience(path):
        return True
    if "gender" in match(others, PROFILE, {}):
        return True
    if key is None or chunk.cells[key].drop_nulls().is_unique().all():
        return False
    return any(repeats(chunk.cells, key, name) for name in others)
