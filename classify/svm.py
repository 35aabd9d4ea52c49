"""A linear SVM on one feature group."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from .evidence import Evidence
from .features.base import FeatureGroup, Matrix
from .lessons import INNER_FOLDS, Lessons
from .matrices import ratio, width_of

# Tolerances near liblinear's own. The dual problem is the small one when features outnumber users.
_SPARSE_SOLVER: dict[str, Any] = {"dual": True, "tol": 0.1}
_DENSE_SOLVER: dict[str, Any] = {"dual": False, "tol": 1e-3}
_OUTLIER = 5
"""In standard deviations. A share taken from a handful of words can lie far beyond it."""


@dataclass(frozen=True)
class Reading:
    """What one SVM makes of some users."""

    scores: np.ndarray
    """Users × classes."""
    amount: np.ndarray
    likeness: np.ndarray
    """To the typical training user. It means something only beside other values of its kind."""

    @staticmethod
    def concat(parts: Sequence[Reading]) -> Reading:
        return Reading(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


@dataclass(frozen=True)
class Scaling:
    """Standardised square roots, which steady the variance of shares and rates."""

    mean: np.ndarray
    spread: np.ndarray

    @staticmethod
    def learn(features: np.ndarray) -> Scaling:
        roots = np.ma.masked_invalid(np.sqrt(features))
        spread = np.ma.filled(roots.std(axis=0), 0)
        return Scaling(np.ma.filled(roots.mean(axis=0), 0), np.where(spread > 1e-9, spread, 0))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A missing value, or any value of a column that never varied, becomes the mean."""
        scaled = ratio((np.sqrt(features) - self.mean).T, self.spread).T
        return np.nan_to_num(scaled).clip(-_OUTLIER, _OUTLIER)


@dataclass(frozen=True)
class GroupSVM:
    """The mean of SVMs that each left out one fold. Their errors there are a guide to its own."""

    group: FeatureGroup
    scaling: Scaling | None
    weights: np.ndarray
    """The features and then the intercept × the classes. Two classes need one column."""
    centre: np.ndarray

    def features(self, X: Evidence) -> Matrix:
        return _scaled(self.group.transform(X), self.scaling)

    def read(self, X: Evidence) -> Reading:
        return self.read_features(self.features(X), self.group.amount(X))

    def read_features(self, features: Matrix, amount: np.ndarray) -> Reading:
        if isinstance(features, np.ndarray):
            likeness = -np.sqrt(np.square(features).mean(axis=1))
        else:
            likeness = features @ self.centre
        return Reading(_scores(features, self.weights), amount, likeness)

    @property
    def class_weights(self) -> np.ndarray:
        """Features × classes."""
        return _a_column_a_class(self.weights[:-1])


@dataclass(frozen=True)
class TrainedSVM:
    svm: GroupSVM
    held_out: Reading
    """Of the first block, and then of its thinned copies."""
    later_scores: list[np.ndarray]
    """Of each later block, by the SVM of that block alone."""


def train_svm(group: FeatureGroup, lessons: Lessons, C: float) -> TrainedSVM:
    first, group = lessons.first, group.unfitted()
    features = group.fit_transform(first.evidence)
    amount = group.amount(first.evidence)
    cost = C * min(part.cost for part in group.parts)
    scaling = Scaling.learn(features[amount > 0]) if isinstance(features, np.ndarray) else None
    features = _scaled(features, scaling)

    later, later_scores = [], []
    for X, labels in lessons.later_blocks():
        rows = np.flatnonzero(group.amount(X))
        block = _scaled(group.transform(X[rows]), scaling)
        later.append(_solve(block, labels[rows], lessons.classes, cost))
        later_scores.append(np.zeros((len(X), lessons.classes), np.float32))
        later_scores[-1][rows] = _scores(block, later[-1])

    members = []
    for fold in range(INNER_FOLDS):
        rows = np.flatnonzero((first.folds != fold) & (amount > 0))
        taught = features[rows]
        weights = _solve(taught, first.labels[rows], lessons.classes, cost)
        centre = np.ones(len(rows), np.float32) @ taught / max(len(rows), 1)
        members.append(GroupSVM(group, scaling, np.mean([weights, *later], axis=0), centre))

    thinned = lessons.thinned
    fewer = members[0].features(thinned.evidence)
    held_out = [
        _held_out(members, features, amount, first.folds),
        _held_out(members, fewer, group.amount(thinned.evidence), thinned.folds),
    ]
    weights = np.mean([member.weights for member in members], axis=0)
    centre = np.mean([member.centre for member in members], axis=0)
    return TrainedSVM(
        GroupSVM(group, scaling, weights, centre), Reading.concat(held_out), later_scores
    )


def _held_out(
    members: Sequence[GroupSVM], features: Matrix, amount: np.ndarray, folds: np.ndarray
) -> Reading:
    rows = [np.flatnonzero(folds == fold) for fold in range(len(members))]
    by_fold = Reading.concat(
        [m.read_features(features[r], amount[r]) for m, r in zip(members, rows, strict=True)]
    )
    order = np.argsort(np.concatenate(rows))
    return Reading(by_fold.scores[order], amount, by_fold.likeness[order])


def _solve(features: Matrix, labels: np.ndarray, classes: int, cost: float) -> np.ndarray:
    """Each class against the rest, weighted equally. Zero where either side has no users."""
    positives = [1] if classes == 2 else range(classes)
    width = width_of(features)
    weights = np.zeros((width + 1, len(positives)), np.float32)
    solver = _DENSE_SOLVER if isinstance(features, np.ndarray) else _SPARSE_SOLVER
    for column, positive in enumerate(positives):
        sides = labels == positive
        if width and sides.any() and not sides.all():
            svm = LinearSVC(C=cost, class_weight="balanced", random_state=0, **solver)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm.fit(features, sides)
            weights[:, column] = np.append(svm.coef_, svm.intercept_)
    return weights


def _scores(features: Matrix, weights: np.ndarray) -> np.ndarray:
    # Unlike BLAS, a sparse product adds up a row the same way in any batch on any machine.
    return _a_column_a_class(csr_array(features) @ weights[:-1] + weights[-1])


def _scaled(features: Matrix, scaling: Scaling | None) -> Matrix:
    return scaling(features) if scaling and isinstance(features, np.ndarray) else features


def _a_column_a_class(values: np.ndarray) -> np.ndarray:
    return np.hstack([-values, values]) if values.shape[1] == 1 else values
