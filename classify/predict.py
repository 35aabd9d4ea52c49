"""Scoring a corpus: what is known or estimated of each user, a batch at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..core.attributes import UNKNOWN
from ..core.errors import InputError, option
from ..corpus.tables import Corpus
from .bundled.adaptation import FEWEST_OF_A_GENDER, adapted
from .data.accounts import FollowedAccounts
from .data.builder import Batch, EvidenceBuilder
from .explain import Explainer
from .features.base import Source
from .features.celebrities import CelebrityLanguage
from .model.file import bundled_model
from .model.model import Model
from .model.stacker import with_prior
from .options import BINARY, ESTIMATED, GENDER, Basis, ClassifyOptions, Notices
from .persons.detection import reason_left_out
from .profiles.pronouns import declared_gender
from .workers import run_batches

if TYPE_CHECKING:
    from ..db.store import Store

_DECIMALS = 4


@dataclass(frozen=True)
class Scores:
    users: pl.DataFrame
    """`user`, `screen_name`, `name`, `basis`, `declared` (a gender or null), `stand_in`,
    `knows_celebrities`, and `unread`: whether they have posts that the model cannot read."""
    probabilities: np.ndarray
    """Users × classes. They count only where the basis is among ESTIMATED."""
    name_odds: np.ndarray
    """The log-odds of female from the names alone, or 0."""
    content: np.ndarray
    """Users × classes, for equal classes, less any names that tell. Only `for_groups` fills it."""
    sketches: np.ndarray
    """For comparing a group with the training users. Only `for_groups` fills it."""
    details: pl.DataFrame
    """Further columns for a table of predictions."""

    @staticmethod
    def concat(parts: Sequence[Scores]) -> Scores:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return Scores(*(_joined(list(each)) for each in fields))

    def __getitem__(self, rows: np.ndarray) -> Scores:
        return Scores(*(each[rows] for each in vars(self).values()))

    def having(self, *bases: Basis) -> np.ndarray:
        return self.users["basis"].is_in([basis.value for basis in bases]).to_numpy()


def _joined(parts: list[Any]) -> Any:
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else pl.concat(parts)


@dataclass(frozen=True)
class Scorer:
    """The work that a worker does on a batch."""

    model: Model
    basis: Basis
    """Whether the model is the user's own, the bundled one, or that one adapted."""
    accounts: FollowedAccounts
    options: ClassifyOptions
    for_groups: bool = False
    """Whether to add what an estimate of shares needs."""

    @property
    def target(self) -> str:
        return self.model.provenance.target

    @property
    def classes(self) -> list[str]:
        return self.model.classes

    @property
    def names_tell(self) -> bool:
        """Whether `name_odds` speaks of the same classes as the model."""
        return self.target == GENDER and tuple(self.classes) == BINARY

    @cached_property
    def shares(self) -> list[float]:
        return self.options.class_shares(self.model.provenance.class_counts)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.model.stack)

    def __call__(self, batch: Batch) -> Scores:
        X = batch.evidence(self.accounts, self.model.stack.language)
        if self.model.stack.adds_names:
            # Names count at face value, so a signature would count them a second time.
            X = X.without_own_names()
        users, around = X.users, X.neighbourhood
        scored = self.model.stack.score(X, sketched=self.for_groups)
        probabilities, used = with_prior(scored.probabilities(), self.shares), scored.sources()
        left_out = declared = pl.repeat(None, len(users), dtype=pl.String, eager=True)
        if self.target == GENDER:
            left_out = reason_left_out(users, self.model.learned_exclusions)
            declared = declared_gender(users)
        reads_posts = any(group.source == Source.POSTS for group in self.model.stack.groups)
        described = users.select(
            "user",
            "screen_name",
            "name",
            basis=pl.coalesce(
                left_out,
                pl.when(declared.is_not_null()).then(pl.lit(Basis.DECLARED.value)),
                self._bases(used),
            ),
            declared=pl.when(left_out.is_null()).then(declared),
            stand_in=around.stand_in,
            knows_celebrities=around.count_celebrities(pl.col("kind").is_not_null()) > 0,
            unread=reads_posts & (X.text.token_counts > 0) & ~used[Source.POSTS],
        )
        details = _evidence_used(used, around.stand_in)
        if self.options.explain:
            details = details.hstack(self._explainer.explain(scored, probabilities))
        details = details.select(pl.when(described["basis"].is_in(ESTIMATED)).then(pl.all()))
        content = sketches = np.empty((len(users), 0))
        if self.for_groups:
            content = scored.without_names() if self.names_tell else scored.probabilities()
            sketches = scored.sketch()
        return Scores(described, probabilities, X.name_odds, content, sketches, details)

    def table(self, scores: Scores) -> pl.DataFrame:
        """The rows that `predict` writes."""
        declared = pl.col("declared")
        estimated = pl.lit(pl.Series(scores.having(*ESTIMATED)))
        likeliest = pl.Series(self.classes).gather(scores.probabilities.argmax(axis=1))
        rounded = scores.probabilities.round(_DECIMALS)
        confident = estimated & pl.Series(rounded.max(axis=1) >= self.options.min_confidence)
        label = pl.coalesce(declared, pl.when(confident).then(likeliest), pl.lit(UNKNOWN))
        chances = {
            f"p_{name}": pl.when(estimated).then(pl.Series(column)).otherwise(declared == name)
            for name, column in zip(self.classes, rounded.T, strict=True)
        }
        answers = scores.users.select("user", label.alias(self.target), **chances, basis="basis")
        return answers.hstack(scores.details).hstack(scores.users.select("screen_name", "name"))

    def _bases(self, used: dict[Source, np.ndarray]) -> pl.Expr:
        others = np.any([rows for source, rows in used.items() if source != Source.NAMES], axis=0)
        named = Basis.MODEL if self.basis == Basis.MODEL else Basis.NAMES
        return (
            pl.when(pl.Series(others))
            .then(pl.lit(self.basis.value))
            .when(pl.Series(used[Source.NAMES]))
            .then(pl.lit(named.value))
            .otherwise(pl.lit(Basis.NO_EVIDENCE.value))
        )


