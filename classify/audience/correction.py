"""Shares of a group from its members' probabilities. Counting likeliest classes would be biased."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..intervals import wilson
from ..priors import with_prior
from ..reference import Reference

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


def adjusted_count(probabilities: np.ndarray, reference: Reference) -> Estimate | None:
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
