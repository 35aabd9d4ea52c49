"""Tables that come with types: polars and pandas frames, and Parquet files."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import polars as pl

from ..chunks import Chunk, Origin, numbered, text_column
from ..errors import InputError
from ..files import InputFile
from .headers import column_names, data_rows

_ROWS = 200_000


def read_frame(frame: Any) -> Iterator[Chunk]:
    origin = Origin("the data frame", PurePath("frame"), "data frame", "row")
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return _chunks(frame.lazy().collect_batches(chunk_size=_ROWS), origin)
    if not hasattr(frame, "iloc"):
        raise InputError(
            f"Expected a path, or a pandas or polars frame, not {type(frame).__name__}."
        )
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=False, drop=set(frame.index.names) <= set(frame))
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


def _from_pandas(frame: Any, origin: Origin) -> pl.DataFrame:
    """By way of Python values, which needs no pyarrow and takes columns of mixed types."""
    names = column_names([str(name) for name in frame.columns], origin)
    return pl.DataFrame(
        text_column(name, column.astype(object).where(column.notna(), None).tolist())
        for name, (_, column) in zip(names, frame.items(), strict=True)
    )


def _chunks(frames: Iterator[pl.DataFrame], origin: Origin) -> Iterator[Chunk]:
    row = 1
    for frame in frames:
        columns = {each.name: each for column in frame for each in _flattened(column)}
        if columns:
            yield data_rows(Chunk(origin, pl.DataFrame(columns), numbered(row, frame.height)))
        row += frame.height


def _flattened(column: pl.Series) -> Iterator[pl.Series]:
    dtype = column.dtype
    if isinstance(dtype, pl.Struct):
        for inner in column.struct.unnest():
            yield from _flattened(inner.alias(f"{column.name}.{inner.name}"))
    elif dtype in (pl.Datetime, pl.Date):
        yield column
    elif dtype.is_nested() or dtype in (pl.Object, pl.Duration):
        yield text_column(column.name, column.to_list())
    else:
        yield (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)
