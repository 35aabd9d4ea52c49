"""Excel workbooks, written a row at a time."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from .errors import ExportError

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_FIRST_ROUNDED_INTEGER = 10**15
# No leading zero, and too short to be shown with an exponent: either would spoil an id.
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,10})(\.[0-9]+)?$"
_OTHER_FORMATS = "Write .csv or .parquet instead."


def write_workbook(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "nan_inf_to_errors": True,
        "use_zip64": True,
    }
    with Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(int, _write_integer)
        sheet.freeze_panes(1, 0)
        written = 0
        for position, frame in enumerate(frames):
            _check_size(written + frame.height, frame.width)
            if position == 0:
                sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
                _fit_columns(sheet, frame)
            for row in frame.fill_nan(None).iter_rows():
                written += 1
                sheet.write_row(written, 0, row)


def with_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Columns of text as numbers that a spreadsheet can add up, where no cell loses anything."""
    plain = [
        column.name
        for column in frame.select(pl.col(pl.String))
        if column.str.contains(_PLAIN_NUMBER).all()
    ]
    return frame.cast(dict.fromkeys(plain, pl.Float64))


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > _MAX_COLUMNS:
        raise ExportError(
            f"A worksheet holds at most {MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns. "
            + _OTHER_FORMATS
        )


def _fit_columns(sheet: Worksheet, frame: pl.DataFrame) -> None:
    for position, column in enumerate(frame.head(100)):
        longest = max(len(str(value)) for value in [column.name, *column.drop_nulls()])
        sheet.set_column(position, position, min(longest + 2, 40))


def _write_text(sheet: Worksheet, row: int, column: int, text: str, *style: Any) -> int:
    """Always as text: left to itself, the library turns some strings into formulas and links."""
    if len(text) > _MAX_CHARACTERS:
        raise ExportError(
            f"Row {row + 1}, column {column + 1} has more than the {_MAX_CHARACTERS:,} characters "
            f"that a worksheet's cell holds. {_OTHER_FORMATS}"
        )
    return sheet.write_string(row, column, text, *style)


def _write_integer(sheet: Worksheet, row: int, column: int, number: int, *style: Any) -> int:
    if abs(number) >= _FIRST_ROUNDED_INTEGER:
        return sheet.write_string(row, column, str(number), *style)
    return sheet.write_number(row, column, number, *style)
