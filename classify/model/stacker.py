"""From the SVMs' scores to probabilities.

This is a logistic regression on held-out scores with three particulars. Weights cannot be negative,
so a useless group gets none. They vary with the amount of evidence, so ten words are trusted less
than a thousand. And each combination of sources has its own, so a user with no posts is judged by
weights that never counted on posts.

scikit-learn's StackingClassifier offers none of the three. Beside it, this is as accurate on full
timelines, 3 points better on ten posts, and fits 2.5 times as fast.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .svm import Decision

_KNOTS = 4
"""Weights are fitted at this many amounts, evenly spaced on a log scale, and interpolated."""

_MOST_ROWS = 30_000
"""Of one regression. It has about a hundred unknowns, so more rows would only cost time."""
_ROWS_OF_A_RARE_CLASS = 1_000
_STEP_SPREAD = 0.3
"""Of the prior on the change in a weight from one knot to the next."""


class WeightPrior(NamedTuple):
    """What is expected of a score's weight. It matters only with a few hundred users or fewer."""

    mean: float
    spread: float
    price: float
    """Of one unit of weight, in log-likelihood."""
    offset_spread: float


RAW = WeightPrior(0, 2.0, 1.0, 0.2)
CALIBRATED = WeightPrior(1, 0.2, 0.0, 0.12)
"""For a logit that another model has calibrated."""
RIVAL = WeightPrior(0, 2.0, 8.0, 0.04)
"""For a raw score that must clearly improve on such a logit, or on the names that taught it."""


@dataclass(frozen=True)
class Targets:
    """What the regression is fitted to, a row a user."""

    likelihoods: np.ndarray
    """Users × classes. A sure label is a one among zeros, and a name gives its probabilities."""
    importance: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Targets:
        return Targets(self.likelihoods[rows], self.importance[rows])

    @property
    def are_sure(self) -> bool:
        return bool((self.likelihoods.max(axis=1) == 1).all())

    def for_equal_classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each user's weight, and each class's fixed logit, that take the classes' sizes out.

        Doubtful labels cannot be reweighted, because the rarer class holds most of the wrong ones.
        Their true shares are found by expectation maximisation (Saerens et al., 2002).
        """
        shares = np.average(self.likelihoods, axis=0, weights=self.importance)
        if self.are_sure:
            return self.importance * (self.likelihoods @ (1 / shares)) / len(shares), 0 * shares
        for _ in range(50):
            shares = with_prior(self.likelihoods, shares).mean(axis=0).clip(0.01)
        return self.importance, np.log(shares)


@dataclass(frozen=True)
class Stacker:
    sources: np.ndarray
    """Of each SVM, as a bit. A user's combination is the union of those that have evidence."""
    knots: np.ndarray
    """SVMs × knots, in log amounts."""
    weights: np.ndarray
    """Combinations × SVMs × knots."""
    offsets: np.ndarray
    """Combinations × SVMs × knots × classes."""

    @staticmethod
    def fit(
        decisions: Sequence[Decision],
        sources: Sequence[Hashable],
        priors: Sequence[WeightPrior],
        targets: Targets,
    ) -> Stacker:
        """Rows beyond the targets are thinned copies of those users, which count as much."""
        table, calibrated = np.array(priors), np.array([each == CALIBRATED for each in priors])
        originals = len(targets.importance)
        targets = targets[np.arange(len(decisions[0].amount)) % originals]
        targets.importance[originals:] *= originals / (len(targets.importance) - originals)
        distinct = list(dict.fromkeys(sources))
        bits = np.array([1 << distinct.index(source) for source in sources])
        knots = np.array([_knots(decision.amount, originals) for decision in decisions])
        nearness = _nearness(decisions, knots)
        spreads = np.array([2 * each.scores[:originals].std() or 1 for each in decisions])
        spreads = np.where(calibrated, 1, spreads)[:, None]
        scores = np.stack([decision.scores for decision in decisions], axis=1) / spreads

        weights = np.zeros((1 << len(distinct), *knots.shape))
        offsets = np.zeros((*weights.shape, scores.shape[2]))
        weights[:, calibrated] = 1
        with_data = np.bitwise_or.reduce(bits * nearness.any(axis=(0, 2)))
        for combination in range(1, len(weights)):
            if (seen := combination & with_data) != combination:
                weights[combination], offsets[combination] = weights[seen], offsets[seen]
                continue
            used = (bits & combination) > 0
            rows = np.flatnonzero(nearness[:, used].any(axis=(1, 2)))
            rows, some = _sampled(rows, targets[rows])
            # The search starts from the fits of this combination's first source and of its others.
            first = combination & -combination
            parts = [first, combination - first]
            own = (bits[used] == first)[:, None]
            start = (
                np.where(own, *weights[parts][:, used]),
                np.where(own[..., None], *offsets[parts][:, used]),
            )
            weights[combination, used], offsets[combination, used] = _regress(
                scores[rows][:, used], nearness[rows][:, used], table[used], some, start
            )
        return Stacker(bits, knots, weights / spreads, offsets)

    def probabilities(self, decisions: Sequence[Decision]) -> np.ndarray:
        """Users × classes, for equally common classes."""
        return softmax(self.votes(decisions)[1].sum(axis=1), axis=1)

    def votes(self, decisions: Sequence[Decision]) -> tuple[np.ndarray, np.ndarray]:
        """Each SVM's weight for each user, and what it adds to the logit of each class."""
        present = [decision.amount > 0 for decision in decisions]
        combinations = np.bitwise_or.reduce(present * self.sources[:, None])
        weights = np.zeros((len(decisions), len(combinations)))
        votes = np.zeros((*weights.shape, self.offsets.shape[-1]))
        for place, decision in enumerate(decisions):
            if present[place].any():
                near = _nearness([decision], self.knots[[place]])[:, 0]
                weights[place] = np.einsum("uk,uk->u", near, self.weights[combinations, place])
                votes[place] = np.einsum("uk,ukc->uc", near, self.offsets[combinations, place])
                votes[place] += weights[place, :, None] * decision.scores
        return weights.T, votes.swapaxes(0, 1)


