"""The fitted stack: SVMs, the stacker that weighs them, and how held-out users fared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..features.base import FeatureGroup
from .folds import recall_folds
from .stacker import Stacker
from .svm import Decision, LinearSVM


@dataclass(frozen=True)
class Stack:
    classes: list[Any]
    svms: Sequence[LinearSVM]
    stacker: Stacker
    held_out: HeldOutSummary
    training_folds: pl.DataFrame
    """`digest` and `fold`, by which a training user is known again."""

    @property
    def groups(self) -> list[FeatureGroup]:
        return [group for svm in self.svms for group in svm.groups]

    def folds(self, X: Evidence) -> np.ndarray:
        return recall_folds(X, self.training_folds, [group.source for group in self.groups])

    def decisions(self, X: Evidence) -> list[Decision]:
        """An SVM is too sure of the users that it learned from, so they get one that did not."""
        folds = self.folds(X)
        return [svm.decide(X, folds) for svm in self.svms]

    def probabilities(self, X: Evidence) -> np.ndarray:
        """Users × classes, for equally common classes."""
        return self.stacker.probabilities(self.decisions(X))


@dataclass(frozen=True)
class HeldOutSummary:
    """How held-out training users of each class looked, for correcting an audience's shares."""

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
    def of(
        probabilities: np.ndarray, decisions: Sequence[Decision], labels: np.ndarray
    ) -> HeldOutSummary:
        """Rows beyond the labels, and users with no evidence, are ignored."""
        measured = traits(decisions)[: len(labels)]
        classes = probabilities.shape[1]
        scored = has_evidence(decisions)[: len(labels)]
        members = [np.flatnonzero(scored & (labels == each)) for each in range(classes)]
        # A class that nobody could be scored in gets figures that tell nothing.
        own = [probabilities[rows] if len(rows) > 1 else np.eye(classes) for rows in members]
        return HeldOutSummary(
            np.array([len(rows) for rows in members]),
            np.array([each.mean(axis=0) for each in own]),
            np.array([np.cov(each.T) for each in own]),
            np.array([mean_and_spread(measured[rows])[0] for rows in members]),
            mean_and_spread(measured[scored])[1],
            float(1 - scored.mean()),
        )


def has_evidence(decisions: Sequence[Decision]) -> np.ndarray:
    return np.any([decision.amount > 0 for decision in decisions], axis=0)


def traits(decisions: Sequence[Decision]) -> np.ndarray:
    """Users × SVMs × (has evidence, log amount, typicality). The last two are NaN without any."""
    amounts = np.column_stack([decision.amount for decision in decisions])
    typicality = np.column_stack([decision.typicality for decision in decisions])
    present = amounts > 0
    values = np.log(np.where(present, amounts, np.nan)), np.where(present, typicality, np.nan)
    return np.stack([present, *values], axis=2).astype(np.float32)


def mean_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, skipping NaN. They are NaN where nothing is left."""
    counts = np.isfinite(values).sum(axis=0)
    counts = np.where(counts > 0, counts, np.nan)
    mean = np.nansum(values, axis=0, dtype=np.float64) / counts
    return mean, np.sqrt(np.nansum(np.square(values - mean), axis=0) / counts)
