"""Giving each file to its format's reader. The content decides, more than the extension."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ...core.errors import InputError, NotATableError
from ..data import WORDS
from ..io.chunks import Chunk, Origin
from ..io.files import InputFile, utf8_pieces
from ..options import ReadOptions, Table
from ..report import Notes
from . import collection, json_values, pan
from .archives import split_archives
from .delimited import read_delimited
from .frames import read_parquet, read_workbook
from .json_records import JsonReader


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
        if collection.is_record(file):
            records[file.path.parent] = collection.read_record(file)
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
        chunks, record = _read_file(file, options, notes), records.get(file.path.parent)
        return collection.as_collected(chunks, record) if record else chunks

    return [
        *(PendingFile(read(file), file.named or _is_expected(file.path)) for file in others),
        *(PendingFile(archive.read(), named=True) for archive in archives),
        *(PendingFile(_read_authors(group, notes), named=True) for group in authors.values()),
    ]


def _is_expected(path: PurePath) -> bool:
    return path.stem.lower() in (*Table, "tweets", "following")


def _read_authors(files: list[InputFile], notes: Notes) -> Iterator[Chunk]:
    first = files[0]
    name = first.name if len(files) == 1 else first.name.removesuffix(first.path.name) + "*.xml"
    origin = Origin(name, first.path, pan.FORMAT, "document", Table.POSTS, native=True)
    return pan.read_authors(files, origin, notes)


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
