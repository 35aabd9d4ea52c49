"""Estimates for each user, and for an audience as a whole."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias, Unpack

import polars as pl

from ..classify.audience.interests import Interests
from ..classify.audience.results import Audience
from ..classify.audience.summary import known_answers, summarise
from ..classify.labels import column_named
from ..classify.model import Model
from ..classify.model_file import read_model
from ..classify.prediction import batches_for, score
from ..classify.priors import Prior, class_shares
from ..classify.provenance import Notices
from ..classify.scoring import Scorer, Scores
from ..corpus.errors import InputError
from ..corpus.options import CorpusSource, ReadOptions, Table
from ..corpus.reading import read_corpus
from ..corpus.tables import Corpus
from ..export.tables import check_table_path, write_table
from .gathering import CorpusOptions, check_options, corpus_and_store, name_of

ModelSource: TypeAlias = Model | str | os.PathLike[str] | None


class PredictOptions(CorpusOptions, total=False):
    prior: Prior | None
    """By default the classes are taken as equally common."""
    min_confidence: float
    explain: bool
    scheduler: str | None
    """The address of a Dask scheduler to run on."""


def predict(
    corpus: CorpusSource, model: ModelSource = None, **options: Unpack[PredictOptions]
) -> pl.DataFrame:
    """A row a user: `user`, `gender`, `p_female`, `p_male`, `basis` and `evidence`.

    With no model, it goes by names and declared pronouns.
    """
    return pl.concat(_predictions(corpus, model, options))


def write_predictions(
    corpus: CorpusSource,
    output: str | os.PathLike[str],
    model: ModelSource = None,
    **options: Unpack[PredictOptions],
) -> int:
    """Stream the rows of `predict` to a file, in bounded memory, and return their number."""
    check_table_path(output)
    return write_table(_predictions(corpus, model, options), output)


def audience(
    corpus: CorpusSource,
    model: ModelSource = None,
    *,
    by: str | None = None,
    validation: CorpusSource | None = None,
    scheduler: str | None = None,
    **options: Unpack[CorpusOptions],
) -> Audience:
    """The group's shares, corrected for the classifier's errors, with 95% intervals.

    `validation` is a table of `user` and `gender` for a random sample of the group.
    """
    check_options(options, CorpusOptions)
    scorer, notices, interests = Scorer(_loaded(model)), Notices(), Interests()
    survey = None
    if validation is not None:
        reading = replace(options.get("reading") or ReadOptions(), table=Table.USERS, columns={})
        survey = read_corpus(validation, reading).users
    with corpus_and_store(corpus, options) as (read, store):
        values = column_named(read.users, by, "--by") if by else None
        answers = known_answers(read.users, survey, scorer.target, notices)
        batches = interests.tallying(batches_for(scorer.model, read, store, options.get("as_of")))
        scores = Scores.concat(list(score(scorer, batches, notices, scheduler)))
    return summarise(scorer, scores, answers, values, interests.table(), name_of(corpus), notices)


def _predictions(
    corpus: CorpusSource, model: ModelSource, options: PredictOptions
) -> Iterator[pl.DataFrame]:
    check_options(options, PredictOptions)
    min_confidence = options.get("min_confidence", 0)
    if not 0 <= min_confidence <= 1:
        raise InputError("--min-confidence must be between 0 and 1, such as 0.8.")
    scorer = Scorer(_loaded(model), options.get("prior"), options.get("explain", False))
    class_shares(scorer.prior, scorer.classes)
    with corpus_and_store(corpus, options) as (read, store):
        needed = read if scorer.model else Corpus(read.users)
        batches = batches_for(scorer.model, needed, store, options.get("as_of"))
        for scores in score(scorer, batches, Notices(), options.get("scheduler")):
            yield scorer.table(scores, min_confidence)


def _loaded(model: ModelSource) -> Model | None:
    return model if model is None or isinstance(model, Model) else read_model(model)
