"""Tables that come with types: polars and pandas frames, Parquet files and Excel workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from ...core.errors import InputError, NotATableError
from ...core.platforms import PLATFORM_NAMES
from ..detect.columns import TOP_ROWS, column_names, data_rows, filled, find_header, fold
from ..detect.file_names import table_named
from ..io import limits
from ..io.chunks import Chunk, Origin, literal_name, numbered, text_column
from ..io.files import PIECE_BYTES, UNREADABLE, InputFile
from ..options import ReadOptions, column_option
from .delimited import read_list
from .json_values import value_columns

_ROWS = 200_000
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>(?!</)""")


def read_frame(frame: Any) -> Iterator[Chunk]:
    origin = Origin("the data frame", PurePath("frame"), "data frame", "row")
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame()
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return _chunks(frame.lazy().collect_batches(chunk_size=_ROWS), origin)
    if not hasattr(frame, "iloc"):
        raise InputError(
            f"Expected a path, or a pandas or polars frame, not {type(frame).__name__}."
        )
    frame = _with_named_index(frame)
    parts = (frame.iloc[start : start + _ROWS] for start in range(0, len(frame), _ROWS))
    return _chunks((_from_pandas(part, origin) for part in parts), origin)


def read_parquet(file: InputFile) -> Iterator[Chunk]:
    origin = Origin(file.name, file.path, "Parquet", "row")
    try:
        with file.on_disk() as path:
            rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            yield from _chunks(rows.collect_batches(chunk_size=_ROWS), origin)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"Cannot read {file.name} as Parquet: {error}") from error


def typed_table(source: Any) -> pl.DataFrame | None:
    """A frame or a Parquet file whole, in its own types. None for any other source."""
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "iterrows"):
        columns = _with_named_index(source).items()
        return pl.DataFrame({str(name): _values(each) for name, each in columns}, strict=False)
    is_parquet = str(source).lower().endswith(".parquet") and Path(source).is_file()
    return pl.read_parquet(source, glob=False) if is_parquet else None


def _with_named_index(frame: Any) -> Any:
    names = set(frame.index.names)
    return frame.reset_index() if any(names) and names.isdisjoint(frame.columns) else frame


def _values(column: Any) -> list[Any]:
    return column.astype(object).where(column.notna(), None).tolist()


def _from_pandas(frame: Any, origin: Origin) -> pl.DataFrame:
    """By way of Python values, which needs no pyarrow and takes columns of mixed types."""
    names = column_names([str(name) for name in frame.columns], origin)
    return pl.DataFrame(
        {
            each.name: each
            for name, (_, column) in zip(names, frame.items(), strict=True)
            for each in value_columns(name, _values(column), origin.name)
        }
    )


def _chunks(frames: Iterator[pl.DataFrame], origin: Origin) -> Iterator[Chunk]:
    row = 1
    for frame in frames:
        columns = {each.name: each for column in frame for each in _flattened(column)}
        if columns:
            yield data_rows(Chunk(origin, pl.DataFrame(columns), numbered(row, frame.height)))
        row += frame.height


def _flattened(column: pl.Series) -> Iterator[pl.Series]:
    column, dtype = column.alias(literal_name(column.name)), column.dtype
    if isinstance(dtype, pl.Struct):
        for inner in column.struct.unnest():
            yield from _flattened(inner.alias(f"{column.name}.{inner.name}"))
    elif dtype in (pl.Datetime, pl.Date):
        yield column
    elif dtype.is_nested() or dtype in (pl.Object, pl.Duration):
        yield text_column(column.name, column.to_list())
    else:
        yield (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)


def read_workbook(file: InputFile, options: ReadOptions) -> Iterator[Chunk]:
    """Each sheet is a table, and its name counts as a file's would."""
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
        yield from _sheet_chunks(sheets[name], headers[name], origin, options)


def _sheet_chunks(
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
            f"Name the columns, as in {column_option('handle')}."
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
    for member in (each for each in members if "sheet" in each.filename):
        # The size that a sheet states may be missing or wrong, so its cells are counted.
        letters, rows, filled_cells, tail = set[bytes](), 0, 0, b""
        with archive.open(member) as part:
            while piece := part.read(PIECE_BYTES):
                # A tag may be cut between two pieces.
                found, tail = _FILLED_CELL.findall(tail + piece), piece[-200:]
                letters.update(each[0] for each in found)
                rows = max(rows, max(map(int, {each[1] for each in found}), default=0))
                filled_cells += len(found)
        last = max(letters, key=lambda each: (len(each), each), default=b"")
        columns = reduce(lambda total, letter: total * 26 + letter - ord("@"), last, 0)
        most = min(limits.SHEET_CELLS, max(limits.SPARSE_SHEET_CELLS, limits.SPARSE * filled_cells))
        if columns * rows > most:
            raise InputError(
                f"{file.name}: a sheet with {filled_cells:,} filled cells reaches {last.decode()}"
                f"{rows}, past its limit of {most:,} cells. Delete stray cells, or save as CSV."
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
