"""From a corpus's evidence to its labelled users, and from them to a model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..core.errors import InputError, option
from .data.evidence import Evidence, column_named
from .exclusions import learned_exclusions, reason_left_out
from .features.base import FeatureGroup, Source
from .features.registry import groups_to_train, usable_groups
from .model.fitting import FittedSVMs, Labelled, fit_svms
from .model.model import Model, Provenance
from .names.gender import p_female_from_names
from .options import GENDER, ClassifyOptions, LabelSource, Notices, Preset
from .profiles.pronouns import declared_gender

FEWEST_OF_A_CLASS = 5
MOST_CLASSES = 50
_CONFIDENT_NAME = 0.8
_METHODS = {
    Preset.DEFAULT: "A linear SVM a feature group, weighed and calibrated on held-out users",
    Preset.PAPER: "One linear SVM on the first paper's features, calibrated on held-out users",
}


@dataclass(frozen=True)
class Training:
    users: Labelled
    options: ClassifyOptions
    groups: Sequence[FeatureGroup]
    """Those asked for that have data."""
    provenance: Provenance

    @staticmethod
    def prepare(X: Evidence, options: ClassifyOptions, corpus: str, notices: Notices) -> Training:
        labels, origin = read_labels(X.users, options)
        users = labelled(X, _learnable(labels, origin, notices), options)
        notices.add(f"{len(users.labels):,} of {len(X):,} users have a label, from {origin}.")
        groups = usable_groups(groups_for(options), users.evidence, notices)
        names, counts = tuple(group.name for group in groups), _class_counts(users.labels)
        preset = options.preset
        provenance = Provenance(
            corpus, labels.name, origin, counts, preset, names, _METHODS[preset]
        )
        return Training(users, options, groups, provenance)

    def fit(self, users: Labelled) -> FittedSVMs:
        return fit_svms(users, self.groups, self.options.preset, seed=self.options.seed)

    def model(self) -> Model:
        X, options = self.users.evidence, self.options
        return Model(
            self.fit(self.users).stack(),
            X.language,
            options.last_posts,
            options.min_followers,
            self.provenance,
            learned_exclusions(X.users, self.users.labels),
        )

    def without(self, dropped: np.ndarray) -> Training:
        users = self.users[np.flatnonzero(~dropped)]
        provenance = replace(self.provenance, class_counts=_class_counts(users.labels))
        return replace(self, users=users, provenance=provenance)


def groups_for(options: ClassifyOptions) -> list[FeatureGroup]:
    groups = groups_to_train(options.features, options.preset)
    if LabelSource.NAMES not in options.labels_from:
        return groups
    if options.features is not None and any(group.source == Source.NAMES for group in groups):
        raise InputError("Names cannot be both labels and features. Leave out screen-name.")
    return [group for group in groups if group.source != Source.NAMES]


def labelled(X: Evidence, labels: pl.Series, options: ClassifyOptions) -> Labelled:
    """The users who have a label, with nothing in their evidence that made it."""
    if LabelSource.NAMES in options.labels_from:
        X = X.without_own_names()
    together = None
    if options.group_by:
        together = _numbered(column_named(X.users, options.group_by, "group_by"))
    return Labelled(X, labels.to_numpy(), together)[labels.is_not_null().arg_true().to_numpy()]


def read_labels(users: pl.DataFrame, options: ClassifyOptions) -> tuple[pl.Series, str]:
    """Each user's label or null, and a phrase that says where the labels came from."""
    if not options.labels_from:
        labels = column_named(users, options.target, "target")
        return labels, f"the corpus's {labels.name} column"
    found = {}
    if LabelSource.PRONOUNS in options.labels_from:
        found["declared pronouns"] = pl.lit(declared_gender(users))
    if LabelSource.NAMES in options.labels_from:
        p_female = pl.lit(p_female_from_names(users))
        found["first names"] = (
            pl.when(p_female >= _CONFIDENT_NAME)
            .then(pl.lit("female"))
            .when(p_female <= 1 - _CONFIDENT_NAME)
            .then(pl.lit("male"))
        )
    label = pl.when(reason_left_out(users).is_null()).then(pl.coalesce(*found.values()))
    return users.select(label.alias(GENDER)).to_series(), " and ".join(found)


def _learnable(labels: pl.Series, origin: str, notices: Notices) -> pl.Series:
    """The labels, with null for any class too small to learn."""
    counts = _class_counts(labels.drop_nulls().to_numpy())
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"There are {len(counts):,} different labels in {origin}, and the limit is "
            f"{MOST_CLASSES}. Put them in bands, or name another column with {option('target')}."
        )
    rare = {label: count for label, count in counts.items() if count < FEWEST_OF_A_CLASS}
    if len(counts) - len(rare) < 2:
        raise InputError(
            f"Training needs two classes of at least {FEWEST_OF_A_CLASS} users each, but "
            f"{origin} gave {_spelt_out(counts) or 'no labels'}. Name a column of labels with "
            f"{option('target')}, or label users by their own profiles with "
            f"{option('labels_from', 'names,pronouns')}."
        )
    if rare:
        notices.warn(f"Left out, as too few to learn from: {_spelt_out(rare)}.")
    return labels.replace(list(rare), None) if rare else labels


def _class_counts(labels: np.ndarray) -> dict[str, int]:
    return dict(sorted(Counter(labels.tolist()).items()))


def _spelt_out(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


def _numbered(values: pl.Series) -> np.ndarray:
    """A user with no value is a group of one."""
    numbers = values.rank("dense").cast(pl.Int64).to_numpy()
    return np.where(values.is_null().to_numpy(), -1 - np.arange(len(values)), numbers)
