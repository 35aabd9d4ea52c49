"""`entourage train`, `evaluate`, `features` and `predict`."""

import logging
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..api import ReadOptions
from ..core.defaults import FOLDS, MOST_COLUMNS, TARGET
from ..core.platforms import MIN_FOLLOWERS
from .options import Db, Json, MinFollowers, option_group, with_reading_options
from .output import print_text
from .summaries import deliver, print_evaluation


def _date(text: str) -> date:
    try:
        return date(int(text), 12, 31) if len(text) == 4 else date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write a year or a date, such as 2017 or 2017-06-30") from None


CorpusPaths = Annotated[
    list[str],
    typer.Argument(metavar="CORPUS...", help="A folder, zip or files of users, posts and follows."),
]
Features = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,…",
        help="Feature groups: lexicon, behaviour, age, celebrity-gender, famous-for, screen-name, "
        "bio, ngrams, style, agreement, followed, knowledge, celebrity-language, bundled. "
        "Default: all that have data.",
    ),
]
PresetChoice = Annotated[
    str, typer.Option(metavar="[default|paper]", help="'paper' is the first paper's system.")
]
Target = Annotated[str, typer.Option(metavar="COLUMN", help="The users' column to learn.")]
LabelsFrom = Annotated[
    str,
    typer.Option(
        metavar="names,pronouns",
        show_default=False,
        help="Label users by their first names, declared pronouns or both, in place of a column.",
    ),
]
GroupBy = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Keep users with the same value in the same fold."),
]
LexiconFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A LIWC .dic, in place of the open lexicon.")
]
LastPosts = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Use each user's latest N posts. Default: all; 1000 for the paper."
    ),
]
AsOf = Annotated[
    date | None,
    typer.Option(
        parser=_date,
        metavar="DATE",
        help="When celebrities' ages are taken. Default: the last post, else today.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="Decides the folds.")]
PriorShares = Annotated[
    str | None,
    typer.Option(metavar="CLASS=SHARE,…", help="Such as female=0.3. Default: equal classes."),
]
Output = Annotated[
    str,
    typer.Option(
        "--output", "-o", metavar="FILE", help="A .csv, .tsv, .jsonl, .parquet or .xlsx, or -."
    ),
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a self-contained page.")
]


@dataclass(frozen=True)
class EvidenceOptions:
    """Which evidence is taken from a corpus. The fields are keywords of the api's functions."""

    features: Features = None
    preset: PresetChoice = "default"
    lexicon: LexiconFile = None
    last_posts: LastPosts = None
    as_of: AsOf = None
    min_followers: MinFollowers = MIN_FOLLOWERS


@dataclass(frozen=True)
class TrainOptions:
    """What is learned from that evidence."""

    target: Target = TARGET
    labels_from: LabelsFrom = ""
    group_by: GroupBy = None
    seed: Seed = 0


with_evidence_options = option_group("evidence", EvidenceOptions)
with_training_options = option_group("training", TrainOptions)


app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command()
@with_reading_options
@with_training_options
@with_evidence_options
def train(
    corpus: CorpusPaths,
    model: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the model.")],
    reading: ReadOptions,
    training: TrainOptions,
    evidence: EvidenceOptions,
    db: Db = None,
) -> None:
    """Fit a classifier to a corpus's labelled users, and save it.

    \b
    entourage train corpus --model gender.model
    """
    trained = api.train(
        corpus,
        model,
        **vars(training),
        **vars(evidence),
        db=db,
        reading=reading,
    ).provenance
    users = ", ".join(f"{count:,} {label}" for label, count in trained.class_counts.items())
    print_text(f"Saved {model}, trained on {users} with {', '.join(trained.groups)}.")
    measure = "agreement with those labels" if training.labels_from else "accuracy"
    print_text(f"Balanced {measure} on held-out users: {trained.held_out_accuracy:.1%}.")


@app.command()
@with_reading_options
@with_training_options
@with_evidence_options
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
    training: TrainOptions,
    evidence: EvidenceOptions,
    report: Report = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Measure a classifier on users that it was not trained on.

    \b
    entourage evaluate corpus --preset paper --ablation
    """
    if report:
        api.check_report_path(report, corpus, test, evidence.lexicon)
    result = api.evaluate(
        corpus,
        test=test or None,
        folds=folds,
        ablation=ablation,
        by=by,
        prior=prior,
        **vars(training),
        **vars(evidence),
        db=db,
        reading=reading,
    )
    deliver(result, print_evaluation, report=report, json=json)


@app.command()
@with_reading_options
@with_evidence_options
def features(
    corpus: CorpusPaths,
    reading: ReadOptions,
    output: Output = "-",
    most_columns: Annotated[
        int,
        typer.Option(min=1, help="How many terms a group such as ngrams gives, commonest first."),
    ] = MOST_COLUMNS,
    *,
    evidence: EvidenceOptions,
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
        **vars(evidence),
        db=db,
        reading=reading,
    )
    _log.info(f"Wrote the features of {rows:,} users.")


ModelFile = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="From `train`, or 'bundled'. Default: the bundled model, adapted to the corpus.",
    ),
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

    It needs no labels, no model and no network.

    \b
    entourage predict corpus --output predictions.csv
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
