"""Users' files in, and a corpus or a list of accounts out."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from ..core.choices import choose
from ..core.errors import InputError, NotATableError, option
from ..core.platforms import DEFAULT_PLATFORM
from .assemble.accounts import checked, describes_people
from .assemble.assembly import Assembly
from .assemble.conversion import Conversion
from .detect.columns import fold
from .detect.file_names import Owners
from .detect.layout import ReadPlan, holds_predictions, layout_of
from .detect.name_lists import with_users
from .formats.dispatch import PendingFile, pending_files
from .formats.frames import read_frame, typed_table
from .io.chunks import LINE, Chunk, Origin, numbered
from .io.files import find_files, found_as
from .options import CorpusSource, ReadOptions, Table, TableSource, column_option
from .report import NOT_A_TABLE, Notes, ReadReport
from .tables import ACCOUNTS, Corpus

logger = logging.getLogger(__name__)


def read_corpus(
    source: CorpusSource,
    options: ReadOptions | None = None,
    *,
    lone_table: Literal["users", "accounts", "both"] = "users",
) -> Corpus:
    """Read files or frames. ``lone_table`` is what a table that could be either is taken for."""
    if isinstance(source, Corpus):
        return source
    options, notes = options or ReadOptions(), Notes()
    with ExitStack() as cleanup:
        found = _pending(source, options, notes, cleanup)
        either = (Table.USERS, Table.ACCOUNTS) if lone_table == "both" else (Table(lone_table),)
        plan = ReadPlan(options, either, lone=len(found) == 1)
        assembly = Assembly(plan, notes)
        headers: dict[str, None] = {}
        for file in found:
            file = replace(file, chunks=with_users(file.chunks, plan, notes))
            headers |= _take(file, assembly, notes, needed=file.named or plan.lone)
    _check_chosen(options.columns, list(headers))
    corpus = assembly.finish()
    if corpus.users.is_empty() and corpus.accounts.is_empty():
        causes = "".join(f" Skipped {skipped}." for skipped in corpus.report.skipped)
        hint = (
            f" If the platform is another, name it with {option('platform')}."
            if "possible on" in causes
            else ""
        )
        raise InputError(f"Found no users or accounts in {_describe(source)}.{causes}{hint}")
    _log(corpus.report)
    return corpus


def read_account_list(
    source: TableSource, options: ReadOptions | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table as it stands, and row for row the account that each of its rows names.

    Repeats stay. A row that names no usable account has no handle, id or wikidata.
    ``maybe_private`` is whether `enrich` would take the list for one of people.
    """
    options, notes = options or ReadOptions(), Notes()
    plan = ReadPlan(replace(options, table=Table.ACCOUNTS), (Table.ACCOUNTS,), lone=True)
    filled = pl.col("platform").fill_null(options.platform or DEFAULT_PLATFORM)
    originals, accounts = [], []
    with ExitStack() as cleanup:
        for file in _pending(source, options, notes, cleanup):
            for chunk in file.chunks:
                layout = layout_of(chunk, plan)
                if layout.table is Table.POSTS:
                    raise InputError(f"{chunk.origin.name} holds posts, not a list of accounts.")
                rows = Conversion(chunk, layout, options, notes, 0, Owners().of).accounts()
                private = not options.table and describes_people(chunk, layout)
                rows = rows.with_columns(filled, maybe_private=private)
                originals.append(chunk.cells)
                accounts.append(checked(rows, [chunk.origin], notes))
    if not sum(rows.height for rows in accounts):
        raise InputError("The list of accounts is empty.")
    _log(notes.report())
    rows = pl.concat(accounts)
    original = typed_table(source)
    if original is None:
        original = pl.concat(originals, how="diagonal_relaxed")
        nameless = (each for each in original if re.fullmatch(r"_\d+", each.name))
        original = original.drop(each.name for each in nameless if not each.count())
    else:
        every_row = numbered(1, original.height).to_frame(LINE)
        rows = every_row.join(rows, on=LINE, how="left", maintain_order="left")
    return original, rows.with_columns(filled).select(*ACCOUNTS, "maybe_private")


def name_as_input(source: object, file: Path) -> str | None:
    """What reading `source` would call this existing file, or None if it would not use it."""
    if isinstance(source, Corpus):
        # A table inside a zip is named by the zip's path and then its own.
        paths = [Path(table.file) for table in source.report.tables]
        source = [each for path in paths for each in (path, *path.parents) if each.is_file()]
    if isinstance(source, Mapping):
        source = list(source.values())
    if isinstance(source, Sequence) and not isinstance(source, str):
        return next(filter(None, (name_as_input(each, file) for each in source)), None)
    if not (isinstance(source, str | os.PathLike) and (found := found_as(source, file))):
        return None
    with suppress(InputError, StopIteration):
        for pending in pending_files([found], ReadOptions(), Notes()):
            if not pending.named and holds_predictions(next(pending.chunks)):
                return None  # An earlier run's output, which a folder's reader passes over.
    return found.name


def _take(file: PendingFile, assembly: Assembly, notes: Notes, *, needed: bool) -> dict[str, None]:
    """Add a file's tables, passing over its other sheets. Returns their columns' names."""
    headers: dict[str, None] = {}
    passed_over: dict[Origin | None, NotATableError] = {}
    try:
        for chunk in file.chunks:
            try:
                assembly.add(chunk, named=needed)
                headers |= dict.fromkeys(chunk.cells.columns)
            except NotATableError as error:
                passed_over[chunk.origin] = error
    except NotATableError as error:
        passed_over[None] = error
    for error in passed_over.values():
        if needed and not headers:
            raise error
        notes.skip(NOT_A_TABLE, str(error))
    return headers


def _pending(
    source: Any, options: ReadOptions, notes: Notes, cleanup: ExitStack
) -> list[PendingFile]:
    if "," in (options.platform or ""):
        raise InputError(f"To read files, {option('platform')} takes only one platform.")
    if isinstance(source, Mapping):
        return [
            replace(file, chunks=_as_table(file.chunks, choose(name, Table, "table")))
            for name, each in source.items()
            for file in _pending(each, options, notes, cleanup)
        ]
    sources = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    paths = [each for each in sources if isinstance(each, str | os.PathLike)]
    files = {file.name: file for path in paths for file in find_files(path, cleanup)}
    frames = [each for each in sources if not isinstance(each, str | os.PathLike)]
    return [
        *pending_files(list(files.values()), options, notes),
        *(PendingFile(read_frame(frame), named=True) for frame in frames),
    ]


def _log(report: ReadReport) -> None:
    for sentence in report.assumed:
        logger.info(sentence)
    for skipped in report.skipped:
        # What has no place to look at, such as a repeat, is no fault in the files.
        logger.log(logging.WARNING if skipped.first else logging.INFO, "Skipped %s", skipped)


def _as_table(chunks: Iterator[Chunk], table: Table) -> Iterator[Chunk]:
    for chunk in chunks:
        origin = chunk.origin
        if not (origin.native and origin.table):
            name = f"the {table} frame" if origin.format == "data frame" else origin.name
            origin = replace(origin, table=table, name=name)
        yield replace(chunk, origin=origin)


def _check_chosen(chosen: Mapping[str, str], headers: list[str]) -> None:
    for ours, theirs in chosen.items():
        if theirs and fold(theirs) not in map(fold, headers):
            raise InputError(
                f"{column_option(ours, theirs)}: no file has a column called {theirs!r}. "
                f"There are {', '.join(map(repr, headers[:40]))}."
            )


def _describe(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    if isinstance(source, Sequence) and source:
        return ", ".join(map(_describe, source))
    return "the given data"
