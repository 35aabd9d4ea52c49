"""The commands that apply a classifier: predict and audience."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..corpus.options import ReadOptions
from .model_options import AsOf, CorpusPaths, Output, PriorShares, Report
from .options import Db, Json
from .output import print_json
from .reading import with_reading_options
from .summaries import print_audience

app = typer.Typer()

ModelFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="From `train`. Default: go by names and declared pronouns."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


@app.command()
@with_reading_options
def predict(
    corpus: CorpusPaths,
    reading: ReadOptions,
    model: ModelFile = None,
    output: Output = "-",
    prior: PriorShares = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Answer 'unknown' below this probability.")
    ] = 0,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add each user's evidence, by group and by feature.")
    ] = False,
    scheduler: Scheduler = None,
    as_of: AsOf = None,
    db: Db = None,
) -> None:
    """Estimate each user's gender, for research on groups.

    \b
    entourage predict corpus --model gender.model --output predictions.csv
    """
    api.write_predictions(
        corpus,
        output,
        model,
        prior=prior,
        min_confidence=min_confidence,
        explain=explain,
        scheduler=scheduler,
        as_of=as_of,
        db=db,
        reading=reading,
    )


@app.command()
@with_reading_options
def audience(
    corpus: CorpusPaths,
    reading: ReadOptions,
    model: ModelFile = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Break the shares down by this column.")
    ] = None,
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
    """Estimate a group's make-up, with an interval.

    \b
    entourage audience corpus --model gender.model --report audience.html
    """
    if report:
        api.check_report_path(report)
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
    if report:
        api.write_report(result, report)
    if json:
        print_json(result.to_dict())
    else:
        print_audience(result)
