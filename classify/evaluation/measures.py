"""Figures and tables from held-out probabilities and the true labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from sklearn import metrics

from ...core.numbering import encode
from ..matrices import incidence
from ..statistics import SMALLEST_CELL, few, pooled, pooled_runs, safe_to_split, wilson

_CONFIDENCE_BANDS = 10
_THRESHOLDS = (0, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class HeldOut:
    """Test users' probabilities beside their labels."""

    classes: list[str]
    truth: np.ndarray
    """Places among the classes."""
    probabilities: np.ndarray
    informed: np.ndarray
    """Whether there was any evidence of each user."""
    seed: int

    @cached_property
    def predicted(self) -> np.ndarray:
        """Ties are broken at random, so that they favour no class."""
        likeliest = self.probabilities == self.probabilities.max(axis=1, keepdims=True)
        lots = np.random.default_rng(self.seed).random(likeliest.shape)
        return (likeliest + lots).argmax(axis=1)

    @cached_property
    def right(self) -> np.ndarray:
        return self.predicted == self.truth

    @cached_property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.truth, minlength=len(self.classes))

    @property
    def accuracy(self) -> float:
        return float(metrics.accuracy_score(self.truth, self.predicted))

    @property
    def balanced_accuracy(self) -> float:
        present = np.flatnonzero(self.class_sizes)
        return float(
            metrics.recall_score(self.truth, self.predicted, labels=present, average="macro")
        )

    @property
    def majority_accuracy(self) -> float:
        return float(self.class_sizes.max() / len(self.truth))

    @property
    def roc_auc(self) -> float | None:
        present = np.flatnonzero(self.class_sizes)
        if len(present) < 2:
            return None
        areas = [metrics.roc_auc_score(self.truth == c, self.probabilities[:, c]) for c in present]
        return float(np.mean(areas))

    @property
    def uneven(self) -> bool:
        """Whether the classes differ so in size that plain accuracy misleads."""
        return bool(self.majority_accuracy > 1.2 / np.count_nonzero(self.class_sizes))

    def accuracy_interval(self, groups: np.ndarray) -> tuple[float, float]:
        return wilson(self.accuracy, len(groups) * self._independence(groups))

    def balanced_interval(self, groups: np.ndarray) -> tuple[float, float]:
        """The smallest classes decide how sure a mean over the classes is."""
        sizes = self.class_sizes[self.class_sizes > 0]
        worth = len(sizes) ** 2 / (1 / sizes).sum()
        return wilson(self.balanced_accuracy, worth * self._independence(groups))

    def _independence(self, groups: np.ndarray) -> float:
        """Users of one group tend to be right or wrong together, so they count as fewer."""
        deviations = self.right - self.accuracy
        together = np.square(np.bincount(groups, deviations)).sum()
        apart = np.square(deviations).sum()
        return apart / together if together > apart else 1

    def confusion(self) -> pl.DataFrame:
        size = len(self.classes)
        counts = metrics.confusion_matrix(self.truth, self.predicted, labels=range(size))
        return pl.DataFrame(
            {
                "true": np.repeat(self.classes, size),
                "predicted": self.classes * size,
                "users": counts.ravel(),
            }
        )

    def per_class(self) -> pl.DataFrame:
        each_class: dict[str, Any] = {"average": None, "zero_division": np.nan}
        precision, recall, _, _ = metrics.precision_recall_fscore_support(
            self.truth, self.predicted, labels=range(len(self.classes)), **each_class
        )
        table = {"class": self.classes, "users": self.class_sizes}
        return pl.DataFrame(table | {"precision": precision, "recall": recall}).fill_nan(None)

    def calibration(self, shares: np.ndarray) -> tuple[pl.DataFrame, float]:
        """The curve and its mean gap, with classes weighted to the shares that were assumed."""
        weight, measures = pl.col("weight"), pl.col("confidence", "accuracy")
        pooling = (measures * weight).sum() / weight.sum(), weight.sum(), pl.col("users").sum()
        bands = (
            self._confidences()
            .with_columns(weight=shares[self.truth] / self.class_sizes[self.truth], users=1)
            .group_by(band=(pl.col("confidence") * 2 * _CONFIDENCE_BANDS - 1e-9).floor())
            .agg(pooling)
            .sort("band")
        )
        gap = np.average((bands["confidence"] - bands["accuracy"]).abs(), weights=bands["weight"])
        bands = bands.with_columns(run=pl.Series(pooled_runs(bands["users"].to_list())))
        curve = bands.group_by("run").agg(pooling).filter(pl.col("users") >= SMALLEST_CELL)
        return curve.sort("run").select("confidence", "accuracy", "users"), float(gap)

    def coverage(self) -> pl.DataFrame:
        """A threshold is skipped if it keeps only a few users, or drops only a few more."""
        confidence = np.where(self.informed, self.probabilities.max(axis=1), -1)
        rows, before = [], 0
        for least in _THRESHOLDS:
            kept = confidence >= least
            can_bind = least == 0 or least > 1 / len(self.classes)
            if can_bind and kept.sum() >= SMALLEST_CELL and not few(np.array(before - kept.sum())):
                rows.append((least, float(kept.mean()), float(self.right[kept].mean())))
                before = kept.sum()
        schema = {"min_confidence": pl.Float64, "coverage": pl.Float64, "accuracy": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    def errors(self, values: pl.Series) -> pl.DataFrame:
        """By value, and by value and class. Cells of a few people are pooled or left out."""
        values = pooled(values, np.ones(len(values), bool))
        places, distinct = encode(values)
        counts = incidence(places, self.truth, (len(distinct), len(self.classes))).toarray()
        users = self.labels().select(pl.col("true").alias("class"), value=values, wrong=~self.right)
        whole = users.with_columns(pl.lit(None, pl.String).alias("class"))
        return (
            pl.concat([whole, users.filter(safe_to_split(counts)[places])])
            .group_by("value", "class")
            .agg(users=pl.len(), error_rate=pl.col("wrong").mean())
            .filter(pl.col("users") >= SMALLEST_CELL)
            .sort(-pl.col("users").cast(pl.Int64).max().over("value"), "value", "class")
        )

    def labels(self) -> pl.DataFrame:
        names = pl.Series(self.classes)
        chances = {f"p_{n}": p for n, p in zip(self.classes, self.probabilities.T, strict=True)}
        return pl.DataFrame(
            {"true": names.gather(self.truth), "predicted": names.gather(self.predicted), **chances}
        )

    def _confidences(self) -> pl.DataFrame:
        return pl.DataFrame({"confidence": self.probabilities.max(axis=1), "accuracy": self.right})
