"""A folder that `entourage collect` wrote: plain tables, and the record that goes with them."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ...core.collection import RECORD_FILE, RECORD_MARK, Collection
from ...core.errors import InputError
from ...core.spreadsheets import GUARDED
from ..io.chunks import Chunk
from ..io.files import InputFile


def is_record(file: InputFile) -> bool:
    """An emptied one counts, or reports would lose the sampling without a word."""
    if file.path.name != RECORD_FILE:
        return False
    start = file.start(1 << 20)
    return f'"{RECORD_MARK}"'.encode() in start or not start.strip()


def read_record(file: InputFile) -> Collection:
    record = Collection.from_json(b"".join(file.pieces()), file.name)
    if not record.finished_at:
        raise InputError(
            f"{file.name} records a collection that is not finished. "
            "Run the same `entourage collect` command again."
        )
    return record


def as_collected(chunks: Iterator[Chunk], record: Collection) -> Iterator[Chunk]:
    """With the text as its authors wrote it, before it was guarded against spreadsheets."""
    for chunk in chunks:
        cells = chunk.cells.with_columns(pl.col(pl.String).str.replace(GUARDED, "$1"))
        origin = replace(chunk.origin, platform=record.platform)
        yield replace(chunk, origin=origin, cells=cells)
