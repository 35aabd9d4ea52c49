"""CSV and its relatives, and plain lists of handles, profile URLs or ids, one a line."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import Any

import polars as pl
import stringzilla

from ...core.errors import NO_DISPLAY_NAMES, InputError, NotATableError
from ...core.identity import item_id
from ..detect.columns import (
    POSTS,
    TOP_ROWS,
    column_names,
    count_known,
    data_rows,
    find_header,
    match,
)
from ..io import limits
from ..io.chunks import Chunk, Origin, numbered
from ..io.files import InputFile, decoded, line_blocks
from ..options import ReadOptions, column_option
from ..values.cells import stripped

Blocks = Iterator[tuple[int, bytes]]
_SAMPLE_BYTES = 1 << 18
_PROPER = rb'(?:[^"]++|(?<!%b)"[^"]*+(?:""[^"]*+)*+")*+'
"""Text in which every quotation mark belongs to a quoted cell."""
TAKEOUT_HEADER = re.compile(r"\A[^,\n]+,[^,\n]+,[^,\n]+(?=\nUC[\w-]{22},http\S+/channel/UC)")
"""Of YouTube's subscriptions, which comes in its owner's language."""


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool
    header: list[str]
    lines_to_data: int
    width: int
    """With room for empty cells past the header's last."""

    def tidied(self, block: bytes) -> bytes:
        """With quotation marks round each cell that holds one as text, as in 5" of snow."""
        if any(name.startswith(" ") for name in self.header):
            block = re.sub(rb' *("[^"]*")', rb"\1", block)
        separator = self.separator.encode()
        inside = b"[^%b\n]" % separator
        proper, rest_of_cell = re.compile(_PROPER % inside), re.compile(inside + b"*")
        parts, done = [], 0
        while (stray := next(proper.finditer(block, done)).end()) < len(block):
            start = max(done, *(block.rfind(end, done, stray) + 1 for end in (separator, b"\n")))
            if start == stray:  # It opens a cell that the block does not close.
                break
            end = next(rest_of_cell.finditer(block, stray)).end()
            parts += block[done:start], b'"', block[start:end].replace(b'"', b'""'), b'"'
            done = end
        return b"".join([*parts, block[done:]])

    def cells(self, block: bytes, width: int) -> pl.DataFrame | None:
        """None if the rows are malformed. A ``width`` of 0 takes that of the first row."""
        separator = self.separator.encode()
        # polars takes the width from the first row, so one of the right width leads.
        block = separator.join([b"x"] * width) + b"\n" + block if width else block
        try:
            return pl.read_csv(
                block,
                has_header=False,
                infer_schema=False,
                separator=self.separator,
                quote_char='"' if self.quoted else None,
            )[bool(width) :]
        except pl.exceptions.PolarsError:
            return None


def read_delimited(file: InputFile, options: ReadOptions) -> Iterator[Chunk]:
    csv.field_size_limit(limits.RECORD_BYTES)
    blocks = line_blocks(file, options.encoding)
    _, start = next(blocks, (1, b""))
    sample = decoded(start[: start.find(b"\n", _SAMPLE_BYTES) + 1 or None], file.name, 1)
    sample = TAKEOUT_HEADER.sub("Channel Id,Channel Url,Channel Title", sample)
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
            width = min(max(len(row) for row, _ in top[position:]), limits.COLUMNS) + 1
            found.append(_Dialect(separator, quoted, *top[position], width))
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
    blocks = _whole_rows(blocks, dialect) if dialect.quoted else blocks
    for line, block in blocks:
        cells = dialect.cells(block, dialect.width)
        if cells is None:
            raise _first_bad_row(block, line, dialect, origin)
        lines = numbered(line, cells.height)
        if cells.height != stringzilla.count(block, b"\n"):
            inside = pl.select(
                pl.sum_horizontal(each.str.count_matches("\n", literal=True) for each in cells)
            ).to_series()
            lines += inside.cum_sum() - inside
        for spare in cells[:, len(names) :]:
            if spare.count() and (used := spare.str.contains(r"\S")).any():
                row = used.arg_true()[0]
                count = max(n for n, cell in enumerate(cells.row(row), 1) if cell)
                raise _too_wide(origin.place(lines[row]), count, dialect)
        cells = cells[:, : len(names)]
        cells.columns = names
        chunk = data_rows(Chunk(origin, cells, lines))
        if has_posts:
            _refuse_stray_lines(chunk, block)
        yield chunk


def _refuse_stray_lines(chunk: Chunk, block: bytes) -> None:
    """The second line of an unquoted post would pass for a user who wrote nothing."""
    first, *others = chunk.cells
    if (is_alone := pl.select(pl.all_horizontal(map(pl.Series.is_null, others))).to_series()).any():
        whole_lines = set(block.decode().split("\n")).intersection(first.filter(is_alone))
        problem = "is all that the line holds. Put quotation marks round a post of several lines."
        chunk.refuse(is_alone & first.is_in(whole_lines), first, problem)


def _whole_rows(blocks: Blocks, dialect: _Dialect) -> Blocks:
    """Move a row that a block ends in the middle of to the next block."""
    first, rest = 0, b""
    for line, block in blocks:
        first, block = first if rest else line, rest + block
        block = dialect.tidied(block) if b'"' in block else block
        end, quotes = len(block), block.count(b'"') if b'"' in block else 0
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


def _first_bad_row(block: bytes, line: int, dialect: _Dialect, origin: Origin) -> InputError:
    """polars names no line, so find the shortest start of the block that it cannot read."""
    decoded(block, origin.name, line)
    lines = block.splitlines(keepends=True)
    quotes = accumulate(each.count(b'"') * dialect.quoted for each in lines)
    ends = [0, *(n for n, count in enumerate(quotes, 1) if count % 2 == 0), len(lines)]
    bad = bisect_left(
        ends, True, key=lambda end: dialect.cells(b"".join(lines[:end]), dialect.width) is None
    )
    place = origin.place(line + ends[bad - 1])
    row = dialect.cells(b"".join(lines[ends[bad - 1] : ends[bad]]), 0)
    if row is not None and row.height == 1 and row.width > dialect.width:
        return _too_wide(place, row.width, dialect)
    return InputError(
        f"{place}: a cell's quotation marks do not pair up. Put quotation marks round a cell "
        'that holds one, and inside it write " as "".'
    )


def _too_wide(place: str, cells: int, dialect: _Dialect) -> InputError:
    return InputError(
        f"{place} has {cells} cells, but the header has {len(dialect.header)}. "
        f"Put quotation marks round any cell that holds {dialect.separator!r}."
    )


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
            "handle nor a header with a known column. For a table, name its columns, "
            f"as in {column_option('handle')}. {NO_DISPLAY_NAMES}"
        )


def _column(values: Sequence[str]) -> str:
    """The column that a list with no header stands for."""
    if all(re.fullmatch(r"(?i)[0-9]+|[0-9.]+e\+[0-9]+", value) for value in values):
        return "id"
    # In lower case, q42 is more likely a handle.
    if all(item_id(value) and "Q" in value for value in values):
        return "wikidata"
    return "handle"
