"""The rows of `evaluate --ablation`: both papers' tables, and each group's worth to the default."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from ..classifier import Classifier
from ..evidence import Evidence
from ..features.base import FeatureGroup
from ..features.lexicon import LexiconShares
from ..features.registry import PAPER_GROUPS, groups_named
from ..names.heuristics import HEURISTICS
from ..options import PAPER_LAST_POSTS, LabelSource, Preset
from ..svm import Reading
from ..training import Labelled, Training

TABLE_5 = "Table 5: all the paper's features"
CLEAN_UP = "Clean-up"
_TABLE_3 = "Table 3: language and behaviour"
_TABLE_4 = "Table 4: popular neighbourhood"
_SECOND_PAPER = "Second paper: screen names"


@dataclass(frozen=True)
class Fold:
    taught: Labelled
    scored: Evidence
    classifier: Classifier
    readings: list[Reading]
    """The classifier's, of the scored users."""


Answers = dict[str, np.ndarray]
"""Each class's probability for each scored user."""


@dataclass(frozen=True)
class Row:
    table: str
    configuration: str
    run: Callable[[Fold], Answers] | None
    note: str | None = None
    has_probabilities: bool = True


def rows_for(training: Training, p_female: float | None) -> list[Row]:
    counts = training.provenance.class_counts
    commonest = partial(_always, max(counts, key=counts.__getitem__))
    rows = [Row("Baseline", "Always the commonest class", commonest, has_probabilities=False)]
    rows += _first_paper(training)
    rows += _second_paper(training, p_female)
    if training.recipe.preset == Preset.DEFAULT:
        rows += _groups(training)
    return rows


def answers(classifier: Classifier, probabilities: np.ndarray) -> Answers:
    return dict(zip(classifier.classes_, probabilities.T, strict=True))


def _always(label: str, fold: Fold) -> Answers:
    return {label: np.ones(len(fold.scored))}


def _undecided(fold: Fold) -> Answers:
    """For a fold whose training users lack the data that a row needs."""
    return {label: np.ones(len(fold.scored)) for label in fold.classifier.classes_}


def _first_paper(training: Training) -> Iterator[Row]:
    groups = {group.name: group for group in groups_named(None, Preset.PAPER)}
    groups["raw"] = LexiconShares(clean_up=False)
    usable = {name for name, group in groups.items() if group.has_data(training.users.evidence)}

    def row(table: str, title: str, *names: str, posts: int = PAPER_LAST_POSTS) -> Row:
        used = [groups[name] for name in names if name in usable]
        if not used:
            return Row(table, title, None, f"needs {groups[names[0]].needs}")
        lacking = ", ".join(name for name in names if name not in usable)
        run = partial(_paper, used, posts, training.recipe.seed)
        return Row(table, title, run, f"no data for {lacking}" if lacking else None)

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


def _paper(groups: Sequence[FeatureGroup], posts: int, seed: int, fold: Fold) -> Answers:
    taught, scored = fold.taught.evidence.with_last_posts(posts), fold.scored.with_last_posts(posts)
    if not any(group.has_data(taught) for group in groups):
        return _undecided(fold)
    classifier = Classifier(groups, preset=Preset.PAPER, random_state=seed)
    classifier.fit(taught, fold.taught.labels, fold.taught.groups)
    return answers(classifier, classifier.predict_proba(scored))


def _second_paper(training: Training, p_female: float | None) -> Iterator[Row]:
    note = None
    if not {"female", "male"} <= training.provenance.class_counts.keys():
        note = "needs the classes female and male"
    elif LabelSource.NAMES in training.recipe.label_sources:
        note = "the labels came from names"
    elif training.users.evidence.users["screen_name"].is_null().all():
        note = "needs screen names"
    for title, heuristic in HEURISTICS.items():
        run = None if note else partial(_heuristic, heuristic, p_female, training.recipe.seed)
        yield Row(_SECOND_PAPER, title, run, note, has_probabilities=False)


def _heuristic(
    heuristic: Callable[[pl.Series, float, int], pl.Series],
    p_female: float | None,
    seed: int,
    fold: Fold,
) -> Answers:
    """With no prior given, it guesses at the training users' share of women."""
    prior = float(np.mean(fold.taught.labels == "female")) if p_female is None else p_female
    guesses = heuristic(fold.scored.users["screen_name"], prior, seed)
    return {label: (guesses == label).to_numpy() for label in ("female", "male")}


def _groups(training: Training) -> Iterator[Row]:
    names = training.provenance.groups
    for name in names:
        yield Row("Each group alone", name, partial(_restricted, [name]))
    if len(names) > 2:
        for name in names:
            others = [other for other in names if other != name]
            yield Row("All groups but one", f"without {name}", partial(_restricted, others))
    yield Row("All groups", "The default model", partial(_restricted, names))


def _restricted(names: Sequence[str], fold: Fold) -> Answers:
    pairs = zip(fold.classifier.svms_, fold.readings, strict=True)
    readings = [reading for svm, reading in pairs if svm.group.name in names]
    if not readings:
        return _undecided(fold)
    classifier = fold.classifier.restricted(names)
    return answers(classifier, classifier.stacker_.probabilities(readings))
