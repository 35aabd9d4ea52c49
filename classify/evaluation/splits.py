"""Who is trained on and who is test: folds of one corpus, or a second corpus."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import InputError, option
from ..data.evidence import Evidence
from ..labels import FEWEST_OF_A_CLASS, read_labels
from ..model.fitting import Labelled
from ..model.folds import also_among, assign_folds, author_groups, can_split
from ..options import Notices
from ..train import Training, labelled

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Splits:
    procedure: str
    train: Labelled
    test: Labelled
    authors: np.ndarray
    """A number for each test user, equal for those who are not independent."""
    folds: np.ndarray | None = None

    def __iter__(self) -> Iterator[tuple[Labelled, np.ndarray]]:
        """The users to train on, and the rows of those to score."""
        if self.folds is None:
            yield self.train, np.arange(len(self.authors))
            return
        count = self.folds.max() + 1
        for fold in range(count):
            _log.info(f"Fold {fold + 1} of {count}")
            held_out = self.folds == fold
            yield self.train[np.flatnonzero(~held_out)], np.flatnonzero(held_out)


def cross_validation(training: Training, notices: Notices) -> Splits:
    users, options = training.users, training.options
    given = np.arange(len(users.labels)) if users.groups is None else users.groups
    if not can_split(users.labels, given):
        raise InputError(
            f"{option('group_by')} puts nearly all of a class in one group, so that class cannot "
            "be both trained on and scored. Use a column with more values."
        )
    authors = author_groups(users.evidence, given)
    if not can_split(users.labels, authors):
        authors = np.unique(given, return_inverse=True)[1]
        notices.warn(
            "Most users of a class share their posts or follows, so copies could not be kept "
            "in one fold. These figures will flatter the model."
        )
    sizes = np.bincount(authors)
    if len(sizes) < len(authors):
        cause = "their posts or follows" + (
            f", or their {options.group_by}," if options.group_by else ""
        )
        together = sizes[sizes > 1].sum()
        notices.add(f"{together:,} users share {cause} with others, and were kept in their fold.")
    assigned = assign_folds(users.labels, authors, min(options.folds, len(sizes)), options.seed)
    procedure = f"{assigned.max() + 1}-fold cross-validation"
    return Splits(procedure, users, users, authors, assigned)


def held_out_corpus(
    training: Training, X: Evidence, name: str, notices: Notices
) -> tuple[Training, Splits]:
    """The training loses any of its users who are in the test corpus too."""
    labels, origin = read_labels(X.users, training.options)
    if not labels.count():
        raise InputError(f"{option('test')}: no user of {name} has a label in {origin}.")
    scored = labelled(X, labels, replace(training.options, group_by=None))
    training = _apart_from(training, scored.evidence, name, notices)
    seen = scored.evidence.users.join(training.users.evidence.users, on="user", how="semi")
    if len(seen):
        notices.warn(
            f"{len(seen):,} test users have the id of a training user. If they are the same "
            "people, these figures flatter the model."
        )
    authors = author_groups(scored.evidence)
    return training, Splits(f"a test on {name}", training.users, scored, authors)


def _apart_from(training: Training, tested: Evidence, name: str, notices: Notices) -> Training:
    shared = also_among(training.users.evidence, tested)
    if not shared.any():
        return training
    overlap = (
        f"{shared.sum():,} training users are also in {name}, going by their posts, follows or "
        "screen names"
    )
    rest = training.without(shared)
    counts = rest.provenance.class_counts
    if any(counts.get(label, 0) < FEWEST_OF_A_CLASS for label in training.provenance.class_counts):
        raise InputError(
            f"{overlap}, and too few are left to train on. Give a corpus of other users, or "
            f"leave out {option('test')} to cross-validate."
        )
    notices.warn(f"{overlap}, and were not trained on.")
    return rest
