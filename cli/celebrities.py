"""`entourage celebrities`: its options, and how it lays its results out."""

import logging
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from .. import api
from ..api import DIMENSIONS, SORTS, Filters, ReadOptions
from ..core.attributes import AFFILIATIONS, FACETS, value_rank
from ..core.errors import InputError
from ..core.platforms import MIN_FOLLOWERS, PLATFORMS
from .options import Columns, Db, Encoding, Json, column_names
from .output import cell, label, print_json, print_table, terminal_width

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

logger = logging.getLogger(__name__)

_PRINTED_ROWS = 50
_PREVIEWED = "status name kind age_bucket gender famous_for"
_WIDE_TERMINAL = 120
_VERY_WIDE_TERMINAL = 200
_WIDEST_CROSS_TABLE = 300
_COLUMN_GAP = 3
# A narrower terminal does without the columns in brackets.
_LISTED = "name handles followers (kind) birth_year (age_bucket) gender famous_for (wikidata)"
_REVIEWED = (
    "doubt handles (name) (followers) stated_gender he_count she_count (wikidata) candidates"
)


def _one_of(*names: str, values: Any, note: str = "") -> Any:
    return typer.Option(*names, metavar="A,B…", help=f"{', '.join(values)}{note}.")


def _named(what: str) -> Any:
    return typer.Option(metavar="A,B…", help=f"{what}, its Wikidata id, or unknown.")


@app.command()
def celebrities(
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Parts of a name, a handle or a Wikidata id.")
    ] = None,
    platform: Annotated[list[str] | None, _one_of(values=PLATFORMS)] = None,
    kind: Annotated[list[str] | None, _one_of(values=FACETS["kind"])] = None,
    gender: Annotated[
        list[str] | None, _one_of(values=FACETS["gender"], note=" or unknown")
    ] = None,
    age_bucket: Annotated[
        list[str] | None, _one_of(values=FACETS["age_bucket"], note=" or unknown")
    ] = None,
    birth_year: Annotated[
        str | None, typer.Option(metavar="YEARS", help="1990, 1980..1989, 1990.. or ..1950")
    ] = None,
    famous_for: Annotated[
        list[str] | None,
        _one_of("--famous-for", "--category", values=FACETS["famous_for"], note=" or unknown"),
    ] = None,
    occupation: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B…", help="Words of an occupation's label, or its Wikidata id."),
    ] = None,
    country: Annotated[list[str] | None, _named("A country's name")] = None,
    party: Annotated[list[str] | None, _named("A party's name")] = None,
    office: Annotated[list[str] | None, _named("Words of an office's name")] = None,
    min_followers: Annotated[
        int | None,
        typer.Option(min=0, help="At least this many. With --for: more than this is popular."),
    ] = None,
    max_followers: Annotated[int | None, typer.Option(min=0, help="At most this many.")] = None,
    needs_review: Annotated[
        bool,
        typer.Option(
            "--needs-review",
            help="Only ambiguous matches, and pronouns that disagree with the stated gender.",
        ),
    ] = False,
    sort: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN[:asc|:desc]", help=f"{', '.join(SORTS)}. Default: followers:desc"
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"At most this many rows. A printed table has {_PRINTED_ROWS}."),
    ] = None,
    count_by: Annotated[
        list[str] | None, _one_of(values=DIMENSIONS, note=". Two make a cross-table")
    ] = None,
    for_file: Annotated[
        str | None,
        typer.Option(
            "--for", metavar="FILE", help="Add the attributes to this account list, or count it."
        ),
    ] = None,
    column: Columns = None,
    encoding: Encoding = ReadOptions.encoding,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .csv, .tsv, .jsonl, .parquet, .xlsx, or RDF as .ttl or .nt. "
            "- is CSV on standard output.",
        ),
    ] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """List, count or export celebrities, or annotate your list.

    \b
    entourage celebrities --gender female --famous-for Music,Acting --age-bucket 23-29
    entourage celebrities --count-by famous_for,gender
    entourage celebrities --for accounts.csv --output annotated.xlsx
    entourage celebrities --for accounts.csv --count-by famous_for,age_bucket
    """
    born_from, born_to = _years(birth_year)
    filters = Filters(
        name=name,
        platform=platform,
        kind=kind,
        gender=gender,
        age_bucket=age_bucket,
        famous_for=famous_for,
        occupation=occupation,
        country=country,
        party=party,
        office=office,
        born_from=born_from,
        born_to=born_to,
        min_followers=min_followers,
        max_followers=max_followers,
        needs_review=needs_review,
    )
    if output and json:
        raise InputError("Give --output or --json, not both. For a file of JSON, name it .jsonl.")
    if not for_file and (column or encoding != ReadOptions.encoding):
        raise InputError("--column and --encoding say how to read the list that --for names.")
    if (count_by or for_file) and (sort or limit is not None):
        whole = "--count-by lists every group in order" if count_by else "--for keeps your order"
        raise InputError(f"{whole}. Drop --sort and --limit.")
    if for_file:
        del filters["platform"]
        reading = ReadOptions(",".join(platform or ()) or None, column_names(column), encoding)
        if count_by:
            counts = api.count_listed(for_file, count_by, reading=reading, db=db, **filters)
            _put_counts(counts, output, for_file, json=json)
        else:
            filters["min_followers"] = MIN_FOLLOWERS if min_followers is None else min_followers
            _annotate(for_file, output, json=json, reading=reading, db=db, **filters)
    elif count_by:
        _put_counts(api.count_rows(count_by, db=db, **filters), output, json=json)
    else:
        _list(filters, sort or "followers", limit, output, json, db)


