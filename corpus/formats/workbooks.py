"""Excel workbooks. Each sheet is a table, and its name counts as a file's would."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import PurePath
from typing import Any

import polars as pl

from ...core.errors import InputError, NotATableError
from ...core.platforms import PLATFORM_NAMES
from .. import limits
from ..chunks import Chunk, Origin, numbered
from ..columns import fold
from ..file_names import table_named
from ..files import UNREADABLE, InputFile
from ..options import ReadOptions
from .headers import TOP_ROWS, column_names, data_rows, filled, find_header
from .lists import read_list


def read_workbook(file: InputFile, options: ReadOptions) -> Iterator[Chunk]:
    sheets = {name: cells for name, cells in _sheets(file) if cells.height}
    headers = {
        name: find_header(cells.head(TOP_ROWS).rows(), options.columns)
        for name, cells in sheets.items()
    }
    # Beside a table, a sheet with no known header holds notes or sums.
    tables = [name for name, header in headers.items() if header is not None] or list(sheets)[:1]
    for name in tables:
        place = f"{file.name}, sheet {name}" if len(sheets) > 1 else file.name
        table = table_named(PurePath(f"{name}.xlsx")) if len(tables) > 1 else None
        origin = Origin(place, file.path, "xlsx", "row", table, PLATFORM_NAMES.get(fold(name)))
        yield from _chunks(sheets[name], headers[name], origin, options)


def _chunks(
    cells: pl.DataFrame, header: int | None, origin: Origin, options: ReadOptions
) -> Iterator[Chunk]:
    lines = numbered(1, cells.height)
    if header is not None:
        cells.columns = column_names(cells.row(header), origin)
        yield data_rows(Chunk(origin, cells[header + 1 :], lines[header + 1 :]))
        return
    used = [column for column in cells if column.count()]
    if len(used) != 1:
        top = max(map(filled, cells.head(TOP_ROWS).rows()), key=len)
        raise NotATableError(
            f"{origin.name} has no header with a known column: its widest row is {top}. "
            "Name the columns with --column, such as --column handle=NAME."
        )
    yield from read_list(origin, [(used[0], lines)], options)


def _sheets(file: InputFile) -> Iterator[tuple[str, pl.DataFrame]]:
    import fastexcel

    try:
        with file.on_disk() as path:
            with zipfile.ZipFile(path) as archive:
                _check_size(archive, file)
            workbook = fastexcel.read_excel(path.read_bytes())
        for name in workbook.sheet_names:
            load = partial(workbook.load_sheet, name, header_row=None, skip_rows=0)
            sheet = load(dtypes="string")
            if sheet.visible == "visible" and sheet.width:
                yield name, _marking_rounded(pl.DataFrame(sheet), load)
    except InputError:
        raise
    except (fastexcel.FastExcelError, *UNREADABLE) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {file.name} as a workbook: {cause}") from error


def _check_size(archive: zipfile.ZipFile, file: InputFile) -> None:
    """A sheet is loaded whole, as far as its last cell, however empty the rest is."""
    members = archive.infolist()
    limits.check_unpacked_size(
        file.name, sum(each.file_size for each in members), file.packed_bytes
    )
    for member in members:
        with archive.open(member) as part:
            last = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
        if last:
            columns = reduce(lambda total, letter: total * 26 + letter - ord("@"), last[1], 0)
            if columns * int(last[2]) > limits.SHEET_CELLS:
                raise InputError(
                    f"{file.name}: a sheet reaches cell {(last[1] + last[2]).decode()}, past the "
                    f"limit of {limits.SHEET_CELLS:,} cells. Delete stray cells, or save as CSV."
                )


def _marking_rounded(cells: pl.DataFrame, load: Callable[..., Any]) -> pl.DataFrame:
    """Give long numbers a decimal point, which shows that they were never stored exactly."""
    is_long = cells.select(pl.all().str.contains(r"^\d{16,}$"))
    if not any(column.any() for column in is_long):
        return cells
    # Read as booleans, cells of text are null and cells of numbers are not.
    booleans = pl.DataFrame(load(dtypes="boolean"))
    return cells.select(
        pl.when(long & boolean).then(texts + ".0").otherwise(texts).alias(texts.name)
        for texts, long, boolean in zip(cells, is_long, booleans, strict=True)
    )
