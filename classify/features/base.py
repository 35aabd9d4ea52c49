"""What every feature group has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from ..data.evidence import Evidence
from .terms import Terms

Matrix = np.ndarray | csr_array


class Source(StrEnum):
    """The kinds of data that a user can lack independently of each other."""

    POSTS = "posts"
    FOLLOWS = "follows"
    NAMES = "names"
    BIO = "bio"
    ACTIVITY = "activity"


@dataclass(eq=False)
class FeatureGroup(ABC):
    """Turns `Evidence` into named columns, a row a user.

    A dense result holds non-negative measures, NaN where missing, which the SVM standardises. A
    sparse one is already scaled. A user's row never depends on the other users transformed with it.

    A group's fields are its options. They and the tables that `learn` returns go into the model
    file under their names, so docs/model-file.md lists them, and they cannot be renamed.
    """

    name: ClassVar[str]
    source: ClassVar[Source]
    needs: ClassVar[str]
    """Completes the notice "dropped, for want of …"."""
    needs_store: ClassVar[bool] = False
    C: ClassVar[float] = 0.01
    """The SVM's, which suits the scale of these columns."""

    def learn(self, X: Evidence) -> Mapping[str, Terms]:
        return {}

    @abstractmethod
    def transform(self, X: Evidence) -> Matrix: ...

    @abstractmethod
    def feature_names(self) -> list[str]: ...

    @abstractmethod
    def amount(self, X: Evidence) -> np.ndarray:
        """How much each user's row rests on, such as words or accounts. Zero means no evidence."""

    def has_data(self, X: Evidence) -> bool:
        """Whether there is anything to learn from. It can be asked before `fit`."""
        return bool(self.amount(X).any())

    def fit(self, X: Evidence, y: object = None) -> Self:
        self.learned_ = self.learn(X)
        return self

    def fit_transform(self, X: Evidence, y: object = None) -> Matrix:
        return self.fit(X).transform(X)

    def unfitted(self) -> Self:
        return replace(self)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"{self.name}:{name}" for name in self.feature_names()], dtype=object)
