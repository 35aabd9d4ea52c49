"""Probabilities for classes that are not equally common."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from ..core.errors import InputError

Prior: TypeAlias = float | str | Mapping[str, float]
"""The share of women, shares by class, or either as text: "0.3", "female=0.3,male=0.7"."""


def class_shares(prior: Prior | None, classes: Sequence[str]) -> np.ndarray:
    """Each class's share. Those that the prior does not name divide what is left."""
    given = _by_class(prior) if prior is not None else {}
    if unknown := [name for name in given if name not in classes]:
        raise InputError(f"--prior: {unknown[0]!r} is not among the classes, {', '.join(classes)}.")
    rest = (1 - sum(given.values())) / max(len(classes) - len(given), 1)
    shares = np.array([given.get(name, rest) for name in classes])
    if not (shares > 0).all() or abs(shares.sum() - 1) > 0.02:
        raise InputError("--prior: every class needs a share above 0, and they must add up to 1.")
    return shares / shares.sum()


def with_prior(probabilities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    weighted = probabilities * shares
    return weighted / weighted.sum(axis=1, keepdims=True)


def _by_class(prior: Prior) -> Mapping[str, float]:
    if isinstance(prior, Mapping):
        return prior
    pairs = [part.rpartition("=") for part in str(prior).split(",")]
    try:
        return {name.strip() or "female": float(share) for name, _, share in pairs}
    except ValueError:
        raise InputError(f"--prior cannot be {prior!r}. Write it like female=0.3") from None
