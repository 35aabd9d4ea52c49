"""The rows of `evaluate --ablation`: both papers' tables, and each group's worth to the default."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..features.base import FeatureGroup
from ..features.lexicon import LexiconShares
from ..features.registry import PAPER_GROUPS, groups_named
from ..model.fitting import FittedSVMs, Labelled, fit_svms
from ..model.model import Stack
from ..model.svm import Decision
from ..names.heuristics import HEURISTICS
from ..options import PAPER_LAST_POSTS, LabelSource, Preset
from ..train import Training

TABLE_5 = "Table 5: all the paper's features"
CLEAN_UP = "Clean-up"
_TABLE_3 = "Table 3: language and behaviour"
_TABLE_4 = "Table 4: popular neighbourhood"
_SECOND_PAPER = "Second paper: screen names"


@dataclass(frozen=True)
class Fold:
    train: Labelled
    test: Evidence
    fitted: FittedSVMs
    decisions: Sequence[Decision]
    """Of the whole stack, on the test users."""


ClassProbabilities = dict[str, np.ndarray]
"""Each class's probability for each test user."""


@dataclass(frozen=True)
class Configuration:
    table: str
    name: str
    run: Callable[[Fold], ClassProbabilities] | None
    note: str | None = None
    has_probabilities: bool = True


def configurations_for(training: Training, p_female: float | None) -> list[Configuration]:
    counts = training.provenance.class_counts
    commonest = partial(_always, max(counts, key=counts.__getitem__))
    rows = [
        Configuration("Baseline", "Always the commonest class", commonest, has_probabilities=False)
    ]
    rows += _first_paper(training)
    rows += _second_paper(training, p_female)
    if training.options.preset == Preset.DEFAULT:
        rows += _groups(training)
    return rows


def by_class(stack: Stack, probabilities: np.ndarray) -> ClassProbabilities:
    return dict(zip(stack.classes, probabilities.T, strict=True))


def _always(label: str, fold: Fold) -> ClassProbabilities:
    return {label: np.ones(len(fold.test))}


def _undecided(fold: Fold) -> ClassProbabilities:
    """For a fold whose training users lack the data that a row needs."""
    return {label: np.ones(len(fold.test)) for label in fold.fitted.classes}


def _first_paper(training: Training) -> Iterator[Configuration]:
    groups = {group.name: group for group in groups_named(None, Preset.PAPER)}
    groups["raw"] = LexiconShares(clean_up=False)
    usable = {name for name, group in groups.items() if group.has_data(training.users.evidence)}

    def row(table: str, title: str, *names: str, posts: int = PAPER_LAST_POSTS) -> Configuration:
        used = [groups[name] for name in names if name in usable]
        if not used:
            return Configuration(table, title, None, f"needs {groups[names[0]].needs}")
        lacking = ", ".join(name for name in names if name not in usable)
        run = partial(_paper, used, posts, training.options.seed)
        return Configuration(table, title, run, f"no data for {lacking}" if lacking else None)

    yield row(_TABLE_3, "Lexicon, last 200 posts", "lexicon", posts=200)
    yield row(_TABLE_3, "Lexicon, last 1000 posts", "lexicon")
    yield row(_TABLE_3, "Lexicon and behaviour", "lexicon", "behaviour")
    yield row(_TABLE_4, "Age of celebrity", "age")
    yield row(_TABLE_4, "Celebrity famous for", "famous-for")
    yield row(_TABLE_4, "Gender of celebrity", "celebrity-gender")
    yield row(_TABLE_4, "Combined", "age", "celebrity-gender", "famous-for")
    yield row(TABLE_5, "All combined", *PAPER_GROUPS)
    yield row(CLEAN_UP, "Lexicon without clean-up", "raw")
    yield row(CLEAN_UP, "Lexicon with clean-up", "lexicon")


def _paper(groups: Sequence[FeatureGroup], posts: int, seed: int, fold: Fold) -> ClassProbabilities:
    train = replace(fold.train, evidence=fold.train.evidence.with_last_posts(posts))
    if not any(group.has_data(train.evidence) for group in groups):
        return _undecided(fold)
    stack = fit_svms(train, groups, Preset.PAPER, seed=seed).stack()
    return by_class(stack, stack.probabilities(fold.test.with_last_posts(posts)))


def _second_paper(training: Training, p_female: float | None) -> Iterator[Configuration]:
    note = None
    if not {"female", "male"} <= training.provenance.class_counts.keys():
        note = "needs the classes female and male"
    elif LabelSource.NAMES in training.options.labels_from:
        note = "the labels came from names"
    elif training.users.evidence.users["screen_name"].is_null().all():
        note = "needs screen names"
    for title, heuristic in HEURISTICS.items():
        run = None if note else partial(_heuristic, heuristic, p_female, training.options.seed)
        yield Configuration(_SECOND_PAPER, title, run, note, has_probabilities=False)


def _heuristic(
    heuristic: Callable[[pl.Series, float, int], pl.Series],
    p_female: float | None,
    seed: int,
    fold: Fold,
) -> ClassProbabilities:
    """With no prior given, it guesses at the training users' share of women."""
    prior = float(np.mean(fold.train.labels == "female")) if p_female is None else p_female
    guesses = heuristic(fold.test.users["screen_name"], prior, seed)
    return {label: (guesses == label).to_numpy() for label in ("female", "male")}


def _groups(training: Training) -> Iterator[Configuration]:
    names = training.provenance.groups
    for name in names:
        yield Configuration("Each group alone", name, partial(_restricted, [name]))
    if len(names) > 2:
        for name in names:
            others = [other for other in names if other != name]
            yield Configuration(
                "All groups but one", f"without {name}", partial(_restricted, others)
            )
    yield Configuration("All groups", "The default model", partial(_restricted, names))


def _restricted(names: Sequence[str], fold: Fold) -> ClassProbabilities:
    decisions = [fold.decisions[place] for place in fold.fitted.places(names)]
    if not decisions:
        return _undecided(fold)
    stack = fold.fitted.stack(names)
    return by_class(stack, stack.stacker.probabilities(decisions))
