"""Fitting a stack, so that every SVM is weighed on users that it has not seen."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from ...core.errors import InputError
from ..data.evidence import Evidence
from ..data.text import Language
from ..features.base import FeatureGroup, Matrix, Source
from ..matrices import width_of
from ..options import BUNDLED, Preset
from .file import bundled_model
from .folds import INNER_FOLDS, assign_folds, author_groups, can_split, digest_folds, remember_folds
from .known_words import KnownWords
from .model import Stack, borrow
from .stacker import CALIBRATED, RAW, RIVAL, Stacker, Targets, WeightPrior
from .svm import Decision, LinearSVM, Scaling, side_by_side

BLOCK_TOKENS = 10_000_000
"""The most text whose features are in memory at once."""
BLOCK_USERS = 50_000
_THINNED_COPIES = 2
# Tolerances near liblinear's own. The dual problem is the small one when features outnumber users.
_SPARSE_SOLVER: dict[str, Any] = {"dual": True, "tol": 0.1}
_DENSE_SOLVER: dict[str, Any] = {"dual": False, "tol": 1e-3}


@dataclass(frozen=True)
class Labelled:
    evidence: Evidence
    labels: np.ndarray
    groups: np.ndarray | None = None
    """Users with equal values belong in one fold."""
    weights: np.ndarray | None = None
    certainty: np.ndarray | None = None
    """The probability that each label is right, if they come from names."""
    folds: np.ndarray | None = None
    """From 1 to INNER_FOLDS, if they are not to be drawn."""

    def __getitem__(self, rows: np.ndarray) -> Labelled:
        fields: Any = (None if each is None else each[rows] for each in vars(self).values())
        return Labelled(*fields)


@dataclass(frozen=True)
class _Plan:
    """A large training set is cut into blocks. The first sets vocabularies and calibration.

    Its users are in folds 1 to INNER_FOLDS, and each later block is one more fold.
    """

    everyone: Evidence
    labels: np.ndarray
    """Places among the classes."""
    weights: np.ndarray
    folds: np.ndarray
    first: Evidence
    thinned: Evidence
    """Copies of the first block's users with fewer posts and follows."""

    @staticmethod
    def make(users: Labelled, labels: np.ndarray, seed: int) -> _Plan:
        X = users.evidence
        folds = _drawn_folds(users, labels, seed) if users.folds is None else users.folds
        rows = np.flatnonzero(folds <= INNER_FOLDS)
        first, copies = X[rows], np.tile(np.arange(len(rows)), _THINNED_COPIES)
        thinned = first.thinned(copies, np.random.default_rng(seed))
        weights = np.ones(len(X)) if users.weights is None else users.weights
        return _Plan(X, labels, weights, folds, first, thinned)

    def of_first(self, values: np.ndarray, copies: int = 1) -> np.ndarray:
        return np.tile(values[self.folds <= INNER_FOLDS], copies)


