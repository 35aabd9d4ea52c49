"""The check that every call makes before it writes a file: that the file is not one it needs."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from ..core.errors import InputError
from ..corpus.options import PathSource
from ..db.sqlite_file import is_database
from ..export import tables
from ..export.atomic import check_writable


def check_output(output: PathSource, *inputs: object) -> None:
    """Fail now, before a long run, if `output` cannot be written or would destroy something.

    That is a store, or a file that is read for one of `inputs`, under any of its names. An input is
    anything that a call takes as a corpus, a model or a word list.
    """
    if os.fspath(output) == tables.STANDARD_OUTPUT:
        return
    check_writable(output)
    file = Path(output).expanduser().resolve()
    if is_database(file):
        raise InputError(f"Writing {output} would destroy a store or database. Name a new file.")
    if inputs and file.exists():
        from ..corpus.reading import name_as_input

        if name := name_as_input(inputs, file):
            raise InputError(f"Writing {output} would replace an input, {name}. Name a new file.")


def check_table_output(output: PathSource, *inputs: object, also: Iterable[str] = ()) -> None:
    check_output(output, *inputs)
    tables.check_table_path(output, also=also)


def write_table(frames: pl.DataFrame | Iterable[pl.DataFrame], path: PathSource) -> int:
    """Write a frame in the format that the extension names, and return its number of rows."""
    check_output(path)
    return tables.write_table(frames, path)
