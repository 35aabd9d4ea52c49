"""What an evaluation returns."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import polars as pl

from ..provenance import Provenance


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
        """Ready for JSON. Individuals' predictions are left out."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "predictions"}
        return {
            name: value.to_dicts() if isinstance(value, pl.DataFrame) else value
            for name, value in values.items()
        } | {"training": vars(self.training)}
