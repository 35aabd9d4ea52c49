"""Tables that come with types: polars and pandas frames, and Parquet files."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from ...core.errors import InputError
from ..chunks import Chunk, Origin, literal_name, numbered, text_column
from ..files import InputFile
from .headers import column_names, data_rows
from .nesting import value_columns

_ROWS = 200_000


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
