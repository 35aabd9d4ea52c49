"""One group's shares, from all that is known of its people."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.attributes import Gender
from ...core.numbering import ABSENT, positions
from ..features.base import Source
from ..features.celebrities import Followed
from ..options import ESTIMATED, Basis
from ..predict import Scorer, Scores
from ..statistics import DECIMALS, SMALLEST_CELL, Estimate, few
from . import readings
from .results import Share
from .sampling import Sampling
from .validation import FEWEST_ANSWERS, validated

_WIDEST_INTERVAL = 0.7
_NEARLY_ALL = 0.9


class Method(StrEnum):
    NONE = "Nothing could be estimated"
    DECLARED = "A count of declared pronouns"
    NAMES = "Estimated from the users' names"
    CONTENT = "Estimated by the model, allowing for how these users differ from its training users"
    BOTH = "Estimated from the users' names, and from the other evidence that the model can read"
    VALIDATED = "Predictions corrected by a random sample of known answers"


@dataclass(frozen=True)
class Finding:
    shares: dict[str, Share]
    method: Method
    people: int
    withheld: str | None = None
    of_those_read: dict[str, Share] = field(default_factory=dict)
    """The shares without the error of sampling, which a `Difference` adds for itself."""


@dataclass(frozen=True)
class Estimator:
    """Gives the shares of any group of a corpus's users, who are named by their rows."""

    scorer: Scorer
    scores: Scores
    follows: csr_array
    answers: pl.Series
    """Null outside the validation sample."""
    sampling: Sampling

    def __call__(self, rows: np.ndarray, others: Sequence[str] = ()) -> Finding:
        """`others` are the rare classes to show. People known to be in another are left out."""
        classes = list(dict.fromkeys([*self.scorer.classes, *others]))
        kept = rows[self.rare_classes.gather(rows).is_in(others).fill_null(True).to_numpy()]
        if not self.informed(rows).any():
            return self._nothing("There is no evidence of any user.")
        if self.informed(kept).sum() < SMALLEST_CELL:
            return self._nothing(f"Hidden: fewer than {SMALLEST_CELL} people with evidence.")
        surveyed = self.answers.gather(kept).count() >= FEWEST_ANSWERS
        estimate, method = (self._validated if surveyed else self._inferred)(kept, classes)
        if not surveyed and (estimate.high - estimate.low).max() > _WIDEST_INTERVAL:
            return self._nothing("The evidence is too weak: it fits almost any shares.")
        # In a group of 20, a share of 9/19 would show that somebody was left out.
        estimate = estimate.in_whole_people(len(rows))
        shares = _named(self.sampling.widened(estimate, rows), classes)
        return Finding(shares, method, len(rows), of_those_read=_named(estimate, classes))

    @cached_property
    def rare_classes(self) -> pl.Series:
        """Each user's answer or declaration, if it is non-binary or unknown to the model."""
        known = self.answers.fill_null(self.scores.users["declared"])
        common = [name for name in self.scorer.classes if name != Gender.NON_BINARY]
        return known.set(known.is_in(common), None)

    def shown_classes(self, rows: np.ndarray) -> list[str]:
        """The rare classes that have enough of these people to be shown."""
        names, counts = self.rare_classes.gather(rows).drop_nulls().value_counts()
        return names.filter(~few(counts.to_numpy())).sort().to_list()

    def informed(self, rows: np.ndarray) -> np.ndarray:
        """Who has a part in the estimate. A handful of known answers is not used."""
        answered = self.answers.gather(rows).is_not_null().to_numpy()
        return self._with_evidence[rows] | (answered & (answered.sum() >= FEWEST_ANSWERS))

    @cached_property
    def _with_evidence(self) -> np.ndarray:
        return self.scores.having(Basis.DECLARED, *ESTIMATED)

    def _validated(self, rows: np.ndarray, classes: list[str]) -> tuple[Estimate, Method]:
        declared = _one_hot(self.scores.users["declared"].gather(rows), classes)
        modelled = self._with_evidence[rows] & ~declared.any(axis=1)
        predicted = _padded(self.scores.probabilities[rows], classes) * modelled[:, None]
        answers = _one_hot(self.answers.gather(rows), classes)
        sample = np.flatnonzero(answers.any(axis=1))
        return validated(declared + predicted, sample, answers[sample]), Method.VALIDATED

    def _inferred(self, rows: np.ndarray, classes: list[str]) -> tuple[Estimate, Method]:
        """Those who declared their pronouns count as they are, and all the rest are estimated."""
        declared = _one_hot(self.scores.users["declared"].gather(rows), classes)
        rest, found = rows[~declared.any(axis=1)], {}
        odds = self.scores.name_odds[rest]
        if self.scorer.names_tell and readings.clear_names(odds).any():
            found[Method.NAMES] = readings.from_names(odds)
        if readings.telling(self.scores.content[rest]).any():
            found[Method.CONTENT] = self._from_content(rest)
        estimate = readings.combined(list(found.values()), len(self.scorer.classes))
        overall = (
            (_padded(shares, classes) * len(rest) + declared.sum(axis=0)) / len(rows)
            for shares in (estimate.shares, estimate.low, estimate.high)
        )
        method = Method.BOTH if len(found) > 1 else next(iter(found), Method.DECLARED)
        return Estimate(*overall), method

    def _from_content(self, rows: np.ndarray) -> np.ndarray:
        scores = self.scores
        sources = scores.details["evidence"].gather(rows)
        by_follows = int(sources.str.contains(Source.FOLLOWS.value).sum()) / max(sources.count(), 1)
        reading = readings.from_content(
            scores.content[rows],
            scores.sketches[rows],
            self._training,
            self._kinship(rows),
            by_follows,
        )
        if self.scorer.basis != Basis.ADAPTED:
            return reading
        # The clear names labelled this model's training users, so it partly repeats their reading.
        return reading ** (1 - readings.clear_names(scores.name_odds[rows]).mean())

    @cached_property
    def _training(self) -> np.ndarray:
        counts = self.scorer.model.provenance.class_counts
        return np.array([counts[name] for name in self.scorer.classes], float)

    def _kinship(self, rows: np.ndarray) -> readings.Kinship:
        model = self.scorer.model
        if model.is_bundled:
            return readings.PICKED_ELSEWHERE if self._picked(rows) else readings.UNRELATED
        if model.stack.adds_names:
            return readings.UNRELATED
        if np.ptp(self._training) <= 0.01 * self._training.max():
            return readings.BALANCED
        return readings.PICKED if self._picked(rows) else readings.RELATED

    def _picked(self, rows: np.ndarray) -> bool:
        """Whether these users are the followers of an account that counts in their scores."""
        followers = np.bincount(self.follows[rows].indices, minlength=len(self._weighed))
        return bool((followers[self._weighed] >= _NEARLY_ALL * len(rows)).any())

    @cached_property
    def _weighed(self) -> np.ndarray:
        """Which of the corpus's accounts the model has a weight for, or for the facts about."""
        accounts = self.scorer.accounts
        if self.scorer.model.is_bundled:
            return accounts.celebrity_rows != ABSENT
        for group in self.scorer.model.stack.groups:
            if isinstance(group, Followed):
                return accounts.places_in(group.learned_["accounts"].table) != ABSENT
        return np.zeros(len(accounts), bool)

    def _nothing(self, reason: str) -> Finding:
        shares = dict.fromkeys(self.scorer.classes, Share(None))
        return Finding(shares, Method.NONE, 0, reason, shares)


def _named(estimate: Estimate, classes: list[str]) -> dict[str, Share]:
    figures = np.round([estimate.shares, estimate.low, estimate.high], DECIMALS).T.tolist()
    return {name: Share(*each) for name, each in zip(classes, figures, strict=True)}


def _one_hot(labels: pl.Series, classes: list[str]) -> np.ndarray:
    places = positions(labels, pl.Series(classes))
    return (places[:, None] == np.arange(len(classes))).astype(np.float64)


def _padded(values: np.ndarray, classes: list[str]) -> np.ndarray:
    """With zero for each class that the model lacks."""
    return values @ np.eye(values.shape[-1], len(classes))
