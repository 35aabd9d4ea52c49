"""One group's shares, by the soundest method that its data allows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from ..matrices import positions
from ..model.stack import HeldOutSummary, Stack
from ..model.stacker import with_prior
from ..options import ESTIMATED, Basis
from ..predict import Scorer, Scores
from ..statistics import SMALLEST_CELL, wilson
from .likeness import difference, too_many_unknown, unlike_content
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
        modelled = people.having(*ESTIMATED)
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
        probabilities = people.probabilities[people.having(*ESTIMATED)]
        model = self.scorer.model
        if model is None:
            doubt = Doubt("Without a model, the error rates of names in this group are not known.")
        elif not (doubt := doubt or _doubt_about(people, model.stack)):
            if estimate := adjusted_count(probabilities, model.stack.held_out):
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


def _doubt_about(people: Scores, stack: Stack) -> Doubt | None:
    traits = people.traits[people.having(*ESTIMATED)]
    if reason := unlike_content(traits, stack):
        return Doubt(reason, hopeless=True)
    unknown = int(people.having(Basis.NO_EVIDENCE).sum())
    reason = difference(traits, stack) or too_many_unknown(
        unknown, len(people.users), stack.held_out
    )
    return Doubt(reason) if reason else None


HELD_OUT_WORTH = 0.5
"""Each held-out user also trained the SVMs that scored the others, up to doubling the variance."""
_DRAWS = 4000
_ROUNDS = 500


@dataclass(frozen=True)
class Estimate:
    """A value for each class."""

    shares: np.ndarray
    bounds: np.ndarray | None = None
    """The lower, then the upper."""


def adjusted_count(probabilities: np.ndarray, reference: HeldOutSummary) -> Estimate | None:
    """The mix of classes whose mean probabilities would be the group's (Bella et al., 2010).

    The interval allows for chance both in the group and in the training users. None means that no
    mix of the training classes comes near.
    """
    observed = probabilities.mean(axis=0)
    solved = _unmix(reference.means, observed)
    shares = _as_shares(solved)

    random = np.random.default_rng(0)

    def draw(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return random.multivariate_normal(mean, covariance, _DRAWS, check_valid="ignore")

    independent = np.maximum(reference.users * HELD_OUT_WORTH, 1)
    classes = zip(reference.means, reference.covariances, independent, strict=True)
    means = np.stack([draw(mean, spread / n) for mean, spread, n in classes], axis=1)
    within = np.tensordot(shares, reference.covariances, axes=1) / len(probabilities)
    errors = _unmix(means, draw(observed, within)) - solved
    if (np.abs(solved - shares) > 3 * errors.std(axis=0) + 0.01).any():
        return None
    low, high = np.quantile(shares + errors, [0.025, 0.975], axis=0).clip(0, 1)
    return Estimate(shares, np.array([np.minimum(low, shares), np.maximum(high, shares)]))


def likeliest_mix(probabilities: np.ndarray) -> Estimate:
    """Expectation maximisation (Saerens et al., 2002), which trusts the probabilities."""
    shares = probabilities.mean(axis=0)
    for _ in range(_ROUNDS):
        before, shares = shares, with_prior(probabilities, shares).mean(axis=0)
        if np.abs(shares - before).max() < 1e-6:
            break
    return Estimate(shares)


def validated(predictions: np.ndarray, sample: np.ndarray, answers: np.ndarray) -> Estimate:
    """The survey regression estimator, which is sound however wrong the predictions are.

    `answers` has a row of zeros and a one for each user in `sample`, a random sample of the rows.
    """
    size, unsampled = len(sample), 1 - len(sample) / len(predictions)
    guessed = predictions[sample] - predictions[sample].mean(axis=0)
    known = answers - answers.mean(axis=0)
    # Where the sample says little, the predictions are taken at face value: a slope of one.
    slopes = ((guessed * known).sum(axis=0) + 0.1) / (np.square(guessed).sum(axis=0) + 0.1)
    shift = predictions.mean(axis=0) - predictions[sample].mean(axis=0)
    shares = _as_shares(answers.mean(axis=0) + slopes * shift)
    # One imagined error keeps a sample that happens to hold none from claiming certainty.
    unexplained = (np.square(known - slopes * guessed).sum(axis=0) + 1) / (
        np.square(known).sum(axis=0) + 1
    )
    worth = max(size - 2, 1) / (unexplained * unsampled) if unsampled else np.inf * unexplained
    return Estimate(shares, np.array([wilson(*each) for each in zip(shares, worth, strict=True)]).T)


def _unmix(means: np.ndarray, observed: np.ndarray) -> np.ndarray:
    return np.einsum("...k,...kc->...c", observed, np.linalg.pinv(means))


def _as_shares(values: np.ndarray) -> np.ndarray:
    return values.clip(0) / values.clip(0).sum()
