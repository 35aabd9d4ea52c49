"""PAN's author-profiling layout: truth.txt beside one XML file an author."""

import re
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

import polars as pl

from ...core.errors import InputError, NotATableError
from ..io import limits
from ..io.chunks import Chunk, Origin
from ..io.files import PIECE_BYTES, InputFile, decoded, line_blocks
from ..options import Table
from ..report import NOT_A_TABLE, Notes

FORMAT = "PAN"
_TRAITS = ["extroverted", "stable", "agreeable", "conscientious", "open"]
_SEPARATOR = "\0"
"""XML cannot hold it."""
_CLOSE = b"]]></document>"
_HEAD = re.compile(
    rb'(?:<\?xml version="1.0" encoding="UTF-8"[^<>]*>)?\s*<author[^<>]*>\s*(?:<documents>\s*)?'
    rb"<document><!\[CDATA\["
)
_BETWEEN = re.compile(rb"\]\]></document>\s*<document><!\[CDATA\[")
_TAIL = re.compile(rb"\]\]></document>\s*(?:</documents>\s*)?</author>\s*")


def is_truth(start: bytes) -> bool:
    return re.match(rb"\s*[^\s:,;]+:::", start) is not None


def read_truth(file: InputFile, encoding: str) -> Iterator[Chunk]:
    origin = Origin(file.name, file.path, FORMAT, table=Table.USERS, native=True)
    rows = {
        number: line.strip().split(":::")
        for first, block in line_blocks(file, encoding)
        for number, line in enumerate(decoded(block, file.name, first).split("\n"), first)
        if line.strip()
    }
    names = _truth_columns(next(iter(rows.values())))
    for number, row in rows.items():
        if len(row) != len(names):
            raise InputError(
                f"{origin.place(number)} has {len(row)} fields, where the first has {len(names)}."
            )
    cells = pl.DataFrame(list(rows.values()), dict.fromkeys(names, pl.String), orient="row")
    yield Chunk(origin, cells, pl.Series(list(rows)))


def _truth_columns(row: list[str]) -> list[str]:
    if len(row) == 3 and row[1] in ("bot", "human"):
        return ["user", "kind", "gender"]
    has_age = (len(row) > 2 and row[2][:2].isdigit()) or row[2:3] == ["XX"]
    names = ["user", "gender", "age_group" if has_age else "variety", *_TRAITS]
    return [*names, *(f"field_{n + 1}" for n in range(len(names), len(row)))][: len(row)]


def read_authors(files: list[InputFile], notes: Notes) -> Iterator[Chunk]:
    """Thousands of small files make few chunks. A row's number is its place in its own file."""
    first, size = files[0], 0
    name = first.name if len(files) == 1 else first.name.removesuffix(first.path.name) + "*.xml"
    origin = Origin(name, first.path, FORMAT, "document", Table.POSTS, native=True)
    authors: list[tuple[str, str | None]] = []
    for file in files:
        data = b""
        for piece in file.pieces():
            limits.check_record_size(file.name, len(data := data + piece))
        try:
            authors.append((file.path.stem, _tidy_documents(data) or _documents(data, file.name)))
        except NotATableError as error:
            notes.skip(NOT_A_TABLE, str(error))
        size += len(data)
        if size > 2 * PIECE_BYTES:
            yield _chunk(authors, origin)
            authors, size = [], 0
    if authors:
        yield _chunk(authors, origin)


def _tidy_documents(data: bytes) -> str | None:
    """What `_documents` gives, several times sooner, for a file laid out as PAN writes them."""
    head, end = _HEAD.match(data), data.rfind(_CLOSE)
    if not (head and _TAIL.fullmatch(data, end)) or b"\r" in data or b"\0" in data:
        return None
    body = data[head.end() : end]
    if between := _BETWEEN.search(body):
        body = body.replace(between[0], _SEPARATOR.encode())
    try:
        return None if b"]]>" in body else body.decode()
    except UnicodeDecodeError:
        return None


def _documents(data: bytes, name: str) -> str | None:
    """An author's texts, joined by `_SEPARATOR`."""
    open_tags: list[str] = []
    parts: list[str] = []

    def start(tag: str, _: object) -> None:
        if not open_tags and tag != "author":
            raise NotATableError(f"{name} is XML, but not PAN's: it does not start with <author>.")
        if len(open_tags) == limits.NESTING:
            refuse(f"it is nested past the limit of {limits.NESTING} levels")
        open_tags.append(tag)
        if tag == "document":
            parts.append(_SEPARATOR)

    def text(characters: str) -> None:
        if "document" in open_tags:
            parts.append(characters)

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{name}, line {parser.CurrentLineNumber}: cannot read the XML: {cause}.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_tags.pop()
    parser.CharacterDataHandler = text
    parser.EntityDeclHandler = lambda *_: refuse("it declares entities, which are never expanded")
    try:
        parser.Parse(data, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        refuse(str(error).partition(": line")[0])
    return "".join(parts[1:]) if parts else None


def _chunk(authors: list[tuple[str, str | None]], origin: Origin) -> Chunk:
    rows = (
        pl.DataFrame(authors, {"user": pl.String, "text": pl.String}, orient="row")
        .drop_nulls()
        .with_columns(pl.col("text").str.split(_SEPARATOR))
        .with_columns(line=pl.int_ranges(1, pl.col("text").list.len() + 1))
        .explode("text", "line")
    )
    return Chunk(origin, rows.drop("line"), rows["line"])
