"""Posts, follows and users that a record takes back, whichever file first gave them."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from ...core.platforms import OPT_OUT_LABEL
from ..detect.columns import fold
from ..io.chunks import WITHDRAWN, Chunk
from ..options import Table
from ..report import DELETED, OPTED_OUT, Notes
from .users import UserRows

_HELD = {("Bluesky API", Table.FOLLOWS), ("Jetstream", Table.FOLLOWS), ("Jetstream", Table.USERS)}
_LABELS = ("labels", "authorlabels", "postauthorlabels")


class Withdrawals:
    """Ask what stands only once every file has been added."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._rows = pl.DataFrame(schema=dict.fromkeys(("reason", "id", "handle"), pl.String))
        self._held: dict[str | None, list[Chunk]] = {Table.FOLLOWS: [], Table.USERS: []}

    def takes(self, chunk: Chunk) -> bool:
        """Holds back what could not be found again once added: follows, and streamed profiles."""
        if (kind := (chunk.origin.format, chunk.origin.table)) in _HELD:
            self._held[chunk.origin.table].append(chunk)
        elif chunk.origin.table == WITHDRAWN:
            self._add(chunk.cells)
        return kind in _HELD or chunk.origin.table == WITHDRAWN

    def _add(self, rows: pl.DataFrame) -> None:
        """``id`` is a user's, or the URI of a post or follow. No ``reason`` reopens an account."""
        self._rows.vstack(rows.select(self._rows.columns), in_place=True)

    def add_labelled(self, chunk: Chunk, users: pl.Series) -> None:
        """Those who opted out, in a table that was flattened from Bluesky's JSON."""
        for labels in (each for each in chunk.cells if fold(each.name) in _LABELS):
            ids = users.filter(labels.cast(str).str.contains(OPT_OUT_LABEL)).drop_nulls()
            self._add(ids.to_frame("id").with_columns(reason=pl.lit(OPTED_OUT), handle="id"))

    def deleted(self, uris: pl.Series) -> pl.Series:
        """Whether each post or follow was deleted. Those that were are counted."""
        found = uris.is_in(self._rows.filter(reason=DELETED)["id"].implode()).fill_null(False)
        self._notes.skip(DELETED, count=int(found.sum()))
        return found

    def standing_chunks(self) -> Iterator[Chunk]:
        """Each user's last profile, and the follows that were not taken back."""
        later = pl.Series(dtype=pl.String)
        for chunk in reversed(self._held[Table.USERS]):
            ids = chunk.cells["id"]
            yield chunk.filter(ids.is_last_distinct() & ~ids.is_in(later.implode()))
            later.append(ids)
        for chunk in self._held[Table.FOLLOWS]:
            gone = chunk.cells.select(self._is_gone("owner", "id")).to_series()
            gone |= self.deleted(chunk.cells["uri"]) if "uri" in chunk.cells else False
            yield from [] if gone.all() else [chunk.filter(~gone)]

    def standing_users(self, *rows: UserRows) -> list[pl.DataFrame]:
        tables = [each.collect() for each in rows]
        if self._gone.is_empty():
            return tables
        # A stream tells of every closed account, so only those that were users count.
        is_a_user = pl.col("id").is_in(pl.concat(each["user"] for each in tables).implode())
        counted = self._gone.filter(is_a_user | (pl.col("reason") == OPTED_OUT)).unique("id")
        for reason, count in counted["reason"].value_counts().sort("reason").iter_rows():
            self._notes.skip(reason, count=count)
        return [each.filter(~self._is_gone("user")) for each in tables]

    @cached_property
    def _gone(self) -> pl.DataFrame:
        holds = pl.col("id").is_last_distinct() | (pl.col("reason") == OPTED_OUT)
        return self._rows.filter(holds, pl.col("reason") != DELETED)

    def _is_gone(self, *columns: str) -> pl.Expr:
        keys = pl.concat([self._gone["id"], self._gone["handle"]]).implode()
        return pl.any_horizontal(pl.col(*columns).is_in(keys).fill_null(False))
