"""Training users who turn up again.

An SVM is surer and more often right about the users that it learned from. Calibration and an
audience's correction assume otherwise, so such users get the scores of SVMs that left them out.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from . import digests
from .evidence import Evidence
from .features.base import Source
from .lessons import Lessons
from .matrices import ABSENT, positions
from .svm import Reading, TrainedSVM


@dataclass(frozen=True)
class Memory:
    sources: list[str]
    users: pl.DataFrame
    """`digest` of the evidence from those sources, and `row`, counting block after block."""
    scores: np.ndarray
    """SVMs × users × classes: held out in the first block, and their own block's in the others."""
    likeness: np.ndarray
    """SVMs × users of the first block."""
    blocks: int

    @staticmethod
    def learn(lessons: Lessons, trained: Sequence[TrainedSVM]) -> Memory:
        sources = sorted({each.svm.group.source.value for each in trained})
        blocks, first = lessons.everyone.folds, len(lessons.first.labels)
        known = _digests(lessons.everyone.evidence, sources)[np.argsort(blocks, kind="stable")]
        users = pl.DataFrame({"digest": known}).with_row_index("row")
        users = users.filter(pl.col("digest") != digests.NOTHING)
        return Memory(
            sources,
            users.unique("digest", keep="first", maintain_order=True),
            np.array([np.vstack([t.held_out.scores[:first], *t.later_scores]) for t in trained]),
            np.array([each.held_out.likeness[:first] for each in trained]),
            int(blocks.max()) + 1,
        )

    def as_if_unseen(self, X: Evidence, readings: Sequence[Reading]) -> list[Reading]:
        places = positions(pl.Series(_digests(X, self.sources)), self.users["digest"])
        seen = np.flatnonzero(places != ABSENT)
        rows = self.users["row"].to_numpy()[places[seen]]
        first = rows < self.likeness.shape[1]
        fair = []
        for reading, stored, held_out in zip(readings, self.scores, self.likeness, strict=True):
            scores, likeness = reading.scores.copy(), reading.likeness.copy()
            scores[seen[first]], likeness[seen[first]] = stored[rows[first]], held_out[rows[first]]
            # A score is the mean of every block's, so one block's can be taken out again.
            later = seen[~first]
            scores[later] = (self.blocks * scores[later] - stored[rows[~first]]) / (self.blocks - 1)
            fair.append(Reading(scores, reading.amount, likeness))
        return fair


def _digests(X: Evidence, sources: Collection[str]) -> np.ndarray:
    def of_columns(*names: str) -> np.ndarray:
        joined = pl.concat_str(names, separator="\n", ignore_nulls=True)
        return digests.of_texts(X.users.select(joined).to_series())

    total = np.zeros(len(X), np.uint64)
    if Source.POSTS in sources or Source.ACTIVITY in sources:
        # Some readers drop a repeated post and some cannot, so it counts once.
        posts = X.text.posts.select("digest", user=X.text.authors)
        once = posts["digest"].to_numpy() * posts.to_struct().is_first_distinct().to_numpy()
        total += digests.of_runs(once, X.text.post_counts)
    if Source.FOLLOWS in sources or Source.ACTIVITY in sources:
        total += X.neighbourhood.digests()
    if Source.ACTIVITY in sources:
        total += of_columns("followers", "following")
    if Source.NAMES in sources:
        total += of_columns("screen_name", "name")
    return total
