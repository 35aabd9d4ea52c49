"""Frames parked in a temporary file, so that posts need not fit in memory."""

import os
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

MEMORY_BYTES = 96 << 20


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
        self._held[part].append(frame)
        self._bytes += frame.estimated_size() + 16 * frame.height * frame.width
        if self._bytes > MEMORY_BYTES:
            self._spill()

    def frames(self, part: int = 0) -> Iterator[pl.DataFrame]:
        """In the order in which they were added."""
        for start, size in self._extents[part]:
            with self._lock:
                self._file.seek(start)
                data = self._file.read(size)
            yield pl.read_ipc_stream(data)
        yield from self._held[part]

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
