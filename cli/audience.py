"""`entourage audience` and `compare`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..api import ReadOptions
from .classify import AsOf, CorpusPaths, ModelFile, Report, Scheduler
from .options import Db, Json, with_reading_options
from .summaries import deliver, print_audience, print_comparison

app = typer.Typer()

By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN,…",
        help="Break down by columns of the users or posts, or by month, and compare each cell "
        "with the rest. Numbers go in bands, whose edges you can give, as in age:18:30.",
    ),
]


@app.command()
@with_reading_options
def audience(
    corpus: CorpusPaths,
    reading: ReadOptions,
    model: ModelFile = None,
    by: By = None,
    validation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Known answers (user, gender) of a random sample."),
    ] = None,
    scheduler: Scheduler = None,
    as_of: AsOf = None,
    report: Report = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Estimate a group's make-up, with an interval, and show what it follows.

    \b
    entourage audience corpus --report audience.html
    """
    if report:
        api.check_report_path(report, corpus, model, validation)
    result = api.audience(
        corpus,
        model,
        by=by,
        validation=validation,
        scheduler=scheduler,
        as_of=as_of,
        db=db,
        reading=reading,
    )
    deliver(result, print_audience, report=report, json=json)


@app.command()
@with_reading_options
def compare(
    a: Annotated[str, typer.Argument(help="One audience: a folder, zip or file.")],
    b: Annotated[str, typer.Argument(help="The other.")],
    reading: ReadOptions,
    model: ModelFile = None,
    by: By = None,
    scheduler: Scheduler = None,
    as_of: AsOf = None,
    report: Report = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Show how two audiences differ, in make-up and in what they follow.

    To compare the parts of one corpus, use `audience --by`.

    \b
    entourage compare ours theirs --report comparison.html
    """
    if report:
        api.check_report_path(report, a, b, model)
    result = api.compare(
        a, b, model, by=by, scheduler=scheduler, as_of=as_of, db=db, reading=reading
    )
    deliver(result, print_comparison, report=report, json=json)
