"""One group's shares, by the soundest method that its data allows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from ..classifier import Classifier
from ..likeness import difference, too_many_unknown, unlike_content
from ..matrices import positions
from ..options import Basis
from ..scoring import Scorer, Scores
from ..small_cells import SMALLEST_CELL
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
class Doubt:
    """A reason to withhold the interval."""

    reason: str
    hopeless: bool = False
    """The probabilities tell nothing of these users, so the estimate goes too."""


@dataclass(frozen=True)
class Finding:
    shares: dict[str, Share]
    method: Method
    doubt: Doubt | None = None

    @property
    def withheld(self) -> str | None:
        return self.doubt.reason if self.doubt else None


@dataclass(frozen=True)
class Estimator:
    scorer: Scorer
    classes: list[str]
    """The scorer's, and then any that users declared or a survey found."""

    def __call__(self, people: Scores, answers: pl.Series, doubt: Doubt | None = None) -> Finding:
        """`answers` is null outside the validation sample. `doubt` is that of a wider group."""
        known = informed(people, answers).sum()
        if not known:
            return self._nothing(Doubt("There is no evidence of any user."))
        if known < SMALLEST_CELL:
            return self._nothing(Doubt(f"Hidden: fewer than {SMALLEST_CELL} people with evidence."))
        modelled = people.having(Basis.MODEL, Basis.NAMES)
        declared = self._one_hot(people.users["declared"])
        if answers.count() >= FEWEST_ANSWERS:
            predictions = declared + self._padded(people.probabilities) * modelled[:, None]
            sample = answers.is_not_null().arg_true().to_numpy()
            estimate = validated(predictions, sample, self._one_hot(answers)[sample])
            return self._finding(estimate, Method.VALIDATED)
        if modelled.any():
            return self._modelled(people, declared, doubt)
        counted = declared.sum(axis=0) / declared.sum()
        if declared.sum() < len(declared):
            reason = (
                "Only declared pronouns are known, and people who declare them are not typical."
            )
            return self._finding(Estimate(counted), Method.DECLARED, Doubt(reason))
        return self._finding(Estimate(counted, np.array([counted, counted])), Method.DECLARED)

    def _modelled(self, people: Scores, declared: np.ndarray, doubt: Doubt | None) -> Finding:
        probabilities = people.probabilities[people.having(Basis.MODEL, Basis.NAMES)]
        model = self.scorer.model
        if model is None:
            doubt = Doubt("Without a model, the error rates of names in this group are not known.")
        elif not (doubt := doubt or _doubt_about(people, model.classifier)):
            if estimate := adjusted_count(probabilities, model.classifier.reference_):
                estimate = self._joined(estimate, len(probabilities), declared)
                return self._finding(estimate, Method.ADJUSTED)
            doubt = Doubt("No mix of the training users would get the scores that these users get.")
        if doubt.hopeless:
            return self._nothing(doubt)
        estimate = self._joined(likeliest_mix(probabilities), len(probabilities), declared)
        return self._finding(estimate, Method.LIKELIEST, doubt)

    def _nothing(self, doubt: Doubt) -> Finding:
        return Finding(dict.fromkeys(self.classes, Share(None)), Method.NONE, doubt)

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

    def _finding(self, estimate: Estimate, method: Method, doubt: Doubt | None = None) -> Finding:
        figures = [estimate.shares, *([] if estimate.bounds is None else estimate.bounds)]
        shares = [Share(*each) for each in np.round(figures, 4).T.tolist()]
        if method == Method.ADJUSTED:
            # The model cannot tell how many more belong to a class that it does not know.
            known = len(self.scorer.classes)
            shares[known:] = [Share(share.estimate) for share in shares[known:]]
        return Finding(dict(zip(self.classes, shares, strict=True)), method, doubt)


def informed(people: Scores, answers: pl.Series) -> np.ndarray:
    """Who has a part in the estimate. A handful of known answers is not used."""
    answered = answers.is_not_null().to_numpy() & (answers.count() >= FEWEST_ANSWERS)
    return ~people.having(Basis.NO_EVIDENCE) | answered


def _doubt_about(people: Scores, classifier: Classifier) -> Doubt | None:
    traits = people.traits[people.having(Basis.MODEL)]
    if reason := unlike_content(traits, classifier):
        return Doubt(reason, hopeless=True)
    unknown = int(people.having(Basis.NO_EVIDENCE).sum())
    reason = difference(traits, classifier) or too_many_unknown(
        unknown, len(people.users), classifier.reference_
    )
    return Doubt(reason) if reason else None
