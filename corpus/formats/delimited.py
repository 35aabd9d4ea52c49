"""CSV and its relatives. polars reads tidy rows; the csv module reads, or places, untidy ones."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import polars as pl

from ...core.errors import NO_DISPLAY_NAMES, InputError, NotATableError
from ..detect.columns import (
    POSTS,
    TOP_ROWS,
    column_names,
    count_known,
    data_rows,
    filled,
    find_header,
    match,
)
from ..io import limits
from ..io.chunks import Chunk, Origin, numbered
from ..io.files import InputFile, decoded, line_blocks
from ..options import ReadOptions
from ..values.cells import stripped

Blocks = Iterator[tuple[int, bytes]]
_SAMPLE_BYTES = 1 << 18
_UNTIDY_ROWS = 50_000


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool
    header: list[str]
    lines_to_data: int

    @property
    def is_padded(self) -> bool:
        return any(name.startswith(" ") for name in self.header)


def read_delimited(file: InputFile, options: ReadOptions) -> Iterator[Chunk]:
    csv.field_size_limit(limits.RECORD_BYTES)
    blocks = line_blocks(file, options.encoding)
    _, start = next(blocks, (1, b""))
    sample = decoded(start[: start.find(b"\n", _SAMPLE_BYTES) + 1 or None], file.name, 1)
    dialect = _find_dialect(sample, options.columns)
    origin = Origin(file.name, file.path, "TSV" if dialect and dialect.separator == "\t" else "CSV")
    if dialect is None:
        yield from read_list(origin, _entries(chain([(1, start)], blocks), file.name), options)
        return
    names = column_names(dialect.header, origin)
    data = b"".join(start.split(b"\n", dialect.lines_to_data)[dialect.lines_to_data :])
    blocks = chain([(dialect.lines_to_data + 1, data)], blocks)
    yield from _chunks(blocks, dialect, names, origin)


def _reader(lines: Iterable[str], separator: str, quoted: bool, **options: Any) -> Any:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, **options)


def _find_dialect(sample: str, chosen: Mapping[str, str]) -> _Dialect | None:
    """The separator under which some row near the top has the most known names."""
    found = []
    for separator in ",;\t|":
        quoted = separator != "\t" or _quotes_are_balanced(sample)
        reader = _reader(io.StringIO(sample), separator, quoted)
        top = [(row, reader.line_num) for row in islice(reader, TOP_ROWS)]
        position = find_header([row for row, _ in top], chosen)
        if position is not None:
            found.append(_Dialect(separator, quoted, *top[position]))
    return max(
        found, key=lambda each: (count_known(each.header, chosen), len(each.header)), default=None
    )


def _quotes_are_balanced(sample: str) -> bool:
    """Many programs write TSV with no quoting, so that a quotation mark is just text."""
    reader = _reader(io.StringIO(sample), "\t", quoted=True, strict=True)
    try:
        for _ in reader:
            pass
    except csv.Error:
        # A full sample may end inside a quoted cell.
        return len(sample) > _SAMPLE_BYTES // 4 and reader.line_num == sample.count("\n")
    return True


def _entries(blocks: Blocks, name: str) -> Iterator[tuple[pl.Series, pl.Series]]:
    for line, block in blocks:
        entries = pl.Series(decoded(block, name, line).split("\n"))
        yield entries, numbered(line, len(entries))


def _chunks(blocks: Blocks, dialect: _Dialect, names: list[str], origin: Origin) -> Iterator[Chunk]:
    has_posts = len(names) > 1 and "text" in match(names, POSTS, {})
    blocks = _whole_rows(blocks) if dialect.quoted else blocks
    for line, block in blocks:
        cells = None if dialect.is_padded else _tidy_cells(block, dialect, names)
        if cells is None:
            yield from _untidy_chunks(chain([(line, block)], blocks), dialect, names, origin)
            return
        lines = numbered(line, cells.height)
        if cells.height != block.count(b"\n"):
            inside = pl.select(
                pl.sum_horizontal(each.str.count_matches("\n", literal=True) for each in cells)
            ).to_series()
            lines += inside.cum_sum() - inside
        chunk = data_rows(Chunk(origin, cells, lines))
        if has_posts:
            _refuse_stray_lines(chunk, block)
        yield chunk


def _refuse_stray_lines(chunk: Chunk, block: bytes) -> None:
    """The second line of an unquoted post would pass for a user who wrote nothing."""
    lone = chunk.filter(
        chunk.cells.select(
            pl.all_horizontal(pl.nth(range(1, chunk.cells.width)).is_null())
        ).to_series()
    )
    if lone.cells.height:
        whole_lines = set(block.decode().split("\n"))
        first = lone.cells.to_series()
        lone.refuse(
            first.is_in(whole_lines & set(first)),
            first,
            "is all that the line holds. Put quotation marks round a post of several lines.",
        )


def _whole_rows(blocks: Blocks) -> Blocks:
    """Move a row that a block ends in the middle of to the next block."""
    first, rest = 0, b""
    for line, block in blocks:
        first, block = first if rest else line, rest + block
        end, quotes = len(block), block.count(b'"')
        while quotes % 2 and len(block) - end < _SAMPLE_BYTES:
            start = block.rfind(b"\n", 0, end - 1) + 1
            quotes -= block.count(b'"', start, end)
            end = start
        end = len(block) if quotes % 2 else end
        yield first, block[:end]
        if rest := block[end:]:
            first += block.count(b"\n", 0, end)
    if rest:
        yield first, rest


def _tidy_cells(block: bytes, dialect: _Dialect, names: list[str]) -> pl.DataFrame | None:
    # polars takes the width from the first row, so one of the right width leads.
    lead = dialect.separator.join("x" * len(names)).encode() + b"\n"
    try:
        cells = pl.read_csv(
            lead + block,
            has_header=False,
            infer_schema=False,
            separator=dialect.separator,
            quote_char='"' if dialect.quoted else None,
        )
        cells.columns = names
    except pl.exceptions.PolarsError:
        return None
    return cells[1:]


def _untidy_chunks(
    blocks: Blocks, dialect: _Dialect, names: list[str], origin: Origin
) -> Iterator[Chunk]:
    rows = _untidy_rows(blocks, dialect, len(names), origin)
    while some := list(islice(rows, _UNTIDY_ROWS)):
        lines, cells = zip(*some, strict=True)
        columns = zip(names, zip(*cells, strict=True), strict=True)
        frame = pl.DataFrame([pl.Series(name, each, pl.String) for name, each in columns])
        yield data_rows(Chunk(origin, frame, pl.Series(lines)))


def _untidy_rows(
    blocks: Blocks, dialect: _Dialect, width: int, origin: Origin
) -> Iterator[tuple[int, list[str]]]:
    first, start = next(blocks)
    texts = (decoded(block, origin.name, line) for line, block in chain([(first, start)], blocks))
    lines = chain.from_iterable(map(io.StringIO, texts))
    reader = _reader(lines, dialect.separator, dialect.quoted, strict=True, skipinitialspace=True)
    line = first
    try:
        for row in reader:
            if filled(row[width:]):
                raise InputError(
                    f"{origin.place(line)} has {len(row)} cells, but the header has {width}. "
                    f"Put quotation marks round any cell that holds {dialect.separator!r}."
                )
            yield line, row[:width] + [""] * (width - len(row))
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{origin.place(line)}: a cell's quotation marks do not pair up ({error}). "
            'Inside a quoted cell, write " as "".'
        ) from None


def read_list(
    origin: Origin, parts: Iterable[tuple[pl.Series, pl.Series]], options: ReadOptions
) -> Iterator[Chunk]:
    """``parts`` are runs of entries, each with their line numbers."""
    origin, column = replace(origin, format="list"), None
    # On Last.fm a handle is an artist's name, with any spaces and signs.
    holds_names = options.platform == "lastfm"
    comment = r"(^|\s)#(\s.*)?$" if holds_names else r"(^|\s)#.*"
    for entries, lines in parts:
        entries = stripped(entries.str.replace(rf"{comment}|[,;]+\s*$", ""))
        entries = entries.str.replace(r'^"(.*)"$', "$1")
        entries, lines = entries.drop_nulls(), lines.filter(entries.is_not_null())
        if entries.is_empty():
            continue
        if column is None:
            column = _column(entries.head(1000).to_list())
            if not holds_names:
                _refuse_prose(origin, entries, lines)
        yield Chunk(origin, entries.to_frame(column), lines)


def _refuse_prose(origin: Origin, entries: pl.Series, lines: pl.Series) -> None:
    is_prose = entries.str.contains(r"[\s,;|<{\x00-\x1f]")
    if is_prose.sum() * 2 > len(entries):
        raise NotATableError(
            f"{Chunk(origin, entries.to_frame(), lines).first(is_prose, entries)} is neither a "
            "handle nor a header with a known column. For a table, name its columns with "
            f"--column, such as --column handle=NAME. {NO_DISPLAY_NAMES}"
        )


def _column(values: Sequence[str]) -> str:
    """The column that a list with no header stands for."""
    if all(re.fullmatch(r"(?i)[0-9]+|[0-9.]+e\+[0-9]+", value) for value in values):
        return "id"
    if all(re.fullmatch(r"(\S*wikidata\.org/\w+/)?Q[0-9]+", value) for value in values):
        return "wikidata"
    return "handle"