def _annotate(path: str, output: str | None, *, json: bool, **keywords: Any) -> None:
    """A terminal gets a preview. A pipe gets CSV, since an own list is wanted back whole."""
    if json:
        print(api.annotate(path, **keywords).write_json())
    elif sys.stdout.isatty() and not output:
        _print_preview(api.annotate(path, **keywords))
    else:
        output = output or "-"
        _log_written(api.write_annotated(path, output, **keywords), output)


def _list(
    filters: Filters, sort: str, limit: int | None, output: str | None, json: bool, db: str | None
) -> None:
    if output:
        rows = api.export_celebrities(output, sort=sort, limit=limit, db=db, **filters)
        _log_written(rows, output)
    elif json:
        _print_json_rows(api.celebrity_batches(sort=sort, limit=limit, db=db, **filters))
    else:
        limit = _PRINTED_ROWS if limit is None else limit
        asked = [name for name in AFFILIATIONS if filters.get(name) or name in sort]
        _print_page(api.browse(sort=sort, limit=limit, db=db, **filters), asked)


def _years(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    if re.fullmatch(r"-?\d{1,4}", text := text.replace(" ", "")):
        return int(text), int(text)
    if ends := re.fullmatch(r"(-?\d{1,4})?(?:\.\.|-|–)(-?\d{1,4})?", text):
        first, last = (int(end) if end else None for end in ends.groups())
        return first, last
    raise InputError(f"--birth-year {text!r} is not a year, nor a range such as 1980..1989.")


def _print_page(page: api.Page, asked: Sequence[str]) -> None:
    if not page.total:
        logger.info("Nothing to list. `entourage status` says what the store holds.")
        return
    listed = (_REVIEWED if "doubt" in page.rows.columns else _LISTED).split()
    is_narrow = terminal_width() < _WIDE_TERMINAL
    columns = [name.strip("()") for name in listed if not (is_narrow and name.startswith("("))]
    rows = page.rows.dicts()
    has_room = terminal_width() >= _VERY_WIDE_TERMINAL and "doubt" not in columns
    columns += (
        name
        for name in AFFILIATIONS
        if name in asked or (has_room and any(row[name] for row in rows))
    )
    print_table(columns, ([cell(name, row[name]) for name in columns] for row in rows))
    if (shown := len(page.rows.values)) < page.total:
        logger.warning(f"Showing {shown:,} of {page.total:,}. For more, use --limit or --output.")


def _print_json_rows(batches: Iterable[api.Rows]) -> None:
    """One array, a row a line, without holding it all."""
    opening = "["
    for rows in batches:
        for row in rows.dicts():
            sys.stdout.write(f"{opening}\n{orjson.dumps(row).decode()}")
            opening = ","
    print("[]" if opening == "[" else "\n]")


def _log_written(rows: int, output: str) -> None:
    if output != "-":
        logger.info(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {output}.")


def _print_preview(annotated: pl.DataFrame) -> None:
    first, *others = annotated.columns
    ours = [name for name in others if name.removeprefix("entourage_") in _PREVIEWED.split()]
    preview = annotated[:_PRINTED_ROWS, [first, *ours]]
    print_table(preview.columns, preview.rows())
    logger.info(f"For all {annotated.height:,} rows and every column, use --output.")


def _put_counts(counts: api.Rows, output: str | None, *inputs: str, json: bool) -> None:
    if output:
        api.check_output(output, *inputs)
        _log_written(api.write_table(counts.frame(), output), output)
    elif json:
        print_json(counts.dicts())
    else:
        header, *lines = _layout(counts)
        print_table(header, lines)


def _layout(counts: api.Rows) -> list[Sequence[str]]:
    """A cross-table, turned if only that fits the terminal; failing that, a line a combination."""
    if len(counts.columns) == 3:
        room = min(terminal_width(), _WIDEST_CROSS_TABLE)
        for down, across in ((0, 1), (1, 0)):
            table = _cross_table(counts, down, across)
            widths = (max(map(len, column)) for column in zip(*table, strict=True))
            if sum(width + _COLUMN_GAP for width in widths) <= room:
                return table
    lines = ([*map(label, groups), f"{count:,}"] for *groups, count in counts.values)
    return [list(counts.columns), *lines]


def _cross_table(counts: api.Rows, down: int, across: int) -> list[Sequence[str]]:
    names = list(counts.columns)
    lines: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    totals = Counter[Any]()
    for row in counts.values:
        lines[row[down]][row[across]] = row[-1]
        totals[row[across]] += row[-1]
    columns = sorted(totals, key=partial(value_rank, names[across]))
    ordered = sorted(lines.items(), key=lambda line: value_rank(names[down], line[0]))
    return [
        [f"{names[down]} / {names[across]}", *map(label, columns), "total"],
        *(
            [label(line), *(f"{cells[column]:,}" for column in columns), f"{cells.total():,}"]
            for line, cells in [*ordered, ("total", totals)]
        ),
    ]