def _evidence_used(used: dict[Source, np.ndarray], stand_in: np.ndarray) -> pl.DataFrame:
    """Such as "posts, mentions"."""
    words = [
        pl.when(pl.Series(rows & stand_in & (source == Source.FOLLOWS)))
        .then(pl.lit("mentions"))
        .when(pl.Series(rows))
        .then(pl.lit(source.value))
        for source, rows in used.items()
    ]
    return pl.select(evidence=pl.concat_str(words, separator=", ", ignore_nulls=True))


def prepare(
    model: Model | None,
    corpus: Corpus,
    store: Store | None,
    options: ClassifyOptions,
    notices: Notices,
) -> tuple[Scorer, Iterator[Batch]]:
    """With no model, the bundled one is adapted to the corpus where it can be."""
    if model:
        options = replace(options, last_posts=model.last_posts, min_followers=model.min_followers)
    builder, basis = EvidenceBuilder(corpus, store, options), Basis.MODEL
    accounts = builder.accounts
    if model is None:
        model, basis = adapted(bundled_model(), builder, options, notices), Basis.ADAPTED
    if model is None or model.is_bundled:
        model, basis = model or bundled_model(), Basis.BUNDLED
    elif model.needs_store and not accounts.has_facts:
        raise InputError(
            "This model uses facts about the accounts that users follow, and the store has none. "
            f"Run `entourage enrich` on the corpus, or name the right store with {option('db')}."
        )
    if any(isinstance(group, CelebrityLanguage) for group in model.stack.groups):
        accounts = builder.accounts_with_profiles(model.stack.language)
    return Scorer(model, basis, accounts, options), builder.batches()


def score(scorer: Scorer, batches: Iterable[Batch], notices: Notices) -> Iterator[Scores]:
    """After the last batch, the notices say what the scores rest on."""
    bases, totals = Counter[str](), Counter[str]()
    for scores in run_batches(scorer, batches, scorer.options.scheduler):
        bases.update(dict(scores.users["basis"].value_counts().iter_rows()))
        totals.update(scores.users.select(pl.col(pl.Boolean).sum()).row(0, named=True))
        yield scores

    tally = ", ".join(f"{bases[basis]:,} {basis}" for basis in Basis if bases[basis])
    notices.add(f"Users by basis: {tally}.")
    model, stack = scorer.model, scorer.model.stack
    if scorer.basis == Basis.MODEL:
        notices.add(f"The model's labels came from {model.provenance.label_origin}.")
    elif bases[Basis.BUNDLED]:
        notices.add(
            "The bundled model was used as it is. By default it adapts to a corpus in which "
            f"{FEWEST_OF_A_GENDER} women and as many men have a clear name or pronouns."
        )
    if totals["unread"]:
        notices.add(
            f"Users whose posts were not used, because too few of the words are known, as in a "
            f"language that the model has not learned: {totals['unread']:,}."
        )
    if Source.FOLLOWS in {*stack.borrowed, *(group.source for group in stack.groups)}:
        notices.of_stand_ins(totals["stand_in"])
    reads_store = model.needs_store or scorer.basis == Basis.ADAPTED
    if reads_store and len(scorer.accounts) and not totals["knows_celebrities"]:
        notices.warn(
            "The store knows none of the accounts that these users follow. "
            "`entourage enrich` on this corpus would give the model more to go on."
        )
