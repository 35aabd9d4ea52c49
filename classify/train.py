"""From a corpus's evidence to its labelled users, and from them to a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..core.errors import InputError
from .data.evidence import Evidence, column_named
from .features.base import FeatureGroup, Source
from .features.registry import groups_to_train, usable_groups
from .labels import class_counts, label_certainty, learnable, read_labels
from .model.file import bundled_model
from .model.fitting import FittedSVMs, Labelled, fit_svms
from .model.model import Model, Provenance
from .options import BINARY, BUNDLED, ClassifyOptions, LabelSource, Notices, Preset
from .persons.detection import learned_exclusions

METHODS = {
    Preset.DEFAULT: "One linear SVM for each feature group, calibrated on held-out users",
    Preset.PAPER: "One linear SVM on the first paper's features, calibrated on held-out users",
}


@dataclass(frozen=True)
class Training:
    users: Labelled
    options: ClassifyOptions
    groups: Sequence[FeatureGroup]
    """Those asked for that have data."""
    borrowed: Sequence[Source]
    provenance: Provenance

    @staticmethod
    def prepare(X: Evidence, options: ClassifyOptions, corpus: str, notices: Notices) -> Training:
        return Training.of(X, *read_labels(X.users, options), options, corpus, notices)

    @staticmethod
    def of(
        X: Evidence,
        labels: pl.Series,
        origin: str,
        options: ClassifyOptions,
        corpus: str,
        notices: Notices,
    ) -> Training:
        users = labelled(X, learnable(labels, origin, notices), options)
        notices.add(f"{len(users.labels):,} of {len(X):,} users have a label, from {origin}.")
        counts = class_counts(users.labels)
        borrowed = sources_to_borrow(list(counts), options)
        groups = usable_groups(groups_for(options), users.evidence, notices, bundled=bool(borrowed))
        names = (*(group.name for group in groups), *[BUNDLED] * bool(borrowed))
        preset = options.preset
        provenance = Provenance(corpus, labels.name, origin, counts, preset, names, METHODS[preset])
        return Training(users, options, groups, borrowed, provenance)

    def fit(self, users: Labelled) -> FittedSVMs:
        preset, seed = self.options.preset, self.options.seed
        return fit_svms(users, self.groups, preset, borrowed=self.borrowed, seed=seed)

    def model(self) -> Model:
        X, options = self.users.evidence, self.options
        fitted = self.fit(self.users)
        stack = fitted.stack()
        return Model(
            replace(stack, adds_names=LabelSource.NAMES in options.labels_from),
            options.last_posts,
            options.min_followers,
            replace(self.provenance, held_out_accuracy=fitted.balanced_accuracy(stack)),
            learned_exclusions(X.users, self.users.labels),
        )

    def without(self, dropped: np.ndarray) -> Training:
        users = self.users[np.flatnonzero(~dropped)]
        provenance = replace(self.provenance, class_counts=class_counts(users.labels))
        return replace(self, users=users, provenance=provenance)


def groups_for(options: ClassifyOptions) -> list[FeatureGroup]:
    groups = groups_to_train(options.features, options.preset)
    if LabelSource.NAMES not in options.labels_from:
        return groups
    if options.features is not None and any(group.source == Source.NAMES for group in groups):
        raise InputError("Names cannot be both labels and features. Leave out screen-name.")
    return [group for group in groups if group.source != Source.NAMES]


def sources_to_borrow(classes: Sequence[str], options: ClassifyOptions) -> list[Source]:
    """Those that the bundled model is asked about, if the classes are genders.

    A source that no training user has keeps the bundled model's own weight, for later users.
    """
    asked = options.features is None or BUNDLED in map(str.lower, options.features)
    if not (asked and options.preset == Preset.DEFAULT and {*BINARY} <= {*classes}):
        return []
    names = [] if LabelSource.NAMES in options.labels_from else [Source.NAMES]
    return [*dict.fromkeys(svm.source for svm in bundled_model().stack.svms), *names]


def labelled(X: Evidence, labels: pl.Series, options: ClassifyOptions) -> Labelled:
    """The users who have a label, with nothing in their evidence that made it."""
    together = certainty = None
    if LabelSource.NAMES in options.labels_from:
        X, certainty = X.without_own_names(), label_certainty(X.users)
    if options.group_by:
        together = _numbered(column_named(X.users, options.group_by, "group_by"))
    users = Labelled(X, labels.to_numpy(), together, certainty=certainty)
    return users[labels.is_not_null().arg_true().to_numpy()]


def _numbered(values: pl.Series) -> np.ndarray:
    """A user with no value is a group of one."""
    numbers = values.rank("dense").cast(pl.Int64).to_numpy()
    return np.where(values.is_null().to_numpy(), -1 - np.arange(len(values)), numbers)
