"""Posts that need not fit in memory: parked in a temporary file, and brought together by user."""

import os
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from ...core.errors import writing_to

MEMORY_BYTES = 160 << 20
PART_BYTES = 32 << 20
"""How much of a corpus whose posts are scattered is sorted at a time."""
_BYTES_A_CELL = 16
_CHUNK_ROWS = 100_000


class Spool:
    """Frames filed by part. Past `MEMORY_BYTES` they move to a file that has no name, so no other
    user can open it and it vanishes with the spool, even if the process is killed.
    """

    def __init__(self, schema: pl.Schema) -> None:
        self._schema = schema
        self._held: dict[int, list[pl.DataFrame]] = defaultdict(list)
        self._bytes = 0
        self._extents: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._lock = threading.Lock()
        self._file: Any = None

    def add(self, frame: pl.DataFrame, part: int = 0) -> None:
        """A frame may bring new columns, which are null in the others."""
        self._schema = pl.Schema({**self._schema, **frame.schema})
        self._held[part].append(frame)
        self._bytes += frame.estimated_size() + _BYTES_A_CELL * frame.height * frame.width
        if self._bytes > MEMORY_BYTES:
            self._spill()

    def frames(self, part: int = 0) -> Iterator[pl.DataFrame]:
        """In the order in which they were added."""
        for start, size in self._extents[part]:
            with self._lock:
                self._file.seek(start)
                data = self._file.read(size)
            yield self._widened(pl.read_ipc_stream(data))
        yield from map(self._widened, self._held[part])

    def collect(self, part: int = 0) -> pl.DataFrame:
        return pl.concat([self._schema.to_frame(), *self.frames(part)])

    def lazy(self) -> pl.LazyFrame:
        """Part 0, which keeps the spool alive for as long as it is in use."""
        if not self._extents[0]:
            return self.collect().lazy()

        def scan(
            columns: list[str] | None, wanted: pl.Expr | None, rows: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            for frame in self.frames():
                if rows is not None:
                    if rows == 0:
                        return
                    frame = frame.head(rows)
                    rows -= frame.height
                frame = frame if wanted is None else frame.filter(wanted)
                yield frame if columns is None else frame.select(columns)

        return register_io_source(scan, schema=self._schema)

    @writing_to()
    def _widened(self, frame: pl.DataFrame) -> pl.DataFrame:
        return pl.concat([self._schema.to_frame(), frame], how="diagonal")

    def _spill(self) -> None:
        # Made only now, so that a small corpus needs no writable folder.
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        for part, frames in self._held.items():
            for frame in frames:
                start = self._file.seek(0, os.SEEK_END)
                frame.write_ipc_stream(self._file)
                self._extents[part].append((start, self._file.seek(0, os.SEEK_END) - start))
        self._held.clear()


def runs_of_users(
    posts: pl.LazyFrame, users: pl.Series, size: int
) -> Iterator[tuple[range, pl.DataFrame]]:
    """Consecutive positions in ``users`` that have about ``size`` posts, with those posts."""
    sizes = _sizes(posts, users)
    expected_starts = sizes["posts"].cum_sum() - sizes["posts"]
    in_order = (sizes["first"] == expected_starts) & (
        sizes["last"] - sizes["first"] + 1 == sizes["posts"]
    )
    chunks = iter(posts.collect_batches(chunk_size=_CHUNK_ROWS, lazy=True))
    rows = posts.collect_schema().to_frame()
    if not in_order.all():
        chunks = _sorted(chunks, sizes, Spool(rows.schema))
    runs = (
        sizes.with_row_index()
        .group_by(run=(pl.col("posts").clip(1).cum_sum() - 1) // size, maintain_order=True)
        .agg(start=pl.min("index"), stop=pl.max("index") + 1, posts=pl.sum("posts"))
    )
    for start, stop, count in runs.drop("run").iter_rows():
        while rows.height < count:
            rows = pl.concat([rows, next(chunks)])
        yield range(start, stop), rows[:count]
        rows = rows[count:]


def _rank(order: pl.Enum) -> pl.Expr:
    return pl.col("user").cast(order, strict=False).to_physical().cast(pl.Int64)


def _sizes(posts: pl.LazyFrame, users: pl.Series) -> pl.DataFrame:
    """A row a user: how many posts and bytes, and where the first and last post are."""
    beside_text = _BYTES_A_CELL * len(posts.collect_schema())
    weight = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0) + beside_text
    sizes = (
        posts.select("user", bytes=weight)
        .with_row_index()
        .group_by("user")
        .agg(pl.sum("bytes"), posts=pl.len(), first=pl.min("index"), last=pl.max("index"))
        .collect(engine="streaming")
    )
    return (
        users.to_frame("user")
        .join(sizes, on="user", how="left", maintain_order="left")
        .with_columns(pl.col("posts", "bytes").cast(pl.Int64).fill_null(0))
    )


def _sorted(
    chunks: Iterable[pl.DataFrame], sizes: pl.DataFrame, spool: Spool
) -> Iterator[pl.DataFrame]:
    """File the rows under parts that each hold consecutive users, then sort part by part."""
    order = pl.Enum(sizes["user"])
    parts = (sizes["bytes"].cum_sum() - sizes["bytes"]) // PART_BYTES
    for chunk in chunks:
        chunk = chunk.with_columns(_part=pl.lit(parts).gather(_rank(order))).drop_nulls("_part")
        for (part,), rows in chunk.partition_by("_part", as_dict=True, include_key=False).items():
            spool.add(rows, part)
    for part in parts.unique(maintain_order=True):
        yield spool.collect(part).sort(_rank(order), maintain_order=True)
