"""Scoring a corpus: what is known or estimated of each user, a batch at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..core.attributes import UNKNOWN
from ..core.errors import InputError, option
from ..corpus.tables import Corpus
from ..db.store import Store
from .audience.likeness import unlike_content
from .data.accounts import FollowedAccounts
from .data.builder import Batch, EvidenceBuilder
from .data.evidence import Evidence
from .data.neighbourhood import Neighbourhood
from .exclusions import reason_left_out
from .explain import Explainer
from .features.base import Source
from .features.celebrities import CelebrityLanguage
from .model.model import Model
from .model.stack import has_evidence, traits
from .model.stacker import with_prior
from .names.gender import p_female_from_names
from .options import GENDER, Basis, ClassifyOptions, Notices
from .profiles.pronouns import declared_gender
from .workers import run_batches

_USERS_COMPARED = 10_000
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
    """The work that a worker does on a batch. With no model, it goes by names and pronouns."""

    model: Model | None
    accounts: FollowedAccounts
    options: ClassifyOptions

    @property
    def target(self) -> str:
        return self.model.provenance.target if self.model else GENDER

    @property
    def classes(self) -> list[str]:
        return self.model.classes if self.model else ["female", "male"]

    @cached_property
    def shares(self) -> list[float]:
        return self.options.class_shares(self.classes)

    @cached_property
    def _explainer(self) -> Explainer | None:
        return Explainer(self.model.stack) if self.model and self.options.explain else None

    def __call__(self, batch: Batch) -> Scores:
        users = batch.users
        if self.model:
            X = batch.evidence(self.accounts, self.model.language)
            around, (probabilities, measured, details) = (
                X.neighbourhood,
                self._by_model(self.model, X),
            )
        else:
            around = Neighbourhood.read(batch.follows, self.accounts)
            probabilities, measured, details = self._by_names(users)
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
            knows_celebrities=around.count_celebrities(pl.col("kind").is_not_null()) > 0,
        )
        details = details.select(pl.when(described["basis"] == basis.value).then(pl.all()))
        return Scores(described, probabilities, measured, details)

    def table(self, scores: Scores) -> pl.DataFrame:
        """The rows that `predict` writes."""
        declared = pl.col("declared")
        estimated = pl.lit(pl.Series(scores.having(Basis.MODEL, Basis.NAMES)))
        likeliest = pl.Series(self.classes).gather(scores.probabilities.argmax(axis=1))
        rounded = scores.probabilities.round(_DECIMALS)
        confident = estimated & pl.Series(rounded.max(axis=1) >= self.options.min_confidence)
        label = pl.coalesce(declared, pl.when(confident).then(likeliest), pl.lit(UNKNOWN))
        chances = {
            f"p_{name}": pl.when(estimated).then(pl.Series(column)).otherwise(declared == name)
            for name, column in zip(self.classes, rounded.T, strict=True)
        }
        answers = scores.users.select("user", label.alias(self.target), **chances, basis="basis")
        return answers.hstack(scores.details)

    def _by_model(self, model: Model, X: Evidence) -> tuple[np.ndarray, np.ndarray, pl.DataFrame]:
        decisions = model.stack.decisions(X)
        probabilities = with_prior(model.stack.stacker.probabilities(decisions), self.shares)
        details = pl.DataFrame({"evidence": _sources_used(model, X)})
        details = details.select(pl.when(pl.Series(has_evidence(decisions))).then("evidence"))
        if self._explainer:
            details = details.hstack(self._explainer.explain(X, decisions, probabilities))
        return probabilities, traits(decisions), details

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
        groups = [group for group in model.stack.groups if group.source == source]
        used = sum((group.amount(X) for group in groups), np.zeros(len(X))) > 0
        stands_in = pl.Series(X.neighbourhood.stand_in & (source == Source.FOLLOWS))
        word = pl.when(stands_in).then(pl.lit("mentions")).otherwise(pl.lit(source.value))
        words.append(pl.when(pl.Series(used)).then(word))
    return pl.select(pl.concat_str(words, separator=", ", ignore_nulls=True)).to_series()


def prepare(
    model: Model | None, corpus: Corpus, store: Store | None, options: ClassifyOptions
) -> tuple[Scorer, Iterator[Batch]]:
    if model:
        options = replace(options, last_posts=model.last_posts, min_followers=model.min_followers)
    builder = EvidenceBuilder(corpus, store, options)
    accounts = builder.accounts
    if model and model.needs_store and not accounts.has_facts:
        raise InputError(
            "This model uses facts about the accounts that users follow, and the store has none. "
            f"Run `entourage enrich` on the corpus, or name the right store with {option('db')}."
        )
    if model and any(isinstance(group, CelebrityLanguage) for group in model.stack.groups):
        accounts = builder.accounts_with_profiles(model.language)
    return Scorer(model, accounts, options), builder.batches()


def score(scorer: Scorer, batches: Iterable[Batch], notices: Notices) -> Iterator[Scores]:
    """After the last batch, the notices say what the scores rest on."""
    bases, stand_ins, informed = Counter[str](), 0, 0
    sample: list[np.ndarray] = []
    for scores in run_batches(scorer, batches, scorer.options.scheduler):
        bases.update(scores.users["basis"].to_list())
        stand_ins += int(scores.users["stand_in"].sum())
        informed += int(scores.users["knows_celebrities"].sum())
        if sum(map(len, sample)) < _USERS_COMPARED:
            sample.append(scores.traits[scores.having(Basis.MODEL)])
        yield scores

    tally = ", ".join(f"{bases[basis]:,} {basis}" for basis in Basis if bases[basis])
    notices.add(f"{bases.total():,} users, by basis: {tally}.")
    model = scorer.model
    if model is None:
        notices.add("No model was given, so only names and declared pronouns were used.")
        if scorer.options.explain:
            notices.warn(f"{option('explain')} has nothing to add to `basis` without a model.")
        return
    notices.add(f"The model's labels came from {model.provenance.label_origin}.")
    if any(group.source == Source.FOLLOWS for group in model.stack.groups):
        notices.of_stand_ins(stand_ins)
    if reason := unlike_content(np.concatenate(sample), model.stack):
        notices.warn(f"The probabilities may mislead for these users. {reason}")
    if model.needs_store and not informed:
        notices.warn(
            "The store knows none of the accounts that these users follow. "
            "`entourage enrich` on this corpus would give the model more to go on."
        )
