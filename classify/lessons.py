"""How the training users are divided, so that every SVM is scored on users it has not seen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .evidence import Evidence
from .folds import assign_folds, can_split

INNER_FOLDS = 5
BLOCK_TOKENS = 10_000_000
"""The most text whose features are in memory at once."""
BLOCK_USERS = 50_000
_THINNED_COPIES = 2


@dataclass(frozen=True)
class Sample:
    evidence: Evidence
    labels: np.ndarray
    folds: np.ndarray


@dataclass(frozen=True)
class Lessons:
    """A large training set is cut into blocks. The first sets vocabularies and calibration."""

    first: Sample
    thinned: Sample
    """Copies of the first block's users with fewer posts and follows."""
    classes: int
    everyone: Sample
    """Here the folds are the blocks."""

    @staticmethod
    def plan(X: Evidence, labels: np.ndarray, groups: np.ndarray, seed: int) -> Lessons:
        if not can_split(labels, groups):
            groups = np.arange(len(X))
        blocks = 1 + max(len(X.text.tokens) // BLOCK_TOKENS, len(X) // BLOCK_USERS)
        everyone = Sample(X, labels, assign_folds(labels, groups, blocks, seed))
        rows = np.flatnonzero(everyone.folds == 0)
        folds = assign_folds(labels[rows], groups[rows], INNER_FOLDS, seed)
        first = Sample(X[rows], labels[rows], folds)
        copies = np.tile(np.arange(len(rows)), _THINNED_COPIES)
        fewer = first.evidence.thinned(copies, np.random.default_rng(seed))
        thinned = Sample(fewer, first.labels[copies], folds[copies])
        return Lessons(first, thinned, int(labels.max()) + 1, everyone)

    def later_blocks(self) -> Iterator[tuple[Evidence, np.ndarray]]:
        for block in range(1, self.everyone.folds.max() + 1):
            rows = np.flatnonzero(self.everyone.folds == block)
            yield self.everyone.evidence[rows], self.everyone.labels[rows]
