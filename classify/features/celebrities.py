"""The first paper's section 5.3: the age, gender and field of the celebrities followed."""

from abc import abstractmethod

import numpy as np

from ...core.attributes import AGE_BUCKETS, FamousFor, Gender
from ..evidence import Evidence
from ..matrices import ratio
from .base import FeatureGroup, Source


class CelebrityShares(FeatureGroup):
    """Each value's share of the followed celebrities who have one."""

    source = Source.FOLLOWS
    needs = "followed accounts in the store (see `entourage enrich`)"
    needs_store = True

    @abstractmethod
    def column(self) -> str: ...

    def transform(self, X: Evidence) -> np.ndarray:
        counts = self._counts(X)
        return ratio(counts, counts.sum(axis=1))

    def amount(self, X: Evidence) -> np.ndarray:
        return self._counts(X).sum(axis=1)

    def _counts(self, X: Evidence) -> np.ndarray:
        return X.neighbourhood.count_by(self.column(), self.feature_names()).astype(np.float64)


class CelebrityAge(CelebrityShares):
    name = "age"

    def column(self) -> str:
        return "age_bucket"

    def feature_names(self) -> list[str]:
        return [bucket.name for bucket in AGE_BUCKETS]


class CelebrityGender(CelebrityShares):
    """`counted` uses the gender counted from pronouns wherever an article was read."""

    name = "celebrity-gender"

    def __init__(self, counted: bool = False) -> None:
        self.counted = counted

    def column(self) -> str:
        return "counted_gender" if self.counted else "gender"

    def feature_names(self) -> list[str]:
        return [Gender.FEMALE.value, Gender.MALE.value]


class CelebrityField(CelebrityShares):
    name = "famous-for"

    def column(self) -> str:
        return "famous_for"

    def feature_names(self) -> list[str]:
        return [field.value for field in FamousFor]
