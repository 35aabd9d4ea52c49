"""A fitted linear SVM, and its decision scores. Scoring needs no scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..data.evidence import Evidence
from ..features.base import FeatureGroup, Matrix, Source
from ..matrices import width_of

STRANGER = 0
"""The fold of every user who was not trained on."""
SKETCH_WIDTH = 64
_OUTLIER = 5
"""In standard deviations. A share taken from a handful of words can lie far beyond it."""


@dataclass(frozen=True)
class Decision:
    """What one SVM makes of some users."""

    scores: np.ndarray
    """Users × classes."""
    amount: np.ndarray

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
        scaled = np.sqrt(features, dtype=np.float64)
        scaled -= self.mean
        scaled /= np.where(self.spread > 0, self.spread, np.inf)
        scaled[np.isnan(scaled)] = 0
        return scaled.clip(-_OUTLIER, _OUTLIER, out=scaled)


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
    centre: np.ndarray | None = None
    """The mean training user's features. None where those users were no one population."""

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
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            own, weights = (
                features if len(rows) == len(folds) else features[rows],
                self.weights[fold],
            )
            if isinstance(own, np.ndarray):
                # Unlike BLAS, this adds up a row the same way in any batch on any machine.
                products = np.column_stack([(own * each).sum(axis=1) for each in weights[:-1].T])
            else:
                products = own @ weights[:-1]
            scores[rows] = products + weights[-1]
        return Decision(_a_column_a_class(scores), amount)

    def sketch(self, features: Matrix) -> np.ndarray:
        """Each user's score in SKETCH_WIDTH parts, which average zero over the training users.

        A group of users who differ from those shows it in these few numbers. The mean user is
        projected out, not subtracted, so that having less evidence is no difference.
        """
        if self.centre is None:
            return np.zeros((width_of(features.T), SKETCH_WIDTH))
        places = np.arange(len(self.centre))
        parts = csr_array(
            (self.weights[STRANGER, :-1, 0], (places, places % SKETCH_WIDTH)),
            shape=(len(places), SKETCH_WIDTH),
        )
        sketches, mean = csr_array(features @ parts).toarray(), self.centre @ parts
        return sketches - np.outer(sketches @ mean / (mean @ mean or 1), mean)


def side_by_side(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    dense = [part for part in parts if isinstance(part, np.ndarray)]
    if len(dense) < len(parts):
        raise TypeError("A sparse feature group cannot go in the paper's single SVM.")
    return np.hstack(dense)


def _a_column_a_class(values: np.ndarray) -> np.ndarray:
    return np.concatenate([-values, values], axis=-1) if values.shape[-1] == 1 else values
