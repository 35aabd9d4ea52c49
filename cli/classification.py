"""The commands that learn from a corpus: train, evaluate and features."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..classify.options import FOLDS, MOST_COLUMNS
from ..corpus.options import ReadOptions
from .model_options import (
    CorpusPaths,
    Gathering,
    Learning,
    Output,
    PriorShares,
    Report,
    with_gathering_options,
    with_learning_options,
)
from .options import Db, Json
from .output import print_json, print_text
from .reading import with_reading_options
from .summaries import print_evaluation

app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command()
@with_reading_options
@with_learning_options
@with_gathering_options
def train(
    corpus: CorpusPaths,
    model: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the model.")],
    reading: ReadOptions,
    learning: Learning,
    gathering: Gathering,
    db: Db = None,
) -> None:
    """Fit a classifier to a corpus's labelled users, and save it.

    \b
    entourage train corpus --model gender.model
    """
    trained = api.train(
        corpus,
        model,
        **vars(learning),
        **vars(gathering),
        db=db,
        reading=reading,
    ).provenance
    users = ", ".join(f"{count:,} {label}" for label, count in trained.class_counts.items())
    print_text(f"Saved {model}, trained on {users} with {', '.join(trained.groups)}.")


@app.command()
@with_reading_options
@with_learning_options
@with_gathering_options
def evaluate(
    corpus: CorpusPaths,
    reading: ReadOptions,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="CORPUS", help="Score this corpus, in place of cross-validating."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds of cross-validation.")] = FOLDS,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Add the papers' tables, and each group's worth.")
    ] = False,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Add error rates for each value.")
    ] = None,
    prior: PriorShares = None,
    *,
    learning: Learning,
    gathering: Gathering,
    report: Report = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Measure a classifier on users that it was not trained on.

    \b
    entourage evaluate corpus --preset paper --ablation
    """
    if report:
        api.check_report_path(report)
    result = api.evaluate(
        corpus,
        test=test or None,
        folds=folds,
        ablation=ablation,
        by=by,
        prior=prior,
        **vars(learning),
        **vars(gathering),
        db=db,
        reading=reading,
    )
    if report:
        api.write_report(result, report)
    if json:
        print_json(result.to_dict())
    else:
        print_evaluation(result)


@app.command()
@with_reading_options
@with_gathering_options
def features(
    corpus: CorpusPaths,
    reading: ReadOptions,
    output: Output = "-",
    most_columns: Annotated[
        int,
        typer.Option(min=1, help="How many terms a group such as ngrams gives, commonest first."),
    ] = MOST_COLUMNS,
    *,
    gathering: Gathering,
    db: Db = None,
) -> None:
    """Write each user's named features, for a model of your own.

    \b
    entourage features corpus --features lexicon,famous-for --output features.csv
    """
    rows = api.write_features(
        corpus,
        output,
        most_columns=most_columns,
        **vars(gathering),
        db=db,
        reading=reading,
    )
    _log.info(f"Wrote the features of {rows:,} users.")
