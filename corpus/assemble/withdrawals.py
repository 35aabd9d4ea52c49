"""Posts, follows and users that a record takes back, whichever file first gave them."""

from collections.abc import Iterator

import polars as pl

from ...core.platforms import OPT_OUT_LABEL
from ..detect.columns import fold
from ..io.chunks import Chunk
from ..report import DELETED, OPTED_OUT, Notes
from .users import UserRows

_LABELS = ("labels", "authorlabels", "postauthorlabels")


class Withdrawals:
    """Ask what stands only once every file has been added."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._rows = pl.DataFrame(schema=dict.fromkeys(("reason", "id", "handle"), pl.String))
        self.follows: list[Chunk] = []
        """Held back, because a follow that has become a pair of integers cannot be found again."""

    def add(self, rows: pl.DataFrame) -> None:
        """``id`` is a user's, or the URI of a post or follow."""
        self._rows.vstack(rows.select(self._rows.columns), in_place=True)

    def add_labelled(self, chunk: Chunk, users: pl.Series) -> None:
        """Those who opted out, in a table that was flattened from Bluesky's JSON."""
        for labels in (each for each in chunk.cells if fold(each.name) in _LABELS):
            ids = users.filter(labels.cast(str).str.contains(OPT_OUT_LABEL)).drop_nulls()
            self.add(ids.to_frame("id").with_columns(reason=pl.lit(OPTED_OUT), handle="id"))

    def deleted(self, uris: pl.Series) -> pl.Series:
        """Whether each post or follow was deleted. Those that were are counted."""
        found = uris.is_in(self._rows.filter(reason=DELETED)["id"].implode()).fill_null(False)
        self._notes.skip(DELETED, count=int(found.sum()))
        return found

    def standing_follows(self) -> Iterator[Chunk]:
        for chunk in self.follows:
            gone = chunk.cells.select(self._is_gone("owner", "id")).to_series()
            gone |= self.deleted(chunk.cells["uri"]) if "uri" in chunk.cells else False
            yield from [] if gone.all() else [chunk.filter(~gone)]

    def standing_users(self, *rows: UserRows) -> list[pl.DataFrame]:
        tables = [each.collect() for each in rows]
        # A stream tells of every closed account, so only those that were users count.
        is_a_user = pl.col("id").is_in(pl.concat(each["user"] for each in tables).implode())
        counted = self._rows.filter(is_a_user | (pl.col("reason") == OPTED_OUT)).unique("id")
        for reason, count in counted["reason"].value_counts().sort("reason").iter_rows():
            self._notes.skip(reason, count=count)
        return [each.filter(~self._is_gone("user")) for each in tables]

    def _is_gone(self, *columns: str) -> pl.Expr:
        gone = self._rows.filter(pl.col("reason") != DELETED)
        keys = pl.concat([gone["id"], gone["handle"]]).implode()
        return pl.any_horizontal(pl.col(*columns).is_in(keys).fill_null(False))
