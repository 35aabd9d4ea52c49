"""How `celebrities` and `show` lay their results out."""

from __future__ import annotations

import logging
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from .. import api
from ..corpus.errors import InputError
from ..db.selection import UNKNOWN, value_rank
from .output import print_json, print_table, print_text

if TYPE_CHECKING:
    import polars as pl

logger = logging.getLogger(__name__)

PRINTED_ROWS = 50
_PREVIEWED = "status name kind age_bucket gender famous_for"
_WIDE_TERMINAL = 120
# A narrower terminal does without the columns in brackets.
_LISTED = "name handles followers (kind) birth_year (age_bucket) gender famous_for (wikidata)"
_REVIEWED = (
    "doubt handles (name) (followers) stated_gender he_count she_count (wikidata) candidates"
)


def print_page(page: api.Page) -> None:
    if not page.total:
        logger.info("Nothing in the store passes these filters.")
        return
    listed = (_REVIEWED if "doubt" in page.rows.columns else _LISTED).split()
    is_narrow = sys.stdout.isatty() and shutil.get_terminal_size().columns < _WIDE_TERMINAL
    columns = [name.strip("()") for name in listed if not (is_narrow and name.startswith("("))]
    print_table(
        columns, ([_cell(name, row[name]) for name in columns] for row in page.rows.dicts())
    )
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


def check_output(output: str, own_list: str) -> None:
    from ..export.tables import check_table_path

    check_table_path(output)
    if output != "-" and Path(output).resolve() == Path(own_list).resolve():
        raise InputError(
            f"--output would replace your list, {own_list}, and lose whatever else the file holds. "
            "Name a new file."
        )


def log_written(rows: int, output: str) -> None:
    if output != "-":
        logger.info(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {output}.")


def put_annotated(annotated: pl.DataFrame, output: str | None, *, json: bool) -> None:
    """A terminal gets a preview. A pipe gets CSV, since an own list is wanted back whole."""
    from ..export.workbook import with_numbers

    if json:
        print(annotated.write_json())
    elif output:
        _write(with_numbers(annotated) if output.lower().endswith(".xlsx") else annotated, output)
    elif sys.stdout.isatty():
        first, *others = annotated.columns
        ours = [name for name in others if name.removeprefix("entourage_") in _PREVIEWED.split()]
        preview = annotated[:PRINTED_ROWS, [first, *ours]]
        print_table(preview.columns, preview.rows())
        logger.warning(f"For all {annotated.height:,} rows and every column, use --output.")
    else:
        _write(annotated, "-")


def put_counts(counts: api.Rows, output: str | None, *, json: bool) -> None:
    if output:
        _write(counts.frame(), output)
    elif json:
        print_json(counts.dicts())
    elif len(counts.columns) == 3:
        _print_cross_table(counts)
    else:
        rows = ([*map(_label, groups), f"{count:,}"] for *groups, count in counts.values)
        print_table(list(counts.columns), rows)


def _write(frame: pl.DataFrame, output: str) -> None:
    from ..export.tables import write_table

    log_written(write_table(frame, output), output)


def _print_cross_table(counts: api.Rows) -> None:
    down, across, _ = counts.columns
    lines: dict[Any, Counter[Any]] = {}
    totals = Counter[Any]()
    for line, column, count in counts.values:
        lines.setdefault(line, Counter())[column] = count
        totals[column] += count
    columns = sorted(totals, key=lambda value: value_rank(across, value))
    print_table(
        [f"{down} / {across}", *map(_label, columns), "total"],
        (
            [_label(line), *(f"{cells[column]:,}" for column in columns), f"{cells.total():,}"]
            for line, cells in [*lines.items(), ("total", totals)]
        ),
    )


def _label(value: object) -> str:
    return UNKNOWN if value is None else str(value)


def _cell(column: str, value: object) -> object:
    return f"{value:,}" if column == "followers" and value is not None else value


def print_profiles(profiles: Sequence[api.Profile]) -> None:
    for position, profile in enumerate(profiles):
        if position:
            print_text()
        if profile.wikidata:
            _print_celebrity(profile)
        for account in profile.accounts:
            _print_account(account)
        for source in profile.sources:
            print_text(f"{source.label}: {source.url}")


def _print_celebrity(profile: api.Profile) -> None:
    about = f", {profile.description}" if profile.description else ""
    print_text(f"{profile.name} ({profile.wikidata}){about}\n")
    print_table(
        ("attribute", "value", "evidence"),
        (
            (fact.attribute, _label(_cell(fact.attribute, fact.value)), fact.evidence)
            for fact in profile.facts
        ),
    )
    print_text()
    if profile.occupations:
        print_text(f"Occupations: {', '.join(link.label for link in profile.occupations)}")


def _print_account(account: api.Account) -> None:
    details = [
        account.status.replace("_", " "),
        account.platform_id and f"id {account.platform_id}",
        account.followers is not None and f"{account.followers:,} followers",
        account.verified and "verified",
        account.checked_at and f"checked {account.checked_at:%Y-%m-%d}",
    ]
    name = account.handle or account.platform_id or "(no handle)"
    print_text(f"Account {account.platform}:{name}: {', '.join(filter(None, details))}")
    print_text(f"  {account.evidence}")
    for candidate in account.candidates:
        print_text(f"  - {candidate.label}: {candidate.url}")
