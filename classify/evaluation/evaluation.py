"""Running an evaluation: a classifier a split, then the measures over all held-out users."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import polars as pl

from ...core.errors import option
from ..data.evidence import column_named
from ..explain import Explainer
from ..model.folds import digest_folds
from ..model.model import Provenance, has_evidence
from ..model.stacker import with_prior
from ..options import Notices
from ..statistics import SMALLEST_CELL, unless_few
from ..train import Training
from .ablation import CLEAN_UP, TABLE_5, Configuration, Fold, by_class, configurations_for
from .measures import HeldOut
from .splits import Splits

_MAIN = Configuration("", "", None)
_ABLATION = pl.Schema(
    {
        **dict.fromkeys(("table", "configuration"), pl.String),
        **dict.fromkeys(("accuracy", "balanced_accuracy", "roc_auc"), pl.Float64),
        "note": pl.String,
    }
)


@dataclass(frozen=True)
class Evaluation:
    """Every labelled user is scored, with no abstention. Shares run from 0 to 1."""

    users: int
    no_evidence: int
    """How many of them could only be guessed at."""
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    """A 95% interval."""
    balanced_accuracy: float
    balanced_low: float
    balanced_high: float
    uneven: bool
    """The classes differ in size, so balanced accuracy is the figure to go by."""
    roc_auc: float | None
    """With more than two classes, the mean of each against the rest."""
    majority_accuracy: float
    calibration_error: float
    """The mean gap between stated confidence and accuracy."""
    procedure: str
    """Such as "10-fold cross-validation"."""
    training: Provenance
    confusion: pl.DataFrame
    """`true`, `predicted`, `users`: a row for every pair of classes."""
    per_class: pl.DataFrame
    """`class`, `users`, `precision`, `recall`."""
    calibration: pl.DataFrame
    """`confidence`, `accuracy`, `users`: a row a band of confidence in the likeliest class."""
    coverage: pl.DataFrame
    """`min_confidence`, `coverage`, `accuracy`: what `predict --min-confidence` would give."""
    strongest_features: pl.DataFrame
    """`class`, `group`, `feature`, `weight`: strongest first within each class."""
    by: str | None
    errors: pl.DataFrame | None
    """`value` (of the column `by`), `class` (null for all), `users`, `error_rate`."""
    ablation: pl.DataFrame | None
    """`table`, `configuration`, `accuracy`, `balanced_accuracy`, `roc_auc`, `note`.

    The measures are null, and the note says why, for a row that the corpus has no data for.
    """
    paper_confusion: pl.DataFrame | None
    """With an ablation, the first paper's table 5, laid out as `confusion`."""
    predictions: pl.DataFrame
    """`user`, `fold` (null for a test corpus), `true`, `predicted` and a `p_…` column a class."""
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, without individuals' predictions or any figure for a few people."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "predictions"}
        for name in ("confusion", "paper_confusion"):
            if values[name] is not None:
                values[name] = values[name].with_columns(unless_few("users"))
        predicted = self.confusion.group_by(pl.col("predicted").alias("class")).agg(
            predicted=pl.col("users").sum()
        )
        values["per_class"] = self.per_class.join(predicted, "class", maintain_order="left").select(
            "class",
            unless_few("users"),
            pl.when(pl.col("predicted") >= SMALLEST_CELL).then("precision"),
            pl.when(pl.col("users") >= SMALLEST_CELL).then("recall"),
        )
        # What sets a class of a few people apart is what those people write and follow.
        large = self.per_class.filter(pl.col("users") >= SMALLEST_CELL)
        values["strongest_features"] = self.strongest_features.join(
            large, "class", "semi", maintain_order="left"
        )
        return {
            name: value.to_dicts() if isinstance(value, pl.DataFrame) else value
            for name, value in values.items()
        } | {"training": self.training.to_dict()}


