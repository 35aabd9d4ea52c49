"""How `celebrities` lays its results out."""

from __future__ import annotations

import logging
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import orjson

from .. import api
from ..db.read.filters import UNKNOWN, value_rank
from .output import print_json, print_table

if TYPE_CHECKING:
    import polars as pl

logger = logging.getLogger(__name__)

PRINTED_ROWS = 50
_PREVIEWED = "status name kind age_bucket gender famous_for"
_WIDE_TERMINAL = 120
_COLUMN_GAP = 3
# A narrower terminal does without the columns in brackets.
_LISTED = "name handles followers (kind) birth_year (age_bucket) gender famous_for (wikidata)"
_REVIEWED = (
    "doubt handles (name) (followers) stated_gender he_count she_count (wikidata) candidates"
)


def print_page(page: api.Page) -> None:
    if not page.total:
        logger.info("Nothing to list. `entourage status` says what the store holds.")
        return
    listed = (_REVIEWED if "doubt" in page.rows.columns else _LISTED).split()
    is_narrow = terminal_width() < _WIDE_TERMINAL
    columns = [name.strip("()") for name in listed if not (is_narrow and name.startswith("("))]
    print_table(columns, ([cell(name, row[name]) for name in columns] for row in page.rows.dicts()))
    if (shown := len(page.rows.values)) < page.total:
        logger.warning(f"These are {shown:,} of {page.total:,}. For more use --limit or --output.")


def print_json_rows(batches: Iterable[api.Rows]) -> None:
    """One array, a row a line, without holding it all."""
    opening = "["
    for rows in batches:
        for row in rows.dicts():
            sys.stdout.write(f"{opening}\n{orjson.dumps(row).decode()}")
            opening = ","
    print("[]" if opening == "[" else "\n]")


def log_written(rows: int, output: str) -> None:
    if output != "-":
        logger.info(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {output}.")


def print_preview(annotated: pl.DataFrame) -> None:
    first, *others = annotated.columns
    ours = [name for name in others if name.removeprefix("entourage_") in _PREVIEWED.split()]
    preview = annotated[:PRINTED_ROWS, [first, *ours]]
    print_table(preview.columns, preview.rows())
    logger.info(f"For all {annotated.height:,} rows and every column, use --output.")


def put_counts(counts: api.Rows, output: str | None, *, json: bool) -> None:
    if output:
        log_written(api.write_table(counts.frame(), output), output)
    elif json:
        print_json(counts.dicts())
    else:
        header, *lines = _layout(counts)
        print_table(header, lines)


def _layout(counts: api.Rows) -> list[Sequence[str]]:
    """A cross-table, turned if only that fits the terminal; failing that, a line a combination."""
    if len(counts.columns) == 3:
        for down, across in ((0, 1), (1, 0)):
            table = _cross_table(counts, down, across)
            widths = (max(map(len, column)) for column in zip(*table, strict=True))
            if sum(width + _COLUMN_GAP for width in widths) <= terminal_width():
                return table
    lines = ([*map(label, groups), f"{count:,}"] for *groups, count in counts.values)
    return [list(counts.columns), *lines]


def _cross_table(counts: api.Rows, down: int, across: int) -> list[Sequence[str]]:
    names = list(counts.columns)
    lines: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    totals = Counter[Any]()
    for row in counts.values:
        lines[row[down]][row[across]] = row[-1]
        totals[row[across]] += row[-1]
    columns = sorted(totals, key=partial(value_rank, names[across]))
    ordered = sorted(lines.items(), key=lambda line: value_rank(names[down], line[0]))
    return [
        [f"{names[down]} / {names[across]}", *map(label, columns), "total"],
        *(
            [label(line), *(f"{cells[column]:,}" for column in columns), f"{cells.total():,}"]
            for line, cells in [*ordered, ("total", totals)]
        ),
    ]


def terminal_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def label(value: object) -> str:
    return UNKNOWN if value is None else str(value)


def cell(column: str, value: object) -> object:
    return f"{value:,}" if column == "followers" and value is not None else value
