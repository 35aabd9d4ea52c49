"""A plain list of handles, profile URLs or ids, one a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from ...core.errors import NO_DISPLAY_NAMES, NotATableError
from ..cells import stripped
from ..chunks import Chunk, Origin
from ..options import ReadOptions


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
