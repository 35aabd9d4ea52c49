"""Excel workbooks, written a row at a time."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from traceback import walk_tb
from typing import Any

import polars as pl
from polars import selectors
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from ..core.errors import ExportError

MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
_YEARS = 1900, 9999
_WIDEST_COLUMN = 40
_TIME_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
# No leading zero, and too short to be shown with an exponent: either would spoil an id.
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,10})(\.[0-9]+)?$"
_OTHER_FORMATS = "Write .csv or .parquet instead."


def write_workbook(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Text is always a text cell, never a formula or a link. Scratch files go beside `path`."""
    frames = iter(frames)
    first = next(frames)
    if first.is_empty():
        first = next(filter(len, frames), first)
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}
    with _closing_its_zip(), Workbook(path, options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(float, _write_float)
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(first.head(100)):
            time_format = _TIME_FORMATS.get(column.dtype.base_type())
            style = time_format and book.add_format({"num_format": time_format})
            sheet.set_column(place, place, _width(column), style or None)
        sheet.write_row(0, 0, first.columns, bold)
        for number, row in enumerate(_rows(chain([first], frames)), 1):
            sheet.write_row(number, 0, row)


@contextmanager
def _closing_its_zip() -> Iterator[None]:
    """On a full disk XlsxWriter leaves its zip open, which prints a traceback when collected."""
    try:
        yield
    except FileCreateError as error:
        for frame, _ in walk_tb(error.args[0].__traceback__):
            if archive := frame.f_locals.get("xlsx_file"):
                with suppress(OSError):
                    archive.close()
        raise


def with_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Columns of text as numbers that a spreadsheet can add up, where no cell loses anything."""
    plain = [
        column.name
        for column in frame.select(pl.col(pl.String))
        if column.str.contains(_PLAIN_NUMBER).all()
        and (column.str.count_matches("[0-9]") <= _MAX_DIGITS).all()
    ]
    return frame.cast(dict.fromkeys(plain, pl.Float64))


def _write_text(sheet: Worksheet, row: int, column: int, text: str, *style: Any) -> int:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes this for its own markup and leaves it unescaped, unless it is in pieces.
        return sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, style))
    return sheet.write_string(row, column, text, *style)


def _write_float(sheet: Worksheet, row: int, column: int, number: float, *_: Any) -> int:
    if math.isfinite(number):
        return sheet.write_number(row, column, number)
    return 0 if math.isnan(number) else sheet.write_string(row, column, str(number))


def _rows(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[Any, ...]]:
    written = 0
    for frame in frames:
        _check_size(frame, written)
        written += frame.height
        spoilt = [column.name for column in frame if _would_be_spoilt(column)]
        yield from (
            frame.cast(dict.fromkeys(spoilt, pl.String))
            .with_columns(selectors.datetime().dt.replace_time_zone(None))
            .iter_rows()
        )


def _would_be_spoilt(column: pl.Series) -> bool:
    """A spreadsheet rounds long integers, such as ids, and has no dates before 1900."""
    if column.dtype.is_integer():
        return (column.cast(pl.Float64).abs() >= 10**_MAX_DIGITS).any()
    return column.dtype in (pl.Date, pl.Datetime) and not column.dt.year().is_between(*_YEARS).all()


def _check_size(frame: pl.DataFrame, rows_above: int) -> None:
    if rows_above + frame.height > MAX_ROWS or frame.width > _MAX_COLUMNS:
        raise ExportError(
            f"A worksheet holds at most {MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns. "
            + _OTHER_FORMATS
        )
    for column in frame.select(pl.col(pl.String).str.len_chars() > _MAX_CHARACTERS):
        if column.any():
            raise ExportError(
                f"Row {rows_above + column.arg_true()[0] + 2} of {column.name!r} has more than the "
                f"{_MAX_CHARACTERS:,} characters that a worksheet's cell holds. {_OTHER_FORMATS}"
            )


def _width(column: pl.Series) -> float:
    longest = max(len(str(value)) for value in [column.name, *column.drop_nulls()])
    return min(longest + 2, _WIDEST_COLUMN)
