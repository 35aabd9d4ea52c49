"""Several groups side by side, for the first paper's single SVM."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..evidence import Evidence
from .base import FeatureGroup, Source


class Joined(FeatureGroup):
    name = "joined"
    source = Source.ACTIVITY
    needs = "posts or follows"

    def __init__(self, groups: Sequence[FeatureGroup] = ()) -> None:
        self.groups = groups

    def fit(self, X: Evidence, y: object = None) -> Self:
        self.groups_ = [group.unfitted().fit(X, y) for group in self.groups]
        return self

    @property
    def parts(self) -> Sequence[FeatureGroup]:
        return self.groups_

    def transform(self, X: Evidence) -> np.ndarray:
        return np.hstack([_dense(group, X) for group in self.groups_])

    def feature_names(self) -> list[str]:
        return [name for group in self.groups_ for name in group.get_feature_names_out()]

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(self.feature_names(), dtype=object)

    def amount(self, X: Evidence) -> np.ndarray:
        return np.sum([group.amount(X) for group in self.groups_], axis=0)


def _dense(group: FeatureGroup, X: Evidence) -> np.ndarray:
    features = group.transform(X)
    if not isinstance(features, np.ndarray):
        raise TypeError(f"{group.name} is sparse, so it cannot go in the paper's single SVM.")
    return features