def _drawn_folds(users: Labelled, labels: np.ndarray, seed: int) -> np.ndarray:
    X = users.evidence
    groups = author_groups(X, users.groups)
    if not can_split(labels, groups):
        groups = np.arange(len(X))
    blocks = 1 + max(len(X.text.tokens) // BLOCK_TOKENS, len(X) // BLOCK_USERS)
    folds = INNER_FOLDS + assign_folds(labels, groups, blocks, seed)
    rows = np.flatnonzero(folds == INNER_FOLDS)
    folds[rows] = 1 + assign_folds(labels[rows], groups[rows], INNER_FOLDS, seed)
    return folds


@dataclass(frozen=True)
class FittedSVMs:
    """They can be stacked in any selection, as an ablation does, without being fitted again."""

    classes: np.ndarray
    svms: Sequence[LinearSVM]
    borrowed: Sequence[Source]
    base: Stack | None
    held_out: Sequence[Decision]
    """Of the first block and then of its thinned copies, for each SVM and borrowed score."""
    labels: np.ndarray
    targets: Targets
    training_folds: pl.DataFrame
    known_words: KnownWords | None
    language: Language

    def places(self, names: Collection[str] | None) -> list[int]:
        """Of the scores of these groups, by default all."""
        own = [svm.groups[0].name for svm in self.svms] + [BUNDLED] * len(self.borrowed)
        return [place for place, name in enumerate(own) if names is None or name in names]

    def stack(self, names: Collection[str] | None = None) -> Stack:
        places = self.places(names)
        svms = [self.svms[place] for place in places if place < len(self.svms)]
        borrowed = self.borrowed if len(places) > len(svms) else ()
        held_out = [self.held_out[place] for place in places]
        # The bundled model may read posts in a language that these SVMs cannot, and the reverse.
        lent = [BUNDLED if source == Source.POSTS else source for source in borrowed]
        sources = [*(svm.source for svm in svms), *lent]
        read = {s: each.amount > 0 for s, each in zip(borrowed, held_out[len(svms) :], strict=True)}
        priors = [_prior(*each, read) for each in zip(svms, held_out, strict=False)]
        priors = priors if self.targets.are_sure else [RIVAL] * len(svms)
        priors += [CALIBRATED] * len(borrowed)
        with threadpool_limits(1, "blas"):
            stacker = Stacker.fit(held_out, sources, priors, self.targets)
        known = self.training_folds, self.known_words, self.language
        return Stack(self.classes.tolist(), svms, stacker, *known, borrowed, self.base)

    def balanced_accuracy(self, stack: Stack) -> float:
        """Of the whole stack, on the users that each SVM left out."""
        predicted = stack.stacker.probabilities(self.held_out)[: len(self.labels)].argmax(axis=1)
        return float(balanced_accuracy_score(self.labels, predicted))


def _prior(svm: LinearSVM, decision: Decision, read: Mapping[Source, np.ndarray]) -> WeightPrior:
    """`read` tells whose evidence from each source the bundled model reads."""
    sources = [Source.POSTS, Source.FOLLOWS] if svm.source == Source.ACTIVITY else [svm.source]
    own = decision.amount > 0
    shared = max(((own & read[each]).sum() for each in sources if each in read), default=0)
    return RIVAL if shared > own.sum() / 2 else RAW


def fit_svms(
    users: Labelled,
    groups: Sequence[FeatureGroup],
    preset: Preset,
    *,
    borrowed: Sequence[Source] = (),
    C: float = 1,
    seed: int = 0,
) -> FittedSVMs:
    """An SVM for each group that has data, or in the paper's preset one for them all.

    The bundled model's scores from the `borrowed` sources are weighed beside them.
    """
    classes, labels = np.unique(users.labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Training needs users of at least two classes.")
    usable = [group.unfitted() for group in groups if group.has_data(users.evidence)]
    plan = _Plan.make(users, labels, seed)
    parts = [usable] if usable and preset == Preset.PAPER else [[group] for group in usable]
    # The matrices are too small for BLAS's threads to do more than spin.
    with threadpool_limits(1, "blas"):
        fitted = [_fit_svm(each, plan, C) for each in parts]
    base = bundled_model().stack if {*borrowed} - {Source.NAMES} else None
    folds = digest_folds(plan.first)
    copies = (plan.first, folds), (plan.thinned, np.tile(folds, _THINNED_COPIES))
    scored = [(X, base.score(X, folds=folds) if base else None) for X, folds in copies]
    lent = [
        Decision.concat([borrow(s, *each, classes.tolist()) for each in scored]) for s in borrowed
    ]
    if not (usable or any(each.amount.any() for each in lent)):
        raise InputError("No feature group has data for these users.")
    sources = [group.source for group in usable]
    likelihoods = np.eye(len(classes))[labels]
    if users.certainty is not None:
        likelihoods = np.abs(likelihoods - (1 - users.certainty)[:, None])
    return FittedSVMs(
        classes,
        [svm for svm, _ in fitted],
        borrowed,
        base,
        [held_out for _, held_out in fitted] + lent,
        plan.of_first(labels),
        Targets(likelihoods, plan.weights)[plan.folds <= INNER_FOLDS],
        remember_folds(users.evidence, plan.folds, sources),
        KnownWords.learn(plan.first.text) if Source.POSTS in sources else None,
        users.evidence.language,
    )


def _fit_svm(groups: Sequence[FeatureGroup], plan: _Plan, C: float) -> tuple[LinearSVM, Decision]:
    C, classes = C * min(group.C for group in groups), int(plan.labels.max()) + 1
    features = side_by_side([group.fit_transform(plan.first) for group in groups])
    amount = np.sum([group.amount(plan.first) for group in groups], axis=0)
    scaling = None
    if isinstance(features, np.ndarray):
        scaling = _scaling(features[amount > 0])
        features = scaling(features)
    unweighted = LinearSVM(groups, scaling, np.empty(0))

    labels, weights, folds = map(plan.of_first, (plan.labels, plan.weights, plan.folds))
    fits, centres = [], []
    for fold in range(1, INNER_FOLDS + 1):
        rows = np.flatnonzero((folds != fold) & (amount > 0))
        fits.append(_solve(train := features[rows], labels[rows], weights[rows], classes, C))
        centres.append(np.ones(len(rows), np.float32) @ train / max(len(rows), 1))
    for fold in range(INNER_FOLDS + 1, plan.folds.max() + 1):
        rows = np.flatnonzero(plan.folds == fold)
        rows = rows[unweighted.amount(plan.everyone[rows]) > 0]
        block = unweighted.features(plan.everyone[rows])
        fits.append(_solve(block, plan.labels[rows], plan.weights[rows], classes, C))

    centre = np.asarray(np.mean(centres, axis=0), np.float32)
    svm = LinearSVM(groups, scaling, _without_each_fold(np.array(fits)), centre)
    thinned = svm.decide(plan.thinned, plan.of_first(plan.folds, _THINNED_COPIES))
    return svm, Decision.concat([svm.decide_on(features, amount, folds), thinned])


def _without_each_fold(fits: np.ndarray) -> np.ndarray:
    """The weights for strangers and then for each fold: the mean over the blocks that lack it."""
    inner, later = fits[:INNER_FOLDS], fits[INNER_FOLDS:]
    first, rest = inner.mean(axis=0), later.sum(axis=0)
    blocks = 1 + len(later)
    weights = [(fit + rest) / blocks for fit in (first, *inner)]
    return np.array(weights + [(first + rest - fit) / (blocks - 1) for fit in later])


def _scaling(features: np.ndarray) -> Scaling:
    if not len(features):
        return Scaling(*np.zeros((2, width_of(features))))
    # A column that is missing for every user has no mean, and scikit-learn says so.
    with np.errstate(invalid="ignore", divide="ignore"):
        scaler: Any = StandardScaler().fit(np.sqrt(features))
    spread = np.sqrt(np.nan_to_num(scaler.var_))
    return Scaling(np.nan_to_num(scaler.mean_), np.where(spread > 1e-9, spread, 0))


def _solve(
    features: Matrix, labels: np.ndarray, importance: np.ndarray, classes: int, C: float
) -> np.ndarray:
    """Each class against the rest, weighted equally. Zero where either side has no users."""
    positives = [1] if classes == 2 else range(classes)
    width = width_of(features)
    weights = np.zeros((width + 1, len(positives)), np.float32)
    solver = _DENSE_SOLVER if isinstance(features, np.ndarray) else _SPARSE_SOLVER
    for column, positive in enumerate(positives):
        sides = labels == positive
        if width and sides.any() and not sides.all():
            svm = LinearSVC(C=C, class_weight="balanced", random_state=0, **solver)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm.fit(features, sides, importance)
            weights[:, column] = np.append(svm.coef_, svm.intercept_)
    return weights
