"""Tables out to files, a frame at a time, in the format that the extension names."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import polars as pl
from polars import selectors

from ..core.errors import ExportError
from ..core.spreadsheets import FORMULA
from .atomic import atomic_path, check_writable

logger = logging.getLogger(__name__)

STANDARD_OUTPUT = "-"

# A user's own columns are all read as text, and a quote would spoil their negative numbers.
_NEGATIVE_NUMBER = r"^-[0-9]+([.,][0-9]+)?$"
_KEY = r"(?i)(^|[_ ])(user|handles?|(screen|user).?name|id|account)$"
_ROWS_A_CHUNK = 20_000


def write_table(frames: pl.DataFrame | Iterable[pl.DataFrame], path: str | os.PathLike[str]) -> int:
    """Write frames of one schema, and return the number of rows. "-" is CSV on standard output.

    Give at least one frame, even an empty one, so that the file has its columns.
    """
    check_table_path(path)
    rows = 0

    def counted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for frame in [frames] if isinstance(frames, pl.DataFrame) else frames:
            rows += frame.height
            yield frame

    if os.fspath(path) == STANDARD_OUTPUT:
        sys.stdout.writelines(delimited(counted()))
    else:
        with atomic_path(path) as temporary:
            _WRITERS[Path(path).suffix.lower()](counted(), temporary)
    return rows


def check_table_path(path: str | os.PathLike[str], *, also: Iterable[str] = ()) -> None:
    """Fail now, before a long run, on an unknown format or a missing folder.

    `also` lists further extensions that the caller can write itself.
    """
    if os.fspath(path) == STANDARD_OUTPUT:
        return
    extensions = [*_WRITERS, *also]
    if Path(path).suffix.lower() not in extensions:
        raise ExportError(
            f"Cannot tell a format from the name {path}. End it in one of {', '.join(extensions)}, "
            "or give - for CSV on standard output."
        )
    check_writable(path)


def delimited(frames: Iterable[pl.DataFrame], separator: str = ",") -> Iterator[str]:
    """CSV in pieces, with a quote before any text that a spreadsheet would run as a formula."""
    changed_keys: list[str] = []
    for position, frame in enumerate(map(_flat, frames)):
        for keys in frame.select(selectors.matches(_KEY) & selectors.string()):
            changed = keys.to_frame("key").filter(_is_a_formula(pl.col("key")))
            changed_keys.extend(changed["key"])
        if position == 0:
            header = _defused(pl.DataFrame({"name": frame.columns})).transpose()
            yield header.write_csv(include_header=False, separator=separator)
        for chunk in _defused(frame).iter_slices(_ROWS_A_CHUNK):
            yield chunk.write_csv(include_header=False, separator=separator)
    if changed_keys:
        logger.warning(
            "Users, handles or ids that were given a leading ' so that no spreadsheet runs them: "
            f"{len(changed_keys):,}, such as {changed_keys[0][:80]!r}. Entourage reads them back, "
            "but other programs will not match them. Parquet, JSON Lines and xlsx keep them exact."
        )


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """With one plain value a cell, and all text of one type."""
    for name, dtype in frame.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
            raise ExportError(
                f"A cell cannot hold the {dtype} in {name!r}. Write .parquet instead."
            )
    return frame.cast({selectors.categorical() | selectors.enum(): pl.String})


def _is_a_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(f"^{FORMULA}") & ~text.str.contains(_NEGATIVE_NUMBER)


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    suspects = [
        place
        for place, column in enumerate(frame)
        if column.dtype == pl.String and column.str.contains(f"^{FORMULA}").any()
    ]
    text = selectors.by_index(suspects).as_expr()
    guarded = pl.when(_is_a_formula(text)).then("'" + text).otherwise(text)
    return frame.with_columns(guarded.name.keep())


def _write_delimited(frames: Iterable[pl.DataFrame], path: Path, *, separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(delimited(frames, separator))


def _write_json_lines(frames: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for frame in frames:
            frame.write_ndjson(file)


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    # Polars cannot append to a Parquet file, but it can stream many parts into one.
    parts = []
    for position, frame in enumerate(frames):
        parts.append(path.with_name(f"{position}.part"))
        frame.write_parquet(parts[-1], compression="lz4", statistics=False)
    pl.scan_parquet(parts, glob=False).sink_parquet(path, row_group_size=_ROWS_A_CHUNK)


def _write_workbook(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from .workbook import write_workbook

    write_workbook(map(_flat, frames), path)


_WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], Path], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
