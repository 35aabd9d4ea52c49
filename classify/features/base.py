"""What every feature group has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, Self, cast

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin, clone

if TYPE_CHECKING:
    from ..evidence import Evidence

Matrix = np.ndarray | csr_array


class Source(StrEnum):
    """The kinds of data that a user can lack independently of each other."""

    POSTS = "posts"
    FOLLOWS = "follows"
    NAMES = "names"
    ACTIVITY = "activity"


class FeatureGroup(TransformerMixin, BaseEstimator, ABC):
    """Turns `Evidence` into named columns, a row a user.

    A dense result holds non-negative measures, NaN where missing, which the SVM standardises. A
    sparse one is already scaled. A user's row never depends on the other users transformed with it.

    What `fit` learns goes in attributes with a trailing underscore. The model file stores them, so
    each is a JSON value, a numeric array, a polars series or frame, or a `TermWeights`.
    """

    name: ClassVar[str]
    source: ClassVar[Source]
    needs: ClassVar[str]
    """Completes the notice "dropped, because it needs …"."""
    needs_store: ClassVar[bool] = False
    cost: ClassVar[float] = 0.01
    """The SVM's C that suits the scale of these columns."""

    def fit(self, X: Evidence, y: object = None) -> Self:
        return self

    @abstractmethod
    def transform(self, X: Evidence) -> Matrix: ...

    @abstractmethod
    def feature_names(self) -> list[str]: ...

    @abstractmethod
    def amount(self, X: Evidence) -> np.ndarray:
        """How much each user's row rests on, such as words or accounts. Zero means no evidence."""

    @property
    def parts(self) -> Sequence[FeatureGroup]:
        """The registered groups that this one consists of."""
        return [self]

    def unfitted(self) -> Self:
        return cast("Self", clone(self))

    def has_data(self, X: Evidence) -> bool:
        """Whether there is anything to learn from. It can be asked before `fit`."""
        return bool(self.amount(X).any())

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"{self.name}:{name}" for name in self.feature_names()], dtype=object)
