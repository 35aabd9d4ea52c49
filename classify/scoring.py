"""What is known or estimated of each user in a batch. This is the work that workers do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from .evidence import Evidence
from .exclusions import reason_left_out
from .explanation import Explainer
from .features.base import Source
from .gathering import Batch
from .model import Model
from .names.declared import declared_gender
from .names.first_names import p_female_from_names
from .options import GENDER, UNKNOWN, Basis
from .priors import Prior, class_shares, with_prior
from .reference import has_evidence, traits

_DECIMALS = 4


@dataclass(frozen=True)
class Scores:
    users: pl.DataFrame
    """`user`, `basis`, `declared` (a gender or null), `stand_in`, and `knows_celebrities`."""
    probabilities: np.ndarray
    """Users × classes. They count only where the basis is the model or names."""
    traits: np.ndarray
    """For comparing an audience with the training users."""
    details: pl.DataFrame
    """Further columns for a table of predictions."""

    @staticmethod
    def concat(parts: Sequence[Scores]) -> Scores:
        return Scores(
            pl.concat(part.users for part in parts),
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([part.traits for part in parts]),
            pl.concat(part.details for part in parts),
        )

    def __getitem__(self, rows: np.ndarray) -> Scores:
        return Scores(
            self.users[rows], self.probabilities[rows], self.traits[rows], self.details[rows]
        )

    def having(self, *bases: Basis) -> np.ndarray:
        return self.users["basis"].is_in([basis.value for basis in bases]).to_numpy()


@dataclass(frozen=True)
class Scorer:
    """With no model, it goes by names and declared pronouns."""

    model: Model | None
    prior: Prior | None = None
    explain: bool = False

    @property
    def target(self) -> str:
        return self.model.provenance.target if self.model else GENDER

    @property
    def classes(self) -> list[str]:
        return self.model.classes if self.model else ["female", "male"]

    @cached_property
    def shares(self) -> np.ndarray:
        return class_shares(self.prior, self.classes)

    @cached_property
    def _explainer(self) -> Explainer | None:
        return Explainer(self.model.classifier) if self.model and self.explain else None

    def __call__(self, batch: Batch) -> Scores:
        users, around = batch.users, batch.neighbourhood
        probabilities, measured, details = (
            self._by_model(self.model, batch) if self.model else self._by_names(users)
        )
        basis = Basis.MODEL if self.model else Basis.NAMES
        nothing = pl.repeat(None, len(users), dtype=pl.String, eager=True)
        learned = self.model.learned_exclusions if self.model else []
        left_out = reason_left_out(users, learned) if self.target == GENDER else nothing
        declared = declared_gender(users) if self.target == GENDER else nothing
        described = users.select(
            "user",
            basis=pl.coalesce(
                left_out,
                pl.when(declared.is_not_null()).then(pl.lit(Basis.DECLARED.value)),
                pl.when(details["evidence"].is_not_null()).then(pl.lit(basis.value)),
                pl.lit(Basis.NO_EVIDENCE.value),
            ),
            declared=pl.when(left_out.is_null()).then(declared),
            stand_in=around.stand_in,
            knows_celebrities=around.count(pl.col("kind").is_not_null()) > 0,
        )
        details = details.select(pl.when(described["basis"] == basis.value).then(pl.all()))
        return Scores(described, probabilities, measured, details)

    def table(self, scores: Scores, min_confidence: float) -> pl.DataFrame:
        """The rows that `predict` writes."""
        declared = pl.col("declared")
        estimated = pl.lit(pl.Series(scores.having(Basis.MODEL, Basis.NAMES)))
        likeliest = pl.Series(self.classes).gather(scores.probabilities.argmax(axis=1))
        rounded = scores.probabilities.round(_DECIMALS)
        confident = estimated & pl.Series(rounded.max(axis=1) >= min_confidence)
        label = pl.coalesce(declared, pl.when(confident).then(likeliest), pl.lit(UNKNOWN))
        chances = {
            f"p_{name}": pl.when(estimated).then(pl.Series(column)).otherwise(declared == name)
            for name, column in zip(self.classes, rounded.T, strict=True)
        }
        answers = scores.users.select("user", label.alias(self.target), **chances, basis="basis")
        return answers.hstack(scores.details)

    def _by_model(self, model: Model, batch: Batch) -> tuple[np.ndarray, np.ndarray, pl.DataFrame]:
        X = batch.evidence(model.language)
        readings = model.classifier.memory_.as_if_unseen(X, model.classifier.read(X))
        probabilities = with_prior(model.classifier.stacker_.probabilities(readings), self.shares)
        details = pl.DataFrame({"evidence": _sources_used(model, X)})
        details = details.select(pl.when(pl.Series(has_evidence(readings))).then("evidence"))
        if self._explainer:
            details = details.hstack(self._explainer.explain(X, readings, probabilities))
        return probabilities, traits(readings), details

    def _by_names(self, users: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, pl.DataFrame]:
        found = p_female_from_names(users)
        p_female = found.fill_null(0.5).to_numpy()
        probabilities = with_prior(np.column_stack([p_female, 1 - p_female]), self.shares)
        details = users.select(evidence=pl.when(found.is_not_null()).then(pl.lit("names")))
        return probabilities, np.empty((len(users), 0)), details


def _sources_used(model: Model, X: Evidence) -> pl.Series:
    """Such as "posts, mentions"."""
    words = []
    for source in Source:
        groups = [group for group in model.classifier.groups if group.source == source]
        used = sum((group.amount(X) for group in groups), np.zeros(len(X))) > 0
        stands_in = pl.Series(X.neighbourhood.stand_in & (source == Source.FOLLOWS))
        word = pl.when(stands_in).then(pl.lit("mentions")).otherwise(pl.lit(source.value))
        words.append(pl.when(pl.Series(used)).then(word))
    return pl.select(pl.concat_str(words, separator=", ", ignore_nulls=True)).to_series()