def softmax(logits: np.ndarray, axis: int) -> np.ndarray:
    """Importing SciPy's would be a tenth of a small run."""
    powers = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def with_prior(probabilities: np.ndarray, shares: Sequence[float] | np.ndarray) -> np.ndarray:
    """From probabilities for equally common classes to those for these shares."""
    weighted = probabilities * shares
    return weighted / weighted.sum(axis=1, keepdims=True)


def _knots(amount: np.ndarray, originals: int) -> np.ndarray:
    """From the least that a thinned user has to what a well-known user has."""
    logs = np.log(np.maximum(amount, 1))
    known = logs[:originals][amount[:originals] > 0]
    if not len(known):
        return np.arange(_KNOTS, dtype=float)
    least = np.quantile(logs[amount > 0], 0.02)
    return np.linspace(least, max(np.quantile(known, 0.75), least + 1), _KNOTS)


def _nearness(decisions: Sequence[Decision], knots: np.ndarray) -> np.ndarray:
    """Users × SVMs × knots: each knot's part in the interpolation, and none without evidence."""
    amounts = np.column_stack([decision.amount for decision in decisions]).astype(np.float64)
    logs = np.log(np.maximum(amounts, 1)).clip(knots[:, 0], knots[:, -1])
    distances = np.abs(logs[..., None] - knots) / (knots[:, 1:2] - knots[:, :1])
    return np.maximum(1 - distances, 0) * (amounts > 0)[..., None]


def _sampled(rows: np.ndarray, targets: Targets) -> tuple[np.ndarray, Targets]:
    """About _MOST_ROWS of them at most, each of which counts for those that it stands for."""
    labels = targets.likelihoods.argmax(axis=1)
    chances = np.maximum(
        _MOST_ROWS / max(len(rows), 1), _ROWS_OF_A_RARE_CLASS / np.bincount(labels)[labels]
    )
    kept = np.random.default_rng(0).random(len(rows)) < chances
    return rows[kept], Targets(targets.likelihoods, targets.importance / chances.clip(max=1))[kept]


def _regress(
    scores: np.ndarray,
    nearness: np.ndarray,
    priors: np.ndarray,
    targets: Targets,
    start: tuple[np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    from scipy.optimize import minimize  # Scoring has no need of it, and it is slow to import.

    _, svms, classes = scores.shape
    size = svms * _KNOTS
    values = np.r_[np.repeat(priors[:, 0], _KNOTS), np.zeros(size * classes)]
    if len(np.unique(targets.likelihoods.argmax(axis=1))) == classes:
        loss = loss_function(scores, nearness, priors, targets)
        bounds = [(0, None)] * size + [(None, None)] * (size * classes)
        values = minimize(
            loss, np.append(*start), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6
        ).x
    return _split(values, svms)


def _split(values: np.ndarray, svms: int) -> tuple[np.ndarray, np.ndarray]:
    size = svms * _KNOTS
    return values[:size].reshape(svms, _KNOTS), values[size:].reshape(svms, _KNOTS, -1)


def loss_function(
    scores: np.ndarray, nearness: np.ndarray, priors: np.ndarray, targets: Targets
) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """The penalised log loss with its gradient, of the weights and then the offsets."""
    users, svms, classes = scores.shape
    size = svms * _KNOTS
    importance, fixed = targets.for_equal_classes()
    offset_spread = priors[:, 3, None, None]
    near = nearness.reshape(users, size)
    scaled = (scores.transpose(2, 0, 1)[..., None] * nearness).reshape(classes * users, size)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = _split(values, svms)
        logits = (scaled @ weights.ravel()).reshape(classes, users) + fixed[:, None]
        chances = softmax(logits + offsets.reshape(size, classes).T @ near.T, axis=0)
        joint = chances * targets.likelihoods.T
        totals = joint.sum(axis=0) + 1e-300
        errors = (chances - joint / totals) * importance
        penalty, slope = _weight_prior(weights, priors)
        penalty += np.square(offsets / offset_spread).sum() / 2
        gradient = np.append(
            errors.ravel() @ scaled + slope.ravel(),
            (errors @ near).T.ravel() + (offsets / offset_spread**2).ravel(),
        )
        return penalty - np.log(totals) @ importance, gradient

    return loss


def _weight_prior(weights: np.ndarray, priors: np.ndarray) -> tuple[float, np.ndarray]:
    """The penalty on weights that stray or jump between knots, and its gradient."""
    mean, spread, unit_price, _ = priors.T[..., None]
    steps, excess = np.diff(weights) / _STEP_SPREAD, weights - mean
    price, shrink = unit_price / _KNOTS, 1 / (spread**2 * _KNOTS)
    penalty = (price * weights + shrink * excess**2 / 2).sum() + np.square(steps).sum() / 2
    return penalty, price + shrink * excess - np.diff(steps, prepend=0, append=0) / _STEP_SPREAD
