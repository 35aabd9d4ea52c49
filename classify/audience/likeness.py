"""Whether an audience is enough like the training users for their error rates to hold."""

import numpy as np

from ..features.base import Source
from ..model.stack import HeldOutSummary, Stack, mean_and_spread
from ..statistics import wilson

_TOLERATED_SPREADS = 0.35
"""How far the audience's mean may lie outside the classes' means, in standard deviations."""
_TOLERATED_ANYWAY = np.array([0.1, 0.2, 1e-6])
"""For each trait: a tenth of the users, a fifth of the amount, and rounding."""
_STANDARD_ERRORS = 3
_TOLERATED_UNKNOWN = 0.03
"""Users with no evidence could all be of one class, and move its share by as much."""

_EVIDENCE = {
    Source.POSTS: "words of their own",
    Source.FOLLOWS: "known accounts followed",
    Source.NAMES: "names",
    Source.BIO: "bios",
    Source.ACTIVITY: "posts, follows or counts",
}
_UNLIKE = {
    Source.POSTS: "Their posts are unlike the training users', in language, topic or platform.",
    Source.FOLLOWS: "The accounts that they follow are unlike the training users'.",
    Source.NAMES: "Their names are unlike the training users'.",
    Source.BIO: "Their bios are unlike the training users'.",
    Source.ACTIVITY: "What they post or follow is unlike the training users'.",
}


def difference(traits: np.ndarray, stack: Stack) -> str | None:
    """The plainest difference, in a sentence. A different mix of classes is none."""
    excess, observed, expected = _compare(traits, stack.held_out)
    if not (excess > 1).any():
        return None
    svm, trait = map(int, np.argwhere(excess > 1)[0])
    source = [*(each.source for each in stack.svms), *stack.borrowed][svm]
    return _sentences(source, observed[svm, trait], expected[svm, trait])[trait]


def unlike_content(traits: np.ndarray, stack: Stack) -> str | None:
    """A difference that less evidence does not explain, so that calibration cannot allow for it."""
    excess, _, _ = _compare(traits, stack.held_out)
    for svm, (_, of_amount, of_likeness) in zip(stack.svms, excess, strict=False):
        if of_amount <= 1 and of_likeness > 2:
            return _UNLIKE[svm.source]
    return None


def too_many_unknown(unknown: int, users: int, reference: HeldOutSummary) -> str | None:
    if wilson(unknown / users, users)[0] <= reference.unknown + _TOLERATED_UNKNOWN:
        return None
    return (
        f"{unknown / users:.0%} of these users have no evidence, against {reference.unknown:.0%} "
        "of the training users, and they may differ from the rest."
    )


def _compare(traits: np.ndarray, reference: HeldOutSummary) -> tuple[np.ndarray, ...]:
    """SVMs × traits: the difference over the most tolerated, these users' mean, and training's."""
    observed = mean_and_spread(traits)[0]
    least, most = np.fmin.reduce(reference.trait_means), np.fmax.reduce(reference.trait_means)
    users = np.isfinite(traits).sum(axis=0).clip(1)
    chance = _STANDARD_ERRORS * np.sqrt(1 / users + 1 / reference.users.sum())
    tolerated = np.maximum(_TOLERATED_SPREADS * reference.trait_spreads, _TOLERATED_ANYWAY)
    beyond = np.maximum(least - observed, observed - most)
    excess = np.nan_to_num(beyond / (tolerated + chance * reference.trait_spreads))
    return excess, observed, (least + most) / 2


def _sentences(source: Source, observed: float, expected: float) -> tuple[str, str, str]:
    """What a difference in each trait would mean."""
    return (
        f"{observed:.0%} of these users have {_EVIDENCE[source]}, against {expected:.0%} of the "
        "training users.",
        f"A typical user has {np.exp(observed):,.0f} {_EVIDENCE[source]}, against "
        f"{np.exp(expected):,.0f} in training.",
        _UNLIKE[source],
    )
