"""Which evidence moved a prediction, and which features move a classifier most."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from .data.evidence import Evidence
from .model.stack import Stack
from .model.svm import STRANGER, Decision

_FEATURES_A_USER = 5
_FEATURES_A_GROUP = 8
_FEWEST_USERS = 10
"""A rarer feature says little about a class, and could name a private person."""


class Explainer:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._names = [pl.Series("name", svm.feature_names(), pl.String) for svm in stack.svms]

    def explain(
        self, X: Evidence, decisions: Sequence[Decision], probabilities: np.ndarray
    ) -> pl.DataFrame:
        """Log-odds for the likeliest class over the next, by group and for the top features."""
        first, second = np.argsort(-probabilities, axis=1, kind="stable").T[:2]
        everyone, folds = np.arange(len(X)), self._stack.folds(X)
        weights, votes = self._stack.stacker.votes(decisions)
        by_group, strongest = {}, []
        for place, (svm, names) in enumerate(zip(self._stack.svms, self._names, strict=True)):
            features = csr_array(svm.features(X)).tocoo()
            rows, columns = features.coords
            towards, own = svm.class_weights(), folds[rows]
            pushes = features.data * weights[rows, place]
            pushes *= towards[own, columns, first[rows]] - towards[own, columns, second[rows]]
            strongest.append(_top_pushes(rows, names.gather(columns), pushes))
            if len(svm.groups) == 1:
                vote = votes[everyone, place, first] - votes[everyone, place, second]
                by_group[svm.groups[0].name] = vote
            else:
                for group in svm.groups:
                    own = names.str.starts_with(f"{group.name}:").to_numpy()[columns]
                    by_group[group.name] = np.bincount(rows, pushes * own, len(X))
        table = pl.DataFrame({f"odds_{name}": odds.round(2) + 0 for name, odds in by_group.items()})
        return table.with_columns(strongest_features=_phrases(pl.concat(strongest), len(X)))

    def strongest_features(self, X: Evidence) -> pl.DataFrame:
        """The log-odds that one standard deviation of a feature adds, among these users."""
        stack = self._stack
        weights, _ = stack.stacker.votes(stack.decisions(X))
        tables = []
        for svm, names, weight in zip(stack.svms, self._names, weights.T, strict=True):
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


def _top_pushes(rows: np.ndarray, names: pl.Series, pushes: np.ndarray) -> pl.DataFrame:
    table = pl.DataFrame({"row": rows.astype(np.int64), "name": names, "push": pushes})
    strongest = pl.col("name", "push").top_k_by(["push", "name"], _FEATURES_A_USER)
    return (
        table.filter(pl.col("push") >= 0.005).group_by("row").agg(strongest).explode("name", "push")
    )


def _phrases(pushes: pl.DataFrame, users: int) -> pl.Series:
    phrase = pl.format("{} (+{})", "name", pl.col("push").round(2))
    phrases = (
        pushes.sort("push", "name", descending=True)
        .group_by("row")
        .agg(phrase.head(_FEATURES_A_USER).str.join("; ").alias("phrase"))
    )
    nothing = pl.repeat(None, users, dtype=pl.String, eager=True)
    return nothing.scatter(phrases["row"], phrases["phrase"])
