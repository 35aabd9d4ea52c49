"""A fitted linear SVM, and its decision scores. Scoring needs no scikit-learn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.evidence import Evidence
from ..features.base import FeatureGroup, Matrix, Source
from ..matrices import ratio

STRANGER = 0
"""The fold of every user who was not trained on."""
_OUTLIER = 5
"""In standard deviations. A share taken from a handful of words can lie far beyond it."""


@dataclass(frozen=True)
class Decision:
    """What one SVM makes of some users."""

    scores: np.ndarray
    """Users × classes."""
    amount: np.ndarray
    typicality: np.ndarray
    """Nearness to the mean training user. It means something only beside others of its kind."""

    @staticmethod
    def concat(parts: Sequence[Decision]) -> Decision:
        return Decision(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


@dataclass(frozen=True)
class Scaling:
    """Standardised square roots, which steady the variance of shares and rates."""

    mean: np.ndarray
    spread: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A missing value, or any value of a column that never varied, becomes the mean."""
        scaled = ratio((np.sqrt(features) - self.mean).T, self.spread).T
        return np.nan_to_num(scaled).clip(-_OUTLIER, _OUTLIER)


@dataclass(frozen=True)
class LinearSVM:
    """One group's SVM, or the first paper's single one on several dense groups side by side.

    It is fitted once without each fold of its training users. Strangers are scored by the mean of
    those fits, and a training user by the fit that left them out.
    """

    groups: Sequence[FeatureGroup]
    scaling: Scaling | None
    weights: np.ndarray
    """Folds × the features and then the intercept × classes. Two classes need one column."""
    centres: np.ndarray
    """Folds × features: the mean training user."""

    @property
    def source(self) -> Source:
        return self.groups[0].source if len(self.groups) == 1 else Source.ACTIVITY

    def feature_names(self) -> list[str]:
        return [name for group in self.groups for name in group.get_feature_names_out()]

    def features(self, X: Evidence) -> Matrix:
        features = side_by_side([group.transform(X) for group in self.groups])
        return self.scaling(np.asarray(features)) if self.scaling else features

    def amount(self, X: Evidence) -> np.ndarray:
        return np.sum([group.amount(X) for group in self.groups], axis=0)

    def class_weights(self) -> np.ndarray:
        """Folds × features × classes."""
        return _a_column_a_class(self.weights[:, :-1])

    def decide(self, X: Evidence, folds: np.ndarray) -> Decision:
        return self.decide_on(self.features(X), self.amount(X), folds)

    def decide_on(self, features: Matrix, amount: np.ndarray, folds: np.ndarray) -> Decision:
        scores = np.empty((len(folds), self.weights.shape[2]))
        typicality = np.empty(len(folds))
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            own, weights = (
                features if len(rows) == len(folds) else features[rows],
                self.weights[fold],
            )
            if isinstance(own, np.ndarray):
                # Unlike BLAS, this adds up a row the same way in any batch on any machine.
                products = np.column_stack([(own * each).sum(axis=1) for each in weights[:-1].T])
                typicality[rows] = -np.sqrt(np.square(own).mean(axis=1))
            else:
                products = own @ weights[:-1]
                typicality[rows] = own @ self.centres[fold]
            scores[rows] = products + weights[-1]
        return Decision(_a_column_a_class(scores), amount, typicality)


def side_by_side(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    dense = [part for part in parts if isinstance(part, np.ndarray)]
    if len(dense) < len(parts):
        raise TypeError("A sparse feature group cannot go in the paper's single SVM.")
    return np.hstack(dense)


def _a_column_a_class(values: np.ndarray) -> np.ndarray:
    return np.concatenate([-values, values], axis=-1) if values.shape[-1] == 1 else values
