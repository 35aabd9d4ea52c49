"""Checking and merging the rows of follows and accounts, once their platform is known."""

from collections.abc import Sequence

import polars as pl

from ..detect.columns import PROFILE, match
from ..detect.file_names import names_an_audience, table_named
from ..detect.layout import Layout, repeats
from ..io.chunks import LINE, Chunk, Origin
from ..options import Table
from ..report import Notes
from ..values.cells import without
from ..values.handles import impossible_handles, with_handle_key

ORIGIN = "_origin"
"""A row's position in the list of origins."""


def checked(rows: pl.DataFrame, origins: Sequence[Origin], notes: Notes) -> pl.DataFrame:
    """Every row, less the handles and ids that its platform cannot have."""
    wrong_ids = (rows["platform"] == "x") & ~rows["id"].str.contains(r"^[0-9]+$")
    for column, wrong in (("handle", impossible_handles(rows)), ("id", wrong_ids)):
        for (platform,), bad in rows.filter(wrong).group_by("platform", maintain_order=True):
            first = f"{_first_place(bad, origins)}: {bad[column][0][:80]!r}"
            notes.skip(f"{column}s that are not possible on {platform}", first, bad.height)
        rows = rows.with_columns(without(rows[column], wrong))
    return rows


def usable(
    rows: pl.DataFrame, table: Table, origins: Sequence[Origin], notes: Notes
) -> pl.DataFrame:
    """The rows that name a possible account, once each."""
    if rows.is_empty():
        return rows
    names_an_account = pl.any_horizontal(pl.col("handle", "id", "wikidata").is_not_null())
    blank = rows.filter(~names_an_account)
    if blank.height:
        notes.skip("rows that name no account", _first_place(blank, origins), blank.height)
    rows = with_handle_key(checked(rows, origins, notes).filter(names_an_account))
    kept = distinct(rows, "user")
    # A platform's posts bring along the same accounts again and again, which is no news.
    if table is Table.FOLLOWS:
        notes.skip("repeated follows", count=rows.height - kept.height)
    return kept


def by_row_number(follows: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """Follows that refer to an account by its row's number, with its handle instead."""
    numbered = accounts.drop_nulls("row_number").unique("row_number", keep="first")
    if numbered.is_empty():
        return follows
    row = pl.col("id").replace_strict(
        numbered["row_number"], pl.int_range(numbered.height, eager=True), default=None
    )
    return follows.with_columns(
        *(pl.coalesce(name, pl.lit(numbered[name]).gather(row)) for name in ("handle", "platform")),
        id=pl.when(row.is_null()).then("id"),
    )


def _first_place(rows: pl.DataFrame, origins: Sequence[Origin]) -> str:
    return origins[rows[ORIGIN][0]].place(rows[LINE][0])


def distinct(rows: pl.DataFrame, *within: str) -> pl.DataFrame:
    """A row an account, with the first value that its rows give for each column.

    An account is its id, and only failing that its ``handle_key``: a handle can change hands.
    """
    fallbacks = [name for name in ("handle_key", "wikidata") if name in rows.columns]
    keys = [
        *within,
        "platform",
        "id",
        pl.when(pl.col("id").is_null()).then(pl.coalesce(fallbacks)).alias("_key"),
    ]
    if rows.select(pl.struct(keys).hash().n_unique()).item() == rows.height:
        return rows
    return (
        rows.group_by(keys, maintain_order=True)
        .agg(
            pl.exclude(*within, "platform", "id", "followers", "verified").first(ignore_nulls=True),
            pl.col("followers", "verified").max(),
        )
        .select(rows.columns)
    )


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