def evaluate(training: Training, splits: Splits, notices: Notices) -> Evaluation:
    options, users = training.options, splits.test.evidence.users
    values = column_named(users, options.by, "by") if options.by else None
    classes = sorted({*splits.train.labels, *splits.test.labels})
    truth = np.searchsorted(np.array(classes, dtype=object), splits.test.labels)
    counts = training.provenance.class_counts
    shares = np.array(options.class_shares({name: counts.get(name, 0) for name in classes}))
    p_female = shares[classes.index("female")] if options.prior and "female" in classes else None
    rows = configurations_for(training, p_female) if options.ablation else []

    tables, informed, strongest = _run(rows, training, splits, classes)
    outcomes = {
        row: HeldOut(classes, truth, with_prior(p, shares), informed, options.seed)
        for row, p in tables.items()
    }
    outcome = outcomes[_MAIN]
    low, high = outcome.accuracy_interval(splits.authors)
    balanced_low, balanced_high = outcome.balanced_interval(splits.authors)
    calibration, calibration_error = outcome.calibration(shares)
    table_5 = [each.confusion() for row, each in outcomes.items() if row.table == TABLE_5]
    _add_cautions(training, outcome, notices)
    return Evaluation(
        users=len(users),
        no_evidence=int((~informed).sum()),
        accuracy=outcome.accuracy,
        accuracy_low=low,
        accuracy_high=high,
        balanced_accuracy=outcome.balanced_accuracy,
        balanced_low=balanced_low,
        balanced_high=balanced_high,
        uneven=outcome.uneven,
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
        by=options.by,
        errors=None if values is None else outcome.errors(values),
        ablation=_ablation(rows, outcomes) if options.ablation else None,
        paper_confusion=table_5[0] if table_5 else None,
        predictions=users.select("user", fold=splits.folds).hstack(outcome.labels()),
        notices=tuple(notices),
    )


def _run(
    rows: Sequence[Configuration], training: Training, splits: Splits, classes: list[str]
) -> tuple[dict[Configuration, np.ndarray], np.ndarray, pl.DataFrame]:
    """Each row's held-out probabilities, who had evidence, and the first strongest features."""
    runs = {row: row.run for row in rows if row.run}
    tables = {row: np.zeros((len(splits.authors), len(classes))) for row in (_MAIN, *runs)}
    informed, strongest = np.zeros(len(splits.authors), bool), []
    for train, held_out in splits:
        fitted, test = training.fit(train), splits.test.evidence[held_out]
        stack = fitted.stack()
        base_folds = None if splits.folds is None else digest_folds(test)
        fold = Fold(train, test, fitted, stack.score(test, base_folds=base_folds).decisions)
        informed[held_out] = has_evidence(fold.decisions)
        found = {_MAIN: by_class(stack, stack.stacker.probabilities(fold.decisions))}
        for row, probabilities in (found | {row: run(fold) for row, run in runs.items()}).items():
            for label, column in probabilities.items():
                tables[row][held_out, classes.index(label)] = column
        if not strongest:
            strongest.append(
                Explainer(stack).strongest_features(stack.score(train.evidence[:2000]))
            )
    return tables, informed, strongest[0]


def _ablation(
    rows: Sequence[Configuration], outcomes: dict[Configuration, HeldOut]
) -> pl.DataFrame:
    cells = []
    for row in rows:
        measures = None, None, None
        if outcome := outcomes.get(row):
            area = outcome.roc_auc if row.has_probabilities else None
            measures = outcome.accuracy, outcome.balanced_accuracy, area
        cells.append((row.table, row.name, *measures, row.note))
    gain = (100 * pl.col("accuracy").diff().over("table")).round(2)
    noted = pl.when(pl.col("table") == CLEAN_UP).then(pl.format("gain: {} points", gain))
    return pl.DataFrame(cells, _ABLATION, orient="row").with_columns(
        note=pl.coalesce(noted, "note")
    )


def _add_cautions(training: Training, outcome: HeldOut, notices: Notices) -> None:
    if training.options.labels_from:
        origin = training.provenance.label_origin
        notices.add(f"These figures measure agreement with {origin}, not with checked labels.")
    if guessed := int((~outcome.informed).sum()):
        notices.add(
            "Users with no evidence, who are scored on a guess but unanswered in the coverage "
            f"table: {guessed:,}."
        )
    if training.options.prior is None and outcome.uneven:
        notices.add(
            "The classes differ in size but were treated as equally common, so go by balanced "
            f"accuracy. For the best plain accuracy, give their shares with {option('prior')}."
        )
