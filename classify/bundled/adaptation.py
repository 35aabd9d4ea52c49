"""Adapting the bundled model to a corpus, on the users whose profiles leave little doubt.

They teach it the corpus's language and its celebrities, as `labels_from` would.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from ..data.builder import EvidenceBuilder, with_name_odds
from ..labels import profile_labels
from ..matrices import text_digests
from ..model.model import Model
from ..options import BUNDLED, GENDER, ClassifyOptions, LabelSource, Notices

FEWEST_OF_A_GENDER = 25
MOST_USERS = 10_000
MOST_POSTS = 300_000
_USERS_DESPITE_POSTS = 500
"""So many are taken even if their timelines are long."""
_CANDIDATES = 3 * MOST_USERS
_GROUPS = [
    *(BUNDLED, "ngrams", "style", "agreement", "bio", "behaviour"),
    *("followed", "celebrity-gender", "age", "famous-for", "knowledge"),
]
"""Not the lexicon's groups: it is English, which the bundled model has learned already."""


def adapted(
    bundled: Model, builder: EvidenceBuilder, options: ClassifyOptions, notices: Notices
) -> Model | None:
    """None where too few users can teach it anything."""
    options = replace(options, labels_from=tuple(LabelSource), features=_GROUPS)
    rows = _candidates(builder)
    if len(rows) < 2 * FEWEST_OF_A_GENDER:
        return None
    rows, labels = _sample(builder, rows, options)
    if min((labels == gender).sum() for gender in ("female", "male")) < FEWEST_OF_A_GENDER:
        return None
    from ..train import Training  # It loads scikit-learn, which a small corpus is spared.

    X = builder.evidence(bundled.stack.language, rows)
    origin, corpus = "declared pronouns and first names", "this corpus, on top of the bundled model"
    training = Training.of(X, labels, origin, options, corpus, Notices(quiet=True))
    if not training.groups:
        return None
    notices.add(
        f"Adapting the bundled model on {len(rows):,} users whose names or pronouns leave little "
        "doubt."
    )
    return training.model()


def _candidates(builder: EvidenceBuilder) -> np.ndarray:
    """The rows of some users with more to go on than a name, whatever the corpus's order."""
    has_bio = builder.users["bio"].is_not_null().to_numpy()
    rows = np.flatnonzero((builder.post_counts > 0) | (builder.follow_counts > 0) | has_bio)
    # An odd multiplier scatters the checksums of users that are numbered in order.
    shuffled = text_digests(builder.users["user"].gather(rows)) * np.uint64(0x9E3779B97F4A7C15)
    return rows[np.argsort(shuffled, kind="stable")[:_CANDIDATES]]


def _sample(
    builder: EvidenceBuilder, rows: np.ndarray, options: ClassifyOptions
) -> tuple[np.ndarray, pl.Series]:
    """The first of these rows that have a label, and their labels."""
    labels = pl.Series(GENDER, [], pl.String)
    while len(labels) < len(rows) and labels.count() < MOST_USERS:
        users = builder.users[rows[len(labels) :][: _CANDIDATES // 2]]
        labels.append(profile_labels(with_name_odds(users), options.labels_from))
    rows, labels = rows[labels.is_not_null().arg_true()], labels.drop_nulls()
    within_posts = int(np.searchsorted(np.cumsum(builder.post_counts[rows]), MOST_POSTS, "right"))
    size = min(MOST_USERS, max(within_posts, _USERS_DESPITE_POSTS))
    return rows[:size], labels[:size]
