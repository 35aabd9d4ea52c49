"""One group's shares, by the soundest method that its data allows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from ..likeness import difference
from ..matrices import positions
from ..options import Basis
from ..scoring import Scorer, Scores
from .correction import Estimate, adjusted_count, likeliest_mix, validated
from .results import Share

FEWEST_ANSWERS = 10


class Method(StrEnum):
    NONE = "Nothing could be estimated"
    DECLARED = "A count of declared pronouns"
    ADJUSTED = "Mean probabilities, corrected for the errors made on held-out training users"
    LIKELIEST = "The mix of classes that best explains the users' probabilities"
    VALIDATED = "Predictions corrected by a random sample of known answers"


@dataclass(frozen=True)
class Finding:
    shares: dict[str, Share]
    method: Method
    withheld: str | None = None


@dataclass(frozen=True)
class Estimator:
    scorer: Scorer
    classes: list[str]
    """The scorer's, and then any that users declared or a survey found."""

    def __call__(self, people: Scores, answers: pl.Series, doubt: str | None = None) -> Finding:
        """`answers` is null outside the validation sample. `doubt` is a reason to withhold."""
        modelled = people.having(Basis.MODEL, Basis.NAMES)
        declared = self._one_hot(people.users["declared"])
        if answers.count() >= FEWEST_ANSWERS:
            predictions = declared + self._padded(people.probabilities) * modelled[:, None]
            sample = answers.is_not_null().arg_true().to_numpy()
            estimate = validated(predictions, sample, self._one_hot(answers)[sample])
            return self._finding(estimate, Method.VALIDATED)
        if modelled.any():
            estimate, method, doubt = self._corrected(people[np.flatnonzero(modelled)], doubt)
            return self._finding(self._joined(estimate, modelled.sum(), declared), method, doubt)
        if not declared.any():
            shares = dict.fromkeys(self.classes, Share(None))
            return Finding(shares, Method.NONE, "There is no evidence of any user.")
        counted = declared.sum(axis=0) / declared.sum()
        if declared.sum() < len(declared):
            doubt = "Only declared pronouns are known, and people who declare them are not typical."
            return self._finding(Estimate(counted), Method.DECLARED, doubt)
        return self._finding(Estimate(counted, np.array([counted, counted])), Method.DECLARED)

    def _corrected(self, people: Scores, doubt: str | None) -> tuple[Estimate, Method, str | None]:
        model = self.scorer.model
        if model is None:
            doubt = "Without a model, the error rates of names in this group are not known."
        elif not (doubt := doubt or difference(people.traits, model.classifier)):
            if estimate := adjusted_count(people.probabilities, model.classifier.reference_):
                return estimate, Method.ADJUSTED, None
            doubt = "No mix of the training users would get the scores that these users get."
        return likeliest_mix(people.probabilities), Method.LIKELIEST, doubt

    def _joined(self, estimate: Estimate, modelled: int, declared: np.ndarray) -> Estimate:
        """Users who declared their pronouns are counted as they are."""

        def overall(shares: np.ndarray) -> np.ndarray:
            people = self._padded(shares) * modelled + declared.sum(axis=0)
            return people / (modelled + declared.sum())

        bounds = None if estimate.bounds is None else overall(estimate.bounds)
        return Estimate(overall(estimate.shares), bounds)

    def _padded(self, values: np.ndarray) -> np.ndarray:
        return values @ np.eye(values.shape[-1], len(self.classes))

    def _one_hot(self, labels: pl.Series) -> np.ndarray:
        places = positions(labels, pl.Series(self.classes))
        return (places[:, None] == np.arange(len(self.classes))).astype(np.float64)

    def _finding(self, estimate: Estimate, method: Method, withheld: str | None = None) -> Finding:
        figures = [estimate.shares, *([] if estimate.bounds is None else estimate.bounds)]
        shares = [Share(*each) for each in np.round(figures, 4).T.tolist()]
        if method == Method.ADJUSTED:
            # The model cannot tell how many more belong to a class that it does not know.
            known = len(self.scorer.classes)
            shares[known:] = [Share(share.estimate) for share in shares[known:]]
        return Finding(dict(zip(self.classes, shares, strict=True)), method, withheld)
