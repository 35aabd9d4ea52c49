"""A table that has people's names, but no handle or id that tells them apart."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ..io.chunks import Chunk
from ..options import Table
from ..report import Notes
from .columns import FOLLOW_EDGES, FOLLOWED, POSTS, USERS, match
from .layout import ReadPlan
from .refusals import WHO, unread_text

_OTHER_TABLES = {"user", "handle", "id", "account", "wikidata", "text"}
"""With any of these, a row has a key of its own, or is a post or a follow."""


def with_users(chunks: Iterator[Chunk], plan: ReadPlan, notes: Notes) -> Iterator[Chunk]:
    """If all the input is such a table, each row becomes a user. Other input is left as it is."""
    is_a_list = plan.lone and plan.either[0] is Table.USERS
    held: list[tuple[Chunk, pl.Series]] = []
    for chunk in chunks:
        if is_a_list and (names := _names(chunk, plan)) is not None:
            held.append((chunk, names))
        else:
            yield from (each for each, _ in held)
            yield chunk
            is_a_list, held = False, []
    if not held:
        return
    notes.assume("The table has no handles or ids, so each row is taken for one person.")
    name = pl.col("user")
    turn = pl.int_range(1, pl.len() + 1).over(name)
    told_apart = pl.when(turn > 1).then(pl.format("{} ({})", name, turn)).otherwise(name)
    users = pl.concat(names for _, names in held).to_frame().select(user=told_apart)["user"]
    for chunk, names in held:
        origin = replace(chunk.origin, table=Table.USERS)
        yield Chunk(origin, chunk.cells.with_columns(users[: len(names)]), chunk.lines)
        users = users[len(names) :]


def _names(chunk: Chunk, plan: ReadPlan) -> pl.Series | None:
    """Each row's name, or None if the rows could be anything but a list of people."""
    header, options = chunk.cells.columns, plan.options
    if chunk.origin.native or {chunk.origin.table, options.table} - {None, Table.USERS}:
        return None
    for known in (USERS, POSTS, FOLLOWED, FOLLOW_EDGES):
        if match(header, known, options.columns).keys() & _OTHER_TABLES:
            return None
    found = match(header, USERS, options.columns)
    if not found.keys() & {"name", "first_name"} or unread_text(chunk, found):
        return None
    if any(WHO.search(column) for column in header if column not in found.values()):
        return None
    parts = ("name",) if "name" in found else ("first_name", "last_name")
    columns = [found[ours] for ours in parts if ours in found]
    words = pl.col(columns).cast(pl.String).str.strip_chars()
    whole = pl.concat_str(words, separator=" ", ignore_nulls=True).str.strip_chars()
    return chunk.cells.select(user=whole.replace("", None))["user"]
