"""From a corpus to its labelled users and the feature groups that they have data for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..core.errors import InputError
from .classifier import Classifier
from .evidence import Evidence
from .exclusions import learned_exclusions
from .features.base import FeatureGroup, Source
from .features.registry import groups_to_train
from .labels import column_named, learnable, read_labels
from .model import Model
from .options import GENDER, LabelSource, Preset, chosen, listed
from .provenance import Notices, Provenance

_METHODS = {
    Preset.DEFAULT: "A linear SVM a feature group, weighed and calibrated on held-out users",
    Preset.PAPER: "One linear SVM on the first paper's features, calibrated on held-out users",
}


@dataclass(frozen=True)
class Labelled:
    evidence: Evidence
    labels: np.ndarray
    groups: np.ndarray | None = None
    """Users with equal values belong in one fold."""

    def __getitem__(self, rows: np.ndarray) -> Labelled:
        groups = None if self.groups is None else self.groups[rows]
        return Labelled(self.evidence[rows], self.labels[rows], groups)


@dataclass(frozen=True)
class Recipe:
    """What to train. `checked` makes one from a user's options before any file is read."""

    preset: Preset
    groups: Sequence[FeatureGroup]
    target: str
    label_sources: tuple[LabelSource, ...]
    seed: int

    @staticmethod
    def checked(
        preset: str,
        features: str | Iterable[str] | None,
        target: str,
        labels_from: str | Iterable[str],
        seed: int,
    ) -> Recipe:
        sources = tuple(chosen(LabelSource, name, "--labels-from") for name in listed(labels_from))
        preset = chosen(Preset, preset, "--preset")
        groups = groups_to_train(features, preset)
        if LabelSource.NAMES in sources:
            if features is not None and any(group.source == Source.NAMES for group in groups):
                raise InputError("Names cannot be both labels and features. Leave out screen-name.")
            groups = [group for group in groups if group.source != Source.NAMES]
        if target.casefold() in ("basis", "evidence"):
            raise InputError(f"--target: predictions have their own {target} column. Rename yours.")
        target = GENDER if target.casefold() == GENDER else target
        return Recipe(preset, groups, target, sources, seed)


@dataclass(frozen=True)
class Training:
    users: Labelled
    recipe: Recipe
    groups: Sequence[FeatureGroup]
    """Those of the recipe that have data."""
    provenance: Provenance

    @staticmethod
    def prepare(
        X: Evidence, recipe: Recipe, corpus: str, notices: Notices, group_by: str | None = None
    ) -> Training:
        labels, origin = read_labels(X.users, recipe.target, recipe.label_sources)
        labels = learnable(labels, origin, notices)
        if LabelSource.NAMES in recipe.label_sources:
            X = X.without_own_names()
        together = _numbered(column_named(X.users, group_by, "--group-by")) if group_by else None
        users = Labelled(X, labels.to_numpy(), together)[labels.is_not_null().arg_true().to_numpy()]
        notices.add(f"{len(users.labels):,} of {len(X):,} users have a label, from {origin}.")
        groups = usable_groups(recipe.groups, users.evidence, notices)
        counts = _class_counts(users.labels)
        names = tuple(group.name for group in groups)
        method = _METHODS[recipe.preset]
        provenance = Provenance(corpus, labels.name, origin, counts, recipe.preset, names, method)
        return Training(users, recipe, groups, provenance)

    def fit(self, users: Labelled) -> Classifier:
        recipe = self.recipe
        classifier = Classifier(self.groups, preset=recipe.preset, random_state=recipe.seed)
        return classifier.fit(users.evidence, users.labels, users.groups)

    def model(self) -> Model:
        X = self.users.evidence
        learned = learned_exclusions(X.users, self.users.labels)
        language = X.text.vocabulary.language
        return Model(self.fit(self.users), language, X.settings, self.provenance, learned)

    def without(self, dropped: np.ndarray) -> Training:
        users = self.users[np.flatnonzero(~dropped)]
        provenance = replace(self.provenance, class_counts=_class_counts(users.labels))
        return replace(self, users=users, provenance=provenance)


def usable_groups(
    groups: Sequence[FeatureGroup], X: Evidence, notices: Notices
) -> list[FeatureGroup]:
    """The groups that have data, with a notice of those dropped."""
    usable = [group for group in groups if group.has_data(X)]
    lacking = defaultdict(list)
    for group in groups:
        if group not in usable:
            lacking[group.needs].append(group.name)
    reasons = [f"{', '.join(names)}, for want of {need}" for need, names in lacking.items()]
    if not usable:
        raise InputError(f"No feature group has data. Dropped: {'; '.join(reasons)}.")
    notices.add(f"Feature groups: {', '.join(group.name for group in usable)}.")
    for reason in reasons:
        notices.add(f"Dropped {reason}.")
    notices.of_stand_ins(int(X.neighbourhood.stand_in.sum()))
    return usable


def _class_counts(labels: np.ndarray) -> dict[str, int]:
    return dict(sorted(Counter(labels.tolist()).items()))


def _numbered(values: pl.Series) -> np.ndarray:
    """A user with no value is a group of one."""
    numbers = values.rank("dense").cast(pl.Int64).to_numpy()
    return np.where(values.is_null().to_numpy(), -1 - np.arange(len(values)), numbers)
