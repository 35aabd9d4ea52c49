"""Posts, follows and users that a record takes back, whichever file first gave them."""

from collections.abc import Iterator

import polars as pl

from ..io.chunks import Chunk
from ..report import DELETED, OPTED_OUT, Notes


class Withdrawals:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._rows = [pl.DataFrame(schema=dict.fromkeys(("reason", "id", "handle"), pl.String))]
        self.follows: list[Chunk] = []
        """Held back, because a follow that has become a pair of integers cannot be found again."""

    def add(self, rows: pl.DataFrame) -> None:
        """``id`` is a user's, or the URI of a post or follow."""
        self._rows.append(rows.select(self._rows[0].columns))

    def _all(self) -> pl.DataFrame:
        self._rows = [pl.concat(self._rows).unique("id", maintain_order=True)]
        return self._rows[0]

    @property
    def deleted(self) -> pl.Series:
        return self._all().filter(reason=DELETED)["id"]

    def _is_gone(self, *columns: str) -> pl.Expr:
        gone = self._all().filter(pl.col("reason") != DELETED)
        keys = pl.concat([gone["id"], gone["handle"]]).implode()
        return pl.any_horizontal(pl.col(*columns).is_in(keys).fill_null(False))

    def standing_follows(self) -> Iterator[Chunk]:
        deleted, is_gone = self.deleted.implode(), self._is_gone("owner", "id")
        for chunk in self.follows:
            ended = (
                chunk.cells.get_column("uri", default=chunk.cells["id"])
                .is_in(deleted)
                .fill_null(False)
            )
            self._notes.skip(DELETED, count=int(ended.sum()))
            kept = chunk.filter(~ended & ~chunk.cells.select(is_gone).to_series())
            if kept.cells.height:
                yield kept

    def standing_users(self, *tables: pl.DataFrame) -> list[pl.DataFrame]:
        # A stream tells of every closed account, so only those that were users count.
        is_a_user = pl.col("id").is_in(pl.concat(each["user"] for each in tables).implode())
        counted = self._all().filter(is_a_user | (pl.col("reason") == OPTED_OUT))
        for reason, count in counted["reason"].value_counts().sort("reason").iter_rows():
            self._notes.skip(reason, count=count)
        return [each.filter(~self._is_gone("user")) for each in tables]
