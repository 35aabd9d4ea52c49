"""Giving each file to its format's reader. The content decides, more than the extension."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import polars as pl

from ...core.collection import RECORD_FILE, RECORD_MARK, Collection
from ...core.errors import InputError, NotATableError
from ...core.spreadsheets import GUARDED
from ..data import WORDS
from ..io.chunks import Chunk, Origin
from ..io.files import InputFile, utf8_pieces
from ..options import ReadOptions, Table
from ..report import Notes
from . import json_values, pan
from .archives import split_archives
from .delimited import read_delimited
from .frames import read_parquet, read_workbook
from .json_records import JsonReader

_TABLES = (*Table, "tweets", "following")


@dataclass(frozen=True)
class PendingFile:
    """A file, or files that belong together, not yet read."""

    chunks: Iterator[Chunk]
    named: bool
    """The user asked for this very file, or it has a table's name, so it must hold one."""


def pending_files(
    files: Sequence[InputFile], options: ReadOptions, notes: Notes
) -> list[PendingFile]:
    archives, files = split_archives(files, options, notes)
    authors: dict[PurePath, list[InputFile]] = defaultdict(list)
    others, records = [], {}
    for file in files:
        if file.path.name == RECORD_FILE and (record := _collection(file)):
            records[file.path.parent] = record
        elif file.suffix == ".xml":
            authors[file.path.parent].append(file)
        elif file.suffix == ".js" and file.named:
            raise InputError(
                f"{file.name} is not one of the files that are read from an X archive. "
                "Name the archive's zip or folder."
            )
        elif file.suffix != ".js":
            others.append(file)
    notes.collections += records.values()

    def read(file: InputFile) -> Iterator[Chunk]:
        for chunk in _read_file(file, options, notes):
            record = records.get(file.path.parent)
            yield _as_collected(chunk, record) if record else chunk

    return [
        *(
            PendingFile(read(file), file.named or file.path.stem.lower() in _TABLES)
            for file in others
        ),
        *(PendingFile(archive.read(), named=True) for archive in archives),
        *(PendingFile(pan.read_authors(group, notes), named=True) for group in authors.values()),
    ]


def _collection(file: InputFile) -> Collection | None:
    """What `collect` records. An emptied file counts, or reports would lose the sampling."""
    if (start := file.start(1 << 20)).strip() and f'"{RECORD_MARK}"'.encode() not in start:
        return None
    record = Collection.from_json(b"".join(file.pieces()), file.name)
    if not record.finished_at:
        raise InputError(
            f"{file.name} records a collection that is not finished. "
            "Run the same `entourage collect` command again."
        )
    return record


def _as_collected(chunk: Chunk, record: Collection) -> Chunk:
    """With the text as its authors wrote it, before it was guarded against spreadsheets."""
    cells = chunk.cells.with_columns(pl.col(pl.String).str.replace(GUARDED, "$1"))
    return Chunk(replace(chunk.origin, platform=record.platform), cells, chunk.lines)


def _read_file(file: InputFile, options: ReadOptions, notes: Notes) -> Iterator[Chunk]:
    file.check_size()
    magic = file.start(4)
    if other := WORDS["files"]["others"].get(magic.hex()):
        raise NotATableError(f"{file.name} is {other}.")
    if magic == b"PAR1":
        yield from read_parquet(file)
    elif magic == b"PK\x03\x04":
        yield from read_workbook(file, options)
    else:
        yield from _read_text(file, options, notes)


def _read_text(file: InputFile, options: ReadOptions, notes: Notes) -> Iterator[Chunk]:
    start = next(utf8_pieces(file, options.encoding))
    if start[257:262] == b"ustar":
        raise NotATableError(f"{file.name} is a tar archive. Unpack it, or use zip.")
    is_json = file.suffix in (".json", ".jsonl", ".ndjson") or (
        file.suffix not in (".csv", ".tsv") and start[:1000].lstrip().startswith((b"{", b"["))
    )
    if not is_json:
        is_truth = pan.is_truth(start)
        return pan.read_truth(file, options.encoding) if is_truth else read_delimited(file, options)
    by_line = json_values.has_a_value_a_line(start, file.suffix)
    values = json_values.line_values if by_line else json_values.document_values
    origin = Origin(file.name, file.path, "JSON Lines" if by_line else "JSON")
    return JsonReader(origin, options, notes).read(values(file, options.encoding))
