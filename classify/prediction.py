"""Scoring a whole corpus, a batch at a time."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np

from ..core.errors import InputError
from ..corpus.tables import Corpus
from ..db.store import Store
from .features.base import Source
from .features.celebrity_language import CelebrityLanguage
from .gathering import NO_PROFILES, Batch, Gatherer
from .likeness import unlike_content
from .model import Model
from .options import Basis
from .provenance import Notices
from .scoring import Scorer, Scores
from .settings import Settings
from .workers import run_batches

_USERS_COMPARED = 10_000


def batches_for(
    model: Model | None, corpus: Corpus, store: Store | None, as_of: date | None
) -> Iterator[Batch]:
    gatherer = Gatherer(corpus, store, model.settings if model else Settings(), as_of)
    if model is None:
        return gatherer.batches()
    if model.needs_store and not gatherer.facts.available:
        raise InputError(
            "This model uses facts about the accounts that users follow, and the store has none. "
            "Run `entourage enrich` on the corpus, or name the right store with --db."
        )
    profiled = any(isinstance(group, CelebrityLanguage) for group in model.classifier.groups)
    return gatherer.batches(
        gatherer.celebrity_profiles(model.language) if profiled else NO_PROFILES
    )


def score(
    scorer: Scorer, batches: Iterator[Batch], notices: Notices, scheduler: str | None = None
) -> Iterator[Scores]:
    """After the last batch, the notices say what the scores rest on."""
    bases, stand_ins, informed = Counter[str](), 0, 0
    sample: list[np.ndarray] = []
    for scores in run_batches(scorer, batches, scheduler):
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
        if scorer.explain:
            notices.warn("--explain has nothing to add to `basis` without a model.")
        return
    notices.add(f"The model's labels came from {model.provenance.label_origin}.")
    if any(group.source == Source.FOLLOWS for group in model.classifier.groups):
        notices.of_stand_ins(stand_ins)
    if reason := unlike_content(np.concatenate(sample), model.classifier):
        notices.warn(f"The probabilities may mislead for these users. {reason}")
    if model.needs_store and not informed:
        notices.warn(
            "The store knows none of the accounts that these users follow. "
            "`entourage enrich` on this corpus would give the model more to go on."
        )
