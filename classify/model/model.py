"""A trained model: its stack of SVMs, what that makes of some users, and how it was trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..data.text import Language
from ..features.base import FeatureGroup, Source
from ..options import BINARY, BUNDLED
from ..statistics import SMALLEST_CELL
from .folds import recall_folds
from .known_words import KnownWords
from .stacker import Stacker, softmax
from .svm import SKETCH_WIDTH, Decision, LinearSVM


@dataclass(frozen=True)
class Stack:
    """Fitted SVMs, and the stacker that weighs them."""

    classes: list[Any]
    svms: Sequence[LinearSVM]
    stacker: Stacker
    """It weighs the SVMs, and after them a borrowed score for each source in `borrowed`."""
    training_folds: pl.DataFrame
    """`digest` and `fold`, by which a training user is known again."""
    known_words: KnownWords | None
    language: Language
    """The one that it was fitted with. A user's lexicon need not be the bundled stack's."""
    borrowed: Sequence[Source] = ()
    base: Stack | None = None
    """The bundled stack, which lends every score but that of the names."""
    adds_names: bool = False
    """Whether names count at face value, since the training users could not weigh them fairly."""

    @property
    def groups(self) -> list[FeatureGroup]:
        return [group for svm in self.svms for group in svm.groups]

    def score(
        self,
        X: Evidence,
        *,
        folds: np.ndarray | None = None,
        base_folds: np.ndarray | None = None,
        sketched: bool = False,
    ) -> Scored:
        """An SVM is too sure of the users that it learned from, so they get one that did not.

        A stack recalls its training users' `folds`. The bundled one cannot, and must be told.
        """
        if X.language.lexicon != self.language.lexicon:
            X = replace(X, language=self.language)
        if folds is None:
            folds = recall_folds(X, self.training_folds, [group.source for group in self.groups])
        unread = self._unread(X)
        read = X.with_last_posts(X.text.post_counts * ~unread) if unread.any() else X
        own, sketches = [], {}
        for place, svm in enumerate(self.svms):
            # With no amount a score has no weight, so all stacks can share the counts of posts.
            given, counts = (X, ~unread) if svm.source == Source.POSTS else (read, True)
            if not (amount := svm.amount(given) * counts).any():
                own.append(Decision(np.zeros((len(X), len(self.classes))), amount))
                continue
            features = svm.features(given)
            own.append(svm.decide_on(features, amount, folds))
            if sketched and place in self._compared:
                sketches[place] = svm.sketch(features)
        lends = {*self.borrowed} - {Source.NAMES}
        base = self.base.score(X, folds=base_folds) if self.base and lends else None
        borrowed = [borrow(source, X, base, self.classes) for source in self.borrowed]
        return Scored(self, read, folds, own + borrowed, base, sketches)

    def _unread(self, X: Evidence) -> np.ndarray:
        """Posts in a language that was not learned count for nothing."""
        if self.known_words is None or not len(X.text.tokens):
            return np.zeros(len(X), bool)
        return ~self.known_words.can_read(X.text) & (X.text.token_counts > 0)

    @property
    def _compared(self) -> list[int]:
        """The SVMs to sketch. Dense features shift with the amount of evidence: a last resort."""
        places = [n for n, svm in enumerate(self.svms) if svm.source != Source.NAMES]
        return [n for n in places if self.svms[n].scaling is None] or places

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
    sketches: dict[int, np.ndarray]
    """By an SVM's place, if they were asked for."""

    @cached_property
    def votes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.stack.stacker.votes(self.decisions)

    def probabilities(self) -> np.ndarray:
        """Users × classes, for equally common classes."""
        logits = self.votes[1].sum(axis=1)
        if self.stack.adds_names:
            logits += borrow(Source.NAMES, self.evidence, None, self.stack.classes).scores
        return softmax(logits, axis=1)

    def without_names(self) -> np.ndarray:
        """The probabilities that these users would have with no names."""
        sources = [*(svm.source for svm in self.stack.svms), *self.stack.borrowed]
        decisions = [
            replace(decision, amount=decision.amount * (source != Source.NAMES))
            for source, decision in zip(sources, self.decisions, strict=True)
        ]
        return self.stack.stacker.probabilities(decisions)

    def sketch(self) -> np.ndarray:
        """The SVMs' sketches, each weighed as its score is."""
        weights = self.votes[0]
        weighed = (weights[:, [place]] * each for place, each in self.sketches.items())
        return sum(weighed, np.zeros((len(weights), SKETCH_WIDTH))).astype(np.float16)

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
        used[Source.NAMES] |= stack.adds_names & (X.name_odds != 0)
        return used


@dataclass(frozen=True)
class Provenance:
    """How a model was trained, kept so that every report can say so."""

    corpus: str
    """The files' names, without their folders."""
    target: str
    label_origin: str
    """Such as "the corpus's gender column"."""
    class_counts: dict[str, int]
    preset: str
    groups: tuple[str, ...]
    method: str
    held_out_accuracy: float | None = None
    """Balanced, on training users that each SVM left out. Earlier releases did not record it."""

    def to_dict(self) -> dict[str, Any]:
        """For reports, where the size of a class of a few people is None."""
        counts = {name: n if n >= SMALLEST_CELL else None for name, n in self.class_counts.items()}
        return vars(self) | {"class_counts": counts}


@dataclass(frozen=True, repr=False)
class Model:
    """Everything that prediction needs except the store."""

    stack: Stack
    last_posts: int | None
    min_followers: int
    provenance: Provenance
    learned_exclusions: list[str]
    """The kinds of account that are not left out, because the model has a class for them."""

    def __repr__(self) -> str:
        return f"Model({self.provenance})"

    @property
    def classes(self) -> list[str]:
        return self.stack.classes

    @property
    def is_bundled(self) -> bool:
        return self.provenance.preset == BUNDLED

    @property
    def needs_store(self) -> bool:
        return any(group.needs_store for group in self.stack.groups)


def borrow(source: Source, X: Evidence, base: Scored | None, classes: Sequence[Any]) -> Decision:
    """The bundled model's logits from one source, as a score for these classes."""
    if source == Source.NAMES or base is None:
        odds = X.name_odds
        amount = (odds != 0).astype(float)
    else:
        places = [n for n, svm in enumerate(base.stack.svms) if svm.source == source]
        female, male = base.votes[1][:, places].sum(axis=1).T
        odds, amount = female - male, np.max([base.decisions[n].amount for n in places], axis=0)
    sides = [dict(zip(BINARY, (0.5, -0.5), strict=True)).get(name, 0) for name in classes]
    return Decision(np.outer(odds, sides), amount)


def has_evidence(decisions: Sequence[Decision]) -> np.ndarray:
    return np.any([decision.amount > 0 for decision in decisions], axis=0)
