"""The classifier, as a scikit-learn estimator over `Evidence`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted
from threadpoolctl import threadpool_limits

from ..core.errors import InputError
from .evidence import Evidence
from .features.base import FeatureGroup
from .features.joined import Joined
from .features.registry import groups_to_train
from .folds import author_groups
from .lessons import Lessons
from .memory import Memory
from .options import Preset, chosen
from .reference import Reference
from .stacking import Stacker
from .svm import Reading, TrainedSVM, train_svm


class Classifier(ClassifierMixin, BaseEstimator):
    """Linear SVMs whose probabilities are calibrated for equally common classes.

    The default preset trains an SVM a feature group and weighs them on held-out users. The paper
    preset trains one SVM on all its groups. `features` holds groups or their names, by default all
    that the preset has; those with no data are left out. `C` scales every SVM's own.
    """

    def __init__(
        self,
        features: Sequence[str | FeatureGroup] | None = None,
        *,
        preset: Preset | str = "default",
        C: float = 1.0,
        random_state: int = 0,
    ) -> None:
        self.features = features
        self.preset = preset
        self.C = C
        self.random_state = random_state

    def fit(self, X: Evidence, y: Any, groups: Any = None) -> Self:
        """Users with equal `groups` are never used to calibrate on each other."""
        if not isinstance(X, Evidence):
            raise TypeError("X must be Evidence. Make it with entourage.api.evidence(corpus).")
        check_consistent_length(X, y)
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Training needs users of at least two classes.")
        lessons = Lessons.plan(X, labels, author_groups(X, groups), self.random_state)
        # The matrices are too small for BLAS's threads to do more than spin.
        with threadpool_limits(1, "blas"):
            trained = [train_svm(group, lessons, self.C) for group in self._groups(X)]
        self._lessons = lessons.first.labels, lessons.thinned.labels
        self.memory_ = Memory.learn(lessons, trained)
        return self._stack(trained)

    def restricted(self, names: Collection[str]) -> Self:
        """For evaluating some of its groups alone, without training their SVMs again."""
        return copy(self)._stack([each for each in self._trained if each.svm.group.name in names])

    def read(self, X: Evidence) -> list[Reading]:
        check_is_fitted(self)
        return [svm.read(X) for svm in self.svms_]

    def predict_proba(self, X: Evidence) -> np.ndarray:
        """A user with no evidence gets equal probabilities."""
        readings = self.read(X)
        return self.stacker_.probabilities(readings)

    def predict(self, X: Evidence) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def groups(self) -> list[FeatureGroup]:
        """The fitted groups."""
        return [part for svm in self.svms_ for part in svm.group.parts]

    def _groups(self, X: Evidence) -> list[FeatureGroup]:
        preset = chosen(Preset, self.preset, "preset")
        if self.features is None or isinstance(self.features, str):
            asked = groups_to_train(self.features, preset)
        else:
            names = [each for each in self.features if isinstance(each, str)]
            asked = groups_to_train(names, preset) if names else []
            asked += [each for each in self.features if not isinstance(each, str)]
        groups = [group for group in asked if group.has_data(X)]
        if not groups:
            raise InputError("No feature group has data for these users.")
        return [Joined(groups)] if preset == Preset.PAPER else groups

    def _stack(self, trained: list[TrainedSVM]) -> Self:
        self._trained = trained
        self.svms_ = [each.svm for each in trained]
        held_out = [each.held_out for each in trained]
        sources = [svm.group.source for svm in self.svms_]
        labels, thinned_labels = self._lessons
        with threadpool_limits(1, "blas"):
            self.stacker_ = Stacker.learn(
                held_out, sources, np.r_[labels, thinned_labels], len(labels)
            )
        self.reference_ = Reference.learn(self.stacker_.probabilities(held_out), held_out, labels)
        return self
