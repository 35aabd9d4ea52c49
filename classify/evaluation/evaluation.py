"""Running an evaluation: a classifier a split, then the measures over all held-out users."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..explanation import Explainer
from ..labels import column_named
from ..priors import Prior, class_shares, with_prior
from ..provenance import Notices
from ..reference import has_evidence
from ..training import Training
from .ablation import CLEAN_UP, TABLE_5, Answers, Fold, Row, answers, rows_for
from .measures import Outcome
from .results import Evaluation
from .splits import Splits

_ABLATION = pl.Schema(
    {
        **dict.fromkeys(("table", "configuration"), pl.String),
        **dict.fromkeys(("accuracy", "balanced_accuracy", "roc_auc"), pl.Float64),
        "note": pl.String,
    }
)


def evaluate(
    training: Training,
    splits: Splits,
    notices: Notices,
    *,
    ablation: bool = False,
    prior: Prior | None = None,
    by: str | None = None,
) -> Evaluation:
    users = splits.scored.evidence.users
    values = column_named(users, by, "--by") if by else None
    classes = sorted({*splits.taught.labels, *splits.scored.labels})
    truth = np.searchsorted(np.array(classes, dtype=object), splits.scored.labels)
    shares = class_shares(prior, classes)
    p_female = shares[classes.index("female")] if prior and "female" in classes else None
    rows = rows_for(training, p_female) if ablation else []

    main = Row("", "", _main)
    tables, informed, strongest = _run([main, *rows], training, splits, classes)
    outcomes = {
        row: Outcome(classes, truth, with_prior(p, shares), informed, training.recipe.seed)
        for row, p in tables.items()
    }
    outcome = outcomes[main]
    low, high = outcome.accuracy_interval(splits.authors)
    calibration, calibration_error = outcome.calibration(shares)
    table_5 = [each.confusion() for row, each in outcomes.items() if row.table == TABLE_5]
    _add_cautions(training, outcome, prior, notices)
    return Evaluation(
        users=len(users),
        no_evidence=int((~informed).sum()),
        accuracy=outcome.accuracy,
        accuracy_low=low,
        accuracy_high=high,
        balanced_accuracy=outcome.balanced_accuracy,
        roc_auc=outcome.roc_auc,
        majority_accuracy=outcome.majority_accuracy,
        calibration_error=calibration_error,
        procedure=splits.procedure,
        training=training.provenance,
        confusion=outcome.confusion(),
        per_class=outcome.per_class(),
        calibration=calibration,
        coverage=outcome.coverage(),
        strongest_features=strongest,
        by=by,
        errors=None if values is None else outcome.errors(values),
        ablation=_ablation(rows, outcomes) if ablation else None,
        paper_confusion=table_5[0] if table_5 else None,
        predictions=users.select("user", fold=splits.folds).hstack(outcome.labels()),
        notices=tuple(notices),
    )


def _main(fold: Fold) -> Answers:
    return answers(fold.classifier, fold.classifier.stacker_.probabilities(fold.readings))


def _run(
    rows: Sequence[Row], training: Training, splits: Splits, classes: list[str]
) -> tuple[dict[Row, np.ndarray], np.ndarray, pl.DataFrame]:
    """Each row's held-out probabilities, who had evidence, and the first strongest features."""
    runs = {row: row.run for row in rows if row.run}
    tables = {row: np.zeros((len(splits.authors), len(classes))) for row in runs}
    informed, strongest = np.zeros(len(splits.authors), bool), []
    for taught, held_out in splits:
        classifier, scored = training.fit(taught), splits.scored.evidence[held_out]
        fold = Fold(taught, scored, classifier, classifier.read(scored))
        informed[held_out] = has_evidence(fold.readings)
        for row, run in runs.items():
            for label, probabilities in run(fold).items():
                tables[row][held_out, classes.index(label)] = probabilities
        if not strongest:
            strongest.append(Explainer(classifier).strongest_features(taught.evidence[:2000]))
    return tables, informed, strongest[0]


def _ablation(rows: Sequence[Row], outcomes: dict[Row, Outcome]) -> pl.DataFrame:
    cells = []
    for row in rows:
        measures = None, None, None
        if outcome := outcomes.get(row):
            area = outcome.roc_auc if row.has_probabilities else None
            measures = outcome.accuracy, outcome.balanced_accuracy, area
        cells.append((row.table, row.configuration, *measures, row.note))
    gain = (100 * pl.col("accuracy").diff().over("table")).round(2)
    noted = pl.when(pl.col("table") == CLEAN_UP).then(pl.format("gain: {} points", gain))
    return pl.DataFrame(cells, _ABLATION, orient="row").with_columns(
        note=pl.coalesce(noted, "note")
    )


def _add_cautions(
    training: Training, outcome: Outcome, prior: Prior | None, notices: Notices
) -> None:
    if training.recipe.label_sources:
        origin = training.provenance.label_origin
        notices.add(f"These figures measure agreement with {origin}, not with checked labels.")
    if guessed := int((~outcome.informed).sum()):
        notices.add(
            f"{guessed:,} users have no evidence. They are scored on a guess, except in the "
            "coverage table, where they are unanswered."
        )
    if prior is None and outcome.majority_accuracy > 1.2 / len(outcome.classes):
        notices.add(
            "The classes differ in size but were treated as equally common, so go by balanced "
            "accuracy. For the best plain accuracy, give their shares with --prior."
        )
