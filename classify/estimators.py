"""The stack and the feature groups as scikit-learn's estimators. Nothing else imports this."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .data.evidence import Evidence
from .features import registry
from .features.base import FeatureGroup
from .model.fitting import Labelled, fit_svms
from .options import ClassifyOptions
from .train import sources_to_borrow


def _as_transformer(group: type[FeatureGroup]) -> type[FeatureGroup]:
    bases = group, TransformerMixin, BaseEstimator
    transformer = type(group.__name__, bases, {"__doc__": group.__doc__, "__module__": __name__})
    globals()[group.__name__] = transformer  # Where pickle looks for it.
    return transformer


GROUPS = {name: _as_transformer(group) for name, group in registry.GROUPS.items()}
"""The transformers, by name."""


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
        preset: str = "default",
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
        given = [self.features] if isinstance(self.features, str) else self.features
        names = given and [each for each in given if isinstance(each, str)]
        options = ClassifyOptions.parse(features=names, preset=self.preset)
        chosen = [] if names == [] else registry.groups_to_train(options.features, options.preset)
        chosen += [each for each in given or () if not isinstance(each, str)]
        users = Labelled(X, np.asarray(y), None if groups is None else np.asarray(groups))
        borrowed = (
            [] if names == [] else sources_to_borrow(np.unique(users.labels).tolist(), options)
        )
        fitted = fit_svms(
            users, chosen, options.preset, borrowed=borrowed, C=self.C, seed=self.random_state
        )
        self.classes_, self.stack_ = fitted.classes, fitted.stack()
        return self

    def predict_proba(self, X: Evidence) -> np.ndarray:
        """A user with no evidence gets equal probabilities."""
        check_is_fitted(self)
        return self.stack_.probabilities(X)

    def predict(self, X: Evidence) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
