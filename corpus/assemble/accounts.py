"""Listed and followed accounts: which are possible, and which may be private people's."""

from collections.abc import Sequence

import polars as pl

from ...core.platforms import LONGEST_KEY
from ..detect.columns import PROFILE, match
from ..detect.file_names import names_an_audience, table_named
from ..detect.layout import Layout
from ..detect.refusals import unread_text
from ..io.chunks import LINE, ORIGIN, Chunk, Origin, first_place
from ..options import Table, table_option
from ..report import Notes
from ..tables import ACCOUNTS
from ..values.cells import without
from ..values.handles import QUALIFIED, impossible_handles, with_handle_key

COUNT = "_count"
"""How many of a file's rows a row stands for."""
ACCOUNT_ROWS = pl.Schema(
    {**ACCOUNTS, "row_number": pl.String, LINE: pl.Int64, ORIGIN: pl.Int32, COUNT: pl.Int64}
    | {"_undecided": pl.Boolean, "_of_people": pl.Boolean}
)
NAMES_AN_ACCOUNT = pl.any_horizontal(pl.col("handle", "id", "wikidata").is_not_null())


def checked(rows: pl.DataFrame, origins: Sequence[Origin], notes: Notes) -> pl.DataFrame:
    """Every row with its ``handle_key``, less the handles and ids that its platform cannot have."""

    def skip(reason: str, bad: pl.DataFrame, column: str | None = None) -> None:
        value = f": {bad[column][0][:80]!r}" if column else ""
        notes.skip(reason, first_place(bad, origins) + value, int(bad[COUNT].sum()))

    if (blank := rows.filter(~NAMES_AN_ACCOUNT)).height:
        skip("rows that name no account", blank)
    rows = with_handle_key(rows)
    wrong_ids = (rows["platform"] == "x") & ~rows["id"].str.contains(r"^[0-9]+$")
    wrong_ids |= rows["id"].str.len_chars() > LONGEST_KEY
    for column, wrong in (("handle", impossible_handles(rows)), ("id", wrong_ids)):
        for (platform,), bad in rows.filter(wrong).group_by("platform", maintain_order=True):
            skip(f"{column}s that are not possible on {platform}", bad, column)
        rows = rows.with_columns(without(rows[column], wrong))
    return rows.with_columns(without(rows["handle_key"], rows["handle"].is_null()))


def by_row_number(followed: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """Followed accounts that are given by their row's number, with their handles instead."""
    numbered = accounts.drop_nulls("row_number").unique("row_number", keep="first")
    if numbered.is_empty():
        return followed
    row = pl.col("id").replace_strict(
        numbered["row_number"], pl.int_range(numbered.height, eager=True), default=None
    )
    return followed.with_columns(
        *(pl.coalesce(name, pl.lit(numbered[name]).gather(row)) for name in ("handle", "platform")),
        id=pl.when(row.is_null()).then("id"),
    )


def maybe_private(accounts: pl.DataFrame, users: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The accounts that come from a table of people, or are the corpus's own users."""
    users = users if accounts["_undecided"].any() else users.clear()
    names = pl.concat([users["user"], users["screen_name"]]).str.to_lowercase().implode()
    is_a_user = pl.col("handle").str.to_lowercase().is_in(names) | pl.col("id").is_in(names)
    found = accounts.filter(pl.col("_of_people") | (pl.col("_undecided") & is_a_user))
    if found["followers"].has_nulls():
        notes.assume(
            "These files may list private people, so an account with no count is stored only if "
            f"Wikidata lists it. {table_option('accounts')} reads them as lists of public accounts."
        )
    return found


def describes_people(chunk: Chunk, layout: Layout) -> bool:
    """By its name, by its labels, or by rows such as posts, with sentences or several a person."""
    path, key = chunk.origin.path, layout.columns.get("handle") or layout.columns.get("id")
    others = [name for name in chunk.cells.columns if name not in layout.columns.values()]
    if table_named(path) in (Table.USERS, Table.POSTS) or names_an_audience(path):
        return True
    if "gender" in match(others, PROFILE, {}) or unread_text(chunk, layout.columns):
        return True
    keys = chunk.cells[key].drop_nulls() if key and others else pl.Series()
    return 2 * keys.is_duplicated().sum() > len(keys)


def counted_authors(authors: pl.DataFrame) -> pl.DataFrame:
    """The authors who have a count, by which the popular ones are told from the rest."""
    rows = with_handle_key(authors.drop_nulls("followers").with_columns(handle="screen_name"))
    handles = without(rows["handle"], impossible_handles(rows))
    rows = rows.select("platform", "followers", handles, id="_id")
    return pl.concat([ACCOUNTS.to_frame(), rows], how="diagonal").filter(NAMES_AN_ACCOUNT)


def one_account_a_row(chunk: Chunk, layout: Layout) -> Chunk:
    """Entourage's own export of celebrities lists all the handles of each in one cell."""
    if (name := layout.columns.get("handle")) != "handles":
        return chunk
    several = pl.col(name).str.replace_all(f"; ({QUALIFIED})", "\0$1").str.split("\0")
    rows = chunk.cells.with_columns(several, chunk.lines.alias(LINE)).explode(name)
    return Chunk(chunk.origin, rows.drop(LINE), rows[LINE])
