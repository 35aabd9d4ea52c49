"""Which evidence moved a prediction, and which features move a classifier most."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from .features.base import Source
from .model.model import Scored, Stack, borrow
from .model.svm import STRANGER
from .options import BUNDLED

_FEATURES_A_USER = 5
_FEATURES_A_GROUP = 8
_FEWEST_USERS = 10
"""A rarer feature says little about a class, and could name a private person."""


class Explainer:
    def __init__(self, stack: Stack) -> None:
        self._names = [pl.Series("name", svm.feature_names(), pl.String) for svm in stack.svms]
        self._base = Explainer(stack.base) if stack.base else None

    def explain(self, scored: Scored, probabilities: np.ndarray) -> pl.DataFrame:
        """Log-odds for the likeliest class over the next, by group and for the top features."""
        stack, X = scored.stack, scored.evidence
        first, second = np.argsort(-probabilities, axis=1, kind="stable").T[:2]
        contrast = np.eye(len(stack.classes))[first] - np.eye(len(stack.classes))[second]
        weights, votes = scored.votes
        odds = (votes * contrast[:, None]).sum(axis=2).T

        by_group, strongest = {}, []
        for svm, vote, pushes in zip(
            stack.svms, odds, self._pushes(scored, contrast, weights), strict=False
        ):
            strongest.append(_top_pushes(pushes))
            for group in svm.groups:
                if len(svm.groups) > 1:
                    own = pushes.filter(pl.col("name").str.starts_with(f"{group.name}:"))
                    vote = np.bincount(own["row"], own["push"], len(X))
                by_group[group.name] = vote
        for source, vote in zip(stack.borrowed, odds[len(stack.svms) :], strict=True):
            name = source.value if source == Source.NAMES else BUNDLED
            by_group[name] = by_group.get(name, 0) + vote
        if stack.adds_names:
            named = borrow(Source.NAMES, X, None, stack.classes).scores
            by_group[Source.NAMES.value] = (named * contrast).sum(axis=1)
        if Source.NAMES in by_group:
            named = {"row": np.arange(len(X)), "name": "name", "push": by_group[Source.NAMES]}
            strongest.append(_top_pushes(pl.DataFrame(named)))
        strongest += map(_top_pushes, self._borrowed_pushes(scored, contrast, weights))
        table = pl.DataFrame({f"odds_{name}": each.round(2) + 0 for name, each in by_group.items()})
        return table.with_columns(strongest_features=_phrases(pl.concat(strongest), len(X)))

    def _pushes(
        self, scored: Scored, contrast: np.ndarray, weights: np.ndarray
    ) -> Iterator[pl.DataFrame]:
        """For each SVM, what each feature of each user adds towards a contrast of classes."""
        for svm, names, weight in zip(scored.stack.svms, self._names, weights.T, strict=False):
            features = csr_array(svm.features(scored.evidence)).tocoo()
            rows, columns = features.coords
            towards = (svm.class_weights()[scored.folds[rows], columns] * contrast[rows]).sum(
                axis=1
            )
            pushes = features.data * weight[rows] * towards
            yield pl.DataFrame(
                {"row": rows.astype(np.int64), "name": names[columns], "push": pushes}
            )

    def _borrowed_pushes(
        self, scored: Scored, contrast: np.ndarray, weights: np.ndarray
    ) -> Iterator[pl.DataFrame]:
        stack, base = scored.stack, scored.base
        if self._base and base:
            female, male = (contrast[:, stack.classes.index(name)] for name in base.stack.classes)
            places = [len(stack.svms) + stack.borrowed.index(s.source) for s in base.stack.svms]
            through = base.votes[0][:, : len(places)] * weights[:, places]
            yield from self._base._pushes(base, np.outer(female - male, [0.5, -0.5]), through)

    def strongest_features(self, scored: Scored) -> pl.DataFrame:
        """The log-odds that one standard deviation of a feature adds, among these users."""
        stack, X, (weights, _) = scored.stack, scored.evidence, scored.votes
        tables = [
            pl.DataFrame(schema={"name": pl.String, "weight": pl.Float64, "label": pl.String})
        ]
        for svm, names, weight in zip(stack.svms, self._names, weights.T, strict=False):
            features = csr_array(svm.features(X))
            variance = features.power(2).mean(axis=0) - features.mean(axis=0) ** 2
            common = np.bincount(features.indices, minlength=len(names)) >= _FEWEST_USERS
            reach = 2 * weight.mean() * np.sqrt(np.maximum(variance, 0)) * common
            for label, towards in zip(stack.classes, svm.class_weights()[STRANGER].T, strict=True):
                table = names.to_frame().with_columns(weight=(towards * reach).astype(np.float64))
                tables.append(table.filter(pl.col("weight") > 0).with_columns(label=pl.lit(label)))
        parts = pl.col("name").str.splitn(":", 2).struct.rename_fields(["group", "feature"])
        return (
            pl.concat(tables)
            .select(pl.col("label").alias("class"), parts.struct.unnest(), "weight")
            .sort("class", "weight", "feature", descending=[False, True, False])
            .filter(pl.int_range(pl.len()).over("class", "group") < _FEATURES_A_GROUP)
        )


def _top_pushes(table: pl.DataFrame) -> pl.DataFrame:
    strongest = pl.col("name", "push").top_k_by(["push", "name"], _FEATURES_A_USER)
    return (
        table.filter(pl.col("push") >= 0.005).group_by("row").agg(strongest).explode("name", "push")
    )


def _phrases(pushes: pl.DataFrame, users: int) -> pl.Series:
    phrase = pl.format("{} (+{})", "name", pl.col("push").round(2))
    phrases = (
        pushes.group_by("row", "name")
        .sum()
        .sort("push", "name", descending=True)
        .group_by("row")
        .agg(phrase.head(_FEATURES_A_USER).str.join("; ").alias("phrase"))
    )
    nothing = pl.repeat(None, users, dtype=pl.String, eager=True)
    return nothing.scatter(phrases["row"], phrases["phrase"])
