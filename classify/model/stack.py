"""The fitted stack: SVMs, the stacker that weighs them, and how held-out users fared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import softmax

from ..data.evidence import Evidence
from ..features.base import FeatureGroup, Source
from ..options import BINARY
from .folds import recall_folds
from .known_words import KnownWords
from .stacker import Stacker
from .svm import Decision, LinearSVM


@dataclass(frozen=True)
class Stack:
    classes: list[Any]
    svms: Sequence[LinearSVM]
    stacker: Stacker
    """It weighs the SVMs, and after them a borrowed score for each source in `borrowed`."""
    held_out: HeldOutSummary
    training_folds: pl.DataFrame
    """`digest` and `fold`, by which a training user is known again."""
    known_words: KnownWords | None
    borrowed: Sequence[Source] = ()
    base: Stack | None = None
    """The bundled stack, which lends every score but that of the names."""
    adds_names: bool = False
    """Names made the labels, so they could not be weighed. They count at face value."""

    @property
    def groups(self) -> list[FeatureGroup]:
        return [group for svm in self.svms for group in svm.groups]

    def score(self, X: Evidence) -> Scored:
        """An SVM is too sure of the users that it learned from, so they get one that did not."""
        folds = recall_folds(X, self.training_folds, [group.source for group in self.groups])
        read = readable(X, self.known_words)
        own = [svm.decide(read, folds) for svm in self.svms]
        base = self.base.score(X) if self.base and {*self.borrowed} - {Source.NAMES} else None
        borrowed = [borrow(source, X, base, self.classes) for source in self.borrowed]
        return Scored(self, read, folds, own + borrowed, base)

    def probabilities(self, X: Evidence) -> np.ndarray:
        return self.score(X).probabilities()


@dataclass(frozen=True)
class Scored:
    """What a stack makes of some users."""

    stack: Stack
    evidence: Evidence
    """Without the posts that the stack's own SVMs cannot read."""
    folds: np.ndarray
    decisions: Sequence[Decision]
    """In the stacker's order."""
    base: Scored | None

    def votes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.stack.stacker.votes(self.decisions)

    def probabilities(self) -> np.ndarray:
        """Users × classes, for equally common classes."""
        logits = self.votes()[1].sum(axis=1)
        if self.stack.adds_names:
            logits += borrow(Source.NAMES, self.evidence, None, self.stack.classes).scores
        return softmax(logits, axis=1)

    def sources(self) -> dict[Source, np.ndarray]:
        """For each source, which users' scores drew on it."""
        stack, X = self.stack, self.evidence
        used = {source: np.zeros(len(X), bool) for source in Source}
        for svm, decision in zip(stack.svms, self.decisions, strict=False):
            for group in svm.groups:
                amount = decision.amount if len(svm.groups) == 1 else group.amount(X)
                used[group.source] |= amount > 0
        for source, decision in zip(stack.borrowed, self.decisions[len(stack.svms) :], strict=True):
            used[source] |= decision.amount > 0
        used[Source.NAMES] |= stack.adds_names & (X.users["name_odds"] != 0).to_numpy()
        return used


def readable(X: Evidence, known_words: KnownWords | None) -> Evidence:
    """Posts in a language that was not learned count for nothing."""
    if known_words is None:
        return X
    unread = ~known_words.can_read(X.text) & (X.text.token_counts > 0)
    return X.with_last_posts(np.where(unread, 0, X.text.post_counts)) if unread.any() else X


def borrow(source: Source, X: Evidence, base: Scored | None, classes: Sequence[Any]) -> Decision:
    """The bundled model's logits from one source, as a score for these classes."""
    if source == Source.NAMES or base is None:
        odds = X.users["name_odds"].to_numpy()
        amount = (odds != 0).astype(float)
    else:
        places = [n for n, svm in enumerate(base.stack.svms) if svm.source == source]
        female, male = base.votes()[1][:, places].sum(axis=1).T
        odds, amount = female - male, np.max([base.decisions[n].amount for n in places], axis=0)
    sides = [dict(zip(BINARY, (0.5, -0.5), strict=True)).get(name, 0) for name in classes]
    return Decision(np.outer(odds, sides), amount, np.zeros(len(X)))


@dataclass(frozen=True)
class HeldOutSummary:
    """How held-out training users of each class looked, for correcting an audience's shares."""

    users: np.ndarray
    """Of each class."""
    means: np.ndarray
    """True classes × the mean probability of each class."""
    covariances: np.ndarray
    trait_means: np.ndarray
    """True classes × SVMs × traits."""
    trait_spreads: np.ndarray
    """SVMs × traits."""
    unknown: float
    """The share of users with no evidence."""

    @staticmethod
    def of(
        probabilities: np.ndarray, decisions: Sequence[Decision], labels: np.ndarray
    ) -> HeldOutSummary:
        """Rows beyond the labels, and users with no evidence, are ignored."""
        measured = traits(decisions)[: len(labels)]
        classes = probabilities.shape[1]
        scored = has_evidence(decisions)[: len(labels)]
        members = [np.flatnonzero(scored & (labels == each)) for each in range(classes)]
        # A class that nobody could be scored in gets figures that tell nothing.
        own = [probabilities[rows] if len(rows) > 1 else np.eye(classes) for rows in members]
        return HeldOutSummary(
            np.array([len(rows) for rows in members]),
            np.array([each.mean(axis=0) for each in own]),
            np.array([np.cov(each.T) for each in own]),
            np.array([mean_and_spread(measured[rows])[0] for rows in members]),
            mean_and_spread(measured[scored])[1],
            float(1 - scored.mean()),
        )


def has_evidence(decisions: Sequence[Decision]) -> np.ndarray:
    return np.any([decision.amount > 0 for decision in decisions], axis=0)


def traits(decisions: Sequence[Decision]) -> np.ndarray:
    """Users × SVMs × (has evidence, log amount, typicality). The last two are NaN without any."""
    amounts = np.column_stack([decision.amount for decision in decisions])
    typicality = np.column_stack([decision.typicality for decision in decisions])
    present = amounts > 0
    values = np.log(np.where(present, amounts, np.nan)), np.where(present, typicality, np.nan)
    return np.stack([present, *values], axis=2).astype(np.float32)


def mean_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, skipping NaN. They are NaN where nothing is left."""
    counts = np.isfinite(values).sum(axis=0)
    counts = np.where(counts > 0, counts, np.nan)
    mean = np.nansum(values, axis=0, dtype=np.float64) / counts
    return mean, np.sqrt(np.nansum(np.square(values - mean), axis=0) / counts)
