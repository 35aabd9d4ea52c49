"""How held-out training users of each class looked to the classifier.

An audience is corrected by these figures, and compared with them to see whether that is fair.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .svm import Reading


@dataclass(frozen=True)
class Reference:
    users: np.ndarray
    """Of each class."""
    means: np.ndarray
    """True classes × the mean probability of each class."""
    covariances: np.ndarray
    trait_means: np.ndarray
    """True classes × SVMs × traits."""
    trait_spreads: np.ndarray
    """SVMs × traits."""
    unknown: float
    """The share of users with no evidence."""

    @staticmethod
    def learn(
        probabilities: np.ndarray, readings: Sequence[Reading], labels: np.ndarray
    ) -> Reference:
        """Rows beyond the labels, and users with no evidence, are ignored."""
        measured = traits(readings)[: len(labels)]
        classes = probabilities.shape[1]
        scored = has_evidence(readings)[: len(labels)]
        members = [np.flatnonzero(scored & (labels == each)) for each in range(classes)]
        # A class that nobody could be scored in gets figures that tell nothing.
        own = [probabilities[rows] if len(rows) > 1 else np.eye(classes) for rows in members]
        return Reference(
            np.array([len(rows) for rows in members]),
            np.array([each.mean(axis=0) for each in own]),
            np.array([np.cov(each.T) for each in own]),
            np.array([mean_and_spread(measured[rows])[0] for rows in members]),
            mean_and_spread(measured[scored])[1],
            float(1 - scored.mean()),
        )


def has_evidence(readings: Sequence[Reading]) -> np.ndarray:
    return np.any([reading.amount > 0 for reading in readings], axis=0)


def traits(readings: Sequence[Reading]) -> np.ndarray:
    """Users × SVMs × (has evidence, log amount, likeness). The last two are NaN without any."""
    amounts = np.column_stack([reading.amount for reading in readings])
    likeness = np.column_stack([reading.likeness for reading in readings])
    present = amounts > 0
    values = np.log(np.where(present, amounts, np.nan)), np.where(present, likeness, np.nan)
    return np.stack([present, *values], axis=2).astype(np.float32)


def mean_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, skipping NaN. They are NaN where nothing is left."""
    counts = np.isfinite(values).sum(axis=0)
    counts = np.where(counts > 0, counts, np.nan)
    mean = np.nansum(values, axis=0, dtype=np.float64) / counts
    return mean, np.sqrt(np.nansum(np.square(values - mean), axis=0) / counts)
