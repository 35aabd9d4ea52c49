"""Rows that need not fit in memory, set aside in numbered parts and read back a part at a time."""

import os
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from .errors import writing_to

MEMORY_BYTES = 160 << 20
BYTES_A_CELL = 16


class Spool:
    """Past `memory` bytes, by default `MEMORY_BYTES`, the frames move to a file that has no name,
    so no other user can open it and it vanishes with the spool, even if the process is killed.
    """

    def __init__(self, schema: pl.Schema, memory: int | None = None) -> None:
        self._schema, self._memory = schema, memory or MEMORY_BYTES
        self._held: dict[int, list[pl.DataFrame]] = defaultdict(list)
        self._bytes = 0
        self._extents: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._lock = threading.Lock()
        self._file: Any = None

    def add(self, frame: pl.DataFrame, part: int = 0) -> None:
        """A frame may bring new columns, which are null in the others."""
        self._schema = pl.Schema({**self._schema, **frame.schema})
        self._held[part].append(frame)
        self._bytes += frame.estimated_size() + BYTES_A_CELL * frame.height * frame.width
        if self._bytes > self._memory:
            self._spill()

    def scatter(self, frame: pl.DataFrame, part: pl.Expr) -> None:
        """Add each row to its own part. One whose part is null is left out."""
        self._schema = pl.Schema({**self._schema, **frame.schema})
        filed = frame.with_columns(_part=part).drop_nulls("_part")
        for (number,), rows in filed.partition_by("_part", as_dict=True, include_key=False).items():
            self.add(rows, number)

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

    def _widened(self, frame: pl.DataFrame) -> pl.DataFrame:
        return pl.concat([self._schema.to_frame(), frame], how="diagonal")

    @writing_to()
    def _spill(self) -> None:
        # Made only now, so that a small job needs no writable folder.
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        for part, frames in self._held.items():
            for frame in frames:
                start = self._file.seek(0, os.SEEK_END)
                frame.write_ipc_stream(self._file)
                self._extents[part].append((start, self._file.seek(0, os.SEEK_END) - start))
        self._held.clear()
