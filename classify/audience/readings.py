"""What each kind of evidence says of a group's shares, and how these readings become one estimate.

There are up to three, and each goes wrong in its own way:

- The mix of classes that best explains the names depends little on how the group was picked.
- The mix that best explains posts, follows and bios is right only for a re-mix of the training
  users. The further the group's features lie from every such mix, the less this reading counts.
- The mean probability at the training users' shares is right for a group that was picked from
  users like them by what the model reads, such as the followers of one account.

The constants were chosen on the groups that benchmarks/audience.py marks as such.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..model.stacker import with_prior
from ..names.gender import CLEAR_NAME
from ..statistics import Estimate

_SHARPNESS = 1.1
"""Of names' log-odds in a group's estimate, where caution would leave the interval too wide."""
_FEWEST_CLEAR = 0.25
"""The share of clear names below which they are unlikely to be people's own."""
_USUAL_CLARITY = 0.65
"""Of names on social media, from 0 for a coin toss to 1 for certainty."""
# Drift is how far a group's members score from others of their class, in standard deviations.
_NAME_DRIFT = 0.05
_LEAST_DRIFT = 0.01
_DRIFT_A_MISFIT = 1.7
_USUAL_MISFITS = 0.07, 0.12
"""Of words and of follows, assumed where a group cannot be compared with the training users."""
_CLEAR_MISFIT = 0.05
_UNREAD_SPREAD = 0.08
"""How far the share among users who lack some evidence may lie from that among the others."""
_LEAST_SPREAD = 0.004
_GRID = np.linspace(0, 1, 2001)[:, None]


@dataclass(frozen=True)
class Kinship:
    """The odds that a group comes from the training users' population, and the error if it does."""

    odds: float
    most_odds: float = 3
    """After the evidence. This keeps much of the other reading within the interval."""
    spread: float = 0.025


UNRELATED = Kinship(0)
"""The training users are no sample of anything, as when names labelled them."""
BALANCED = Kinship(0.5)
"""Their classes are of one size, which is likelier by design than by nature."""
RELATED = Kinship(3, 6)
"""They have their classes' natural shares, but the group may have been picked in any way."""
PICKED = Kinship(100, np.inf, 0.012)
"""The group follows an account that the model has a weight for."""
PICKED_ELSEWHERE = Kinship(5, 3, 0.12)
"""The same for the bundled model, which does not know the usual shares on the group's platform."""


@dataclass(frozen=True)
class _Reading:
    """A share for each class, with the variance of its error."""

    shares: np.ndarray
    variances: np.ndarray

    def density(self, at: np.ndarray = _GRID) -> np.ndarray:
        """Student's t with 6 degrees of freedom, whose tails let another reading overrule it."""
        scale = 4 * self.variances
        return 15 / 16 / np.sqrt(scale) * (1 + np.square(at - self.shares) / scale) ** -3.5


def clear_names(log_odds: np.ndarray) -> np.ndarray:
    return np.abs(log_odds) >= CLEAR_NAME


def from_names(log_odds: np.ndarray) -> np.ndarray:
    """The likelihood of each share of women, and of men. Some name must be clear."""
    # The odds allow for pseudonyms, of which a group with mostly clear names has few. Sharper odds
    # move the estimate, but are no reason to be surer of it.
    clarity = np.square(np.tanh(_SHARPNESS * log_odds[log_odds != 0] / 2)).mean()
    both = _SHARPNESS * np.column_stack([log_odds, -log_odds])
    mix = _likeliest_mix(expit(both * (1 + 2 * max(clarity - _USUAL_CLARITY, -0.025))))
    # Made-up handles, such as user123 or a hash, all lean one way, but are seldom clear.
    clear = clear_names(log_odds).sum() / np.count_nonzero(log_odds)
    drift = _NAME_DRIFT * max(_FEWEST_CLEAR / clear, 1) ** 3
    return _remix(expit(both), mix, drift**2).density()


def from_content(
    likelihoods: np.ndarray,
    sketches: np.ndarray,
    training: np.ndarray,
    kinship: Kinship,
    by_follows: float = 0,
) -> np.ndarray:
    """The likelihood of each share of each class.

    `training` counts each class's users. `by_follows` is the share of the group with follows read.
    """
    mix, prior = _likeliest_mix(likelihoods), training / training.sum()
    misfit = _misfit(likelihoods, sketches, mix, training)
    if misfit is None:
        misfit = float(np.interp(by_follows, (0, 1), _USUAL_MISFITS))
    # Each held-out training user also trained the SVMs that scored the others, so counts as half.
    chance = 2 * (np.square(mix) / training).sum()
    remix = _remix(likelihoods, mix, chance + _LEAST_DRIFT**2 + (_DRIFT_A_MISFIT * misfit) ** 2)

    posteriors = with_prior(likelihoods, prior)
    sampling = (posteriors * (1 - posteriors)).sum(axis=0) / len(posteriors) ** 2
    model = kinship.spread**2 + prior * (1 - prior) / training.sum()
    mean = _Reading(posteriors.mean(axis=0), sampling + model + _unread_variance(likelihoods))
    # The mean counts as far as drift explains its gap to the mix, and not at all for a re-mix.
    explained = _Reading(mix, remix.variances + mean.variances).density(mean.shares)
    odds = kinship.odds * explained * min(misfit / _CLEAR_MISFIT, 1) ** 4
    return np.minimum(odds, kinship.most_odds) * mean.density() + remix.density()


