"""`entourage celebrities`."""

import re
import sys
from typing import Annotated, Any

import typer

from .. import api
from ..core.errors import InputError
from ..core.platforms import MIN_FOLLOWERS, PLATFORMS
from ..corpus.options import ReadOptions
from ..db.read.filters import DIMENSIONS, FACETS, SORTS, Filters
from . import listings
from .listings import PRINTED_ROWS
from .options import Columns, Db, Encoding, Json, column_names

app = typer.Typer()


def _one_of(*names: str, values: Any, note: str = "") -> Any:
    return typer.Option(*names, metavar="A,B…", help=f"{', '.join(values)}{note}.")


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
        typer.Option(min=0, help=f"At most this many rows. A printed table has {PRINTED_ROWS}."),
    ] = None,
    count_by: Annotated[
        list[str] | None, _one_of(values=DIMENSIONS, note=". Two make a cross-table")
    ] = None,
    for_file: Annotated[
        str | None,
        typer.Option(
            "--for", metavar="FILE", help="Return this account list with the attributes added."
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
        born_from=born_from,
        born_to=born_to,
        min_followers=min_followers,
        max_followers=max_followers,
        needs_review=needs_review,
    )
    if output and json:
        raise InputError("Give --output or --json, not both. For a file of JSON, name it .jsonl.")
    if for_file:
        _refuse_filters(filters, sort, limit, count_by)
        reading = ReadOptions(",".join(platform or ()) or None, column_names(column), encoding)
        threshold = MIN_FOLLOWERS if min_followers is None else min_followers
        _annotate(for_file, threshold, reading, output, json, db)
    elif column or encoding != ReadOptions.encoding:
        raise InputError("--column and --encoding say how to read the list that --for names.")
    elif count_by:
        if sort or limit is not None:
            raise InputError("--count-by lists every group in order. Drop --sort and --limit.")
        listings.put_counts(api.count_rows(count_by, db=db, **filters), output, json=json)
    else:
        _list(filters, sort or "followers", limit, output, json, db)


def _annotate(
    path: str, threshold: int, reading: ReadOptions, output: str | None, json: bool, db: str | None
) -> None:
    """A terminal gets a preview. A pipe gets CSV, since an own list is wanted back whole."""
    if json:
        print(api.annotate(path, min_followers=threshold, reading=reading, db=db).write_json())
    elif sys.stdout.isatty() and not output:
        listings.print_preview(api.annotate(path, min_followers=threshold, reading=reading, db=db))
    else:
        output = output or "-"
        rows = api.write_annotated(path, output, min_followers=threshold, reading=reading, db=db)
        listings.log_written(rows, output)


def _list(
    filters: Filters, sort: str, limit: int | None, output: str | None, json: bool, db: str | None
) -> None:
    if output:
        rows = api.export_celebrities(output, sort=sort, limit=limit, db=db, **filters)
        listings.log_written(rows, output)
    elif json:
        listings.print_json_rows(api.celebrity_batches(sort=sort, limit=limit, db=db, **filters))
    else:
        limit = PRINTED_ROWS if limit is None else limit
        listings.print_page(api.browse(sort=sort, limit=limit, db=db, **filters))


def _years(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    if re.fullmatch(r"-?\d{1,4}", text := text.replace(" ", "")):
        return int(text), int(text)
    if ends := re.fullmatch(r"(-?\d{1,4})?(?:\.\.|-|–)(-?\d{1,4})?", text):
        first, last = (int(end) if end else None for end in ends.groups())
        return first, last
    raise InputError(f"--birth-year {text!r} is not a year, nor a range such as 1980..1989.")


def _refuse_filters(filters: Filters, *others: object) -> None:
    given = [value for name, value in filters.items() if name not in ("platform", "min_followers")]
    if any(value is not None and value is not False for value in (*given, *others)):
        raise InputError(
            "--for keeps every row of your list in its order, so it cannot be filtered, sorted or "
            "counted. Of those options it takes only --platform and --min-followers."
        )