def combined(readings: list[np.ndarray], classes: int) -> Estimate:
    """The median and the shortest 95% interval, where every mix was as likely beforehand."""
    posterior = np.prod([np.tile((1 - _GRID) ** (classes - 2), classes), *readings], axis=0)
    tails, found = np.linspace(0, 0.05, 51), []
    # Half of a point's own mass lies below it. Otherwise two classes' intervals would not mirror.
    for below in ((np.cumsum(posterior, axis=0) - posterior / 2) / posterior.sum(axis=0)).T:
        lows, highs = (np.interp(at, below, _GRID[:, 0]) for at in (tails, tails + 0.95))
        # With no reading, all are as short, and the middle one is taken.
        best = np.argmin(highs - lows + 0.01 * np.abs(tails - 0.025))
        found.append((np.interp(0.5, below, _GRID[:, 0]), lows[best], highs[best]))
    medians, low, high = np.array(found).T
    shares = medians / medians.sum()
    return Estimate(shares, np.minimum(low, shares), np.maximum(high, shares))


def _likeliest_mix(likelihoods: np.ndarray) -> np.ndarray:
    """The shares that best explain users × classes of likelihoods (Saerens et al., 2002)."""
    from scipy.optimize import minimize  # `predict` has no need of it, and it is slow to import.

    def loss(shares: np.ndarray) -> tuple[float, np.ndarray]:
        explained = likelihoods @ shares
        slope = 1 - (1 / explained) @ likelihoods / len(explained)
        # The first term makes the best shares sum to 1.
        return shares.sum() - np.log(explained).mean(), slope

    classes = likelihoods.shape[1]
    start, bounds = np.full(classes, 1 / classes), [(1e-6, 1)] * classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-11).x
    return best / best.sum()


def _misfit(
    likelihoods: np.ndarray, sketches: np.ndarray, mix: np.ndarray, training: np.ndarray
) -> float | None:
    """How far the group's features lie from the training users', in standard deviations a feature.

    A re-mix, once it is weighted back to the training shares, has a mean sketch of zero. What
    chance explains is taken off. It is None if the model keeps nothing to compare with.
    """
    sketches = sketches.astype(np.float32)
    if not (varies := np.ptp(sketches, axis=0) > 0).any():
        return None
    sketches = sketches.compress(varies, axis=1)
    spreads = sketches.var(axis=0)
    mix = mix.clip(0.1 / len(mix))
    weights = (likelihoods @ training) / (likelihoods @ mix)
    weights = (weights / weights.sum()).astype(np.float32)
    means = weights @ sketches
    chance = np.square(weights) @ np.square(sketches - means) + spreads / training.sum()
    # Weights cannot restore a class that the group lacks, so a gap towards a class is forgiven.
    logits = np.log(likelihoods[:, 1:] + 1e-12) - np.log(likelihoods[:, :1] + 1e-12)
    towards = np.c_[sketches.T @ (logits - logits.mean(axis=0)) / len(logits), spreads]
    towards /= np.sqrt(spreads)[:, None]
    gaps = means / np.sqrt(spreads)
    gaps = gaps - towards @ np.linalg.lstsq(towards, gaps)[0]
    return float(np.sqrt(max(np.mean(np.square(gaps) - chance / spreads), 0)))


def _remix(likelihoods: np.ndarray, mix: np.ndarray, drift_variance: float) -> _Reading:
    """Errors grow as the evidence tells each class less well from the rest."""
    weighted = likelihoods * mix
    rest = (weighted.sum(axis=1, keepdims=True) - weighted) / (1 - mix)
    clarity = np.square((likelihoods - rest) / (likelihoods + rest + 1e-300)).mean(axis=0)
    noise = (1 - clarity) / (4 * clarity + 1e-12)
    errors = noise * (1 / len(likelihoods) + drift_variance) + _LEAST_SPREAD**2
    return _Reading(mix, errors + _unread_variance(likelihoods))


def _unread_variance(likelihoods: np.ndarray) -> float:
    return float(_UNREAD_SPREAD * (~telling(likelihoods)).mean()) ** 2


def telling(likelihoods: np.ndarray) -> np.ndarray:
    """Which users' evidence favours any class."""
    return np.ptp(likelihoods, axis=1) > 1e-6
