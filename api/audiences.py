"""A group's make-up and interests, and how two groups differ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from ..classify.audience import summary
from ..classify.audience.cells import cells_by
from ..classify.audience.estimation import Estimator
from ..classify.audience.interests import Interests
from ..classify.audience.results import Audience, Comparison
from ..classify.audience.sampling import Sampling
from ..classify.audience.summary import ScoredCorpus
from ..classify.audience.validation import known_answers
from ..classify.data.accounts import FollowedAccounts
from ..classify.model.model import Model
from ..classify.options import Notices
from ..classify.predict import prepare
from ..core.choices import Several
from ..corpus.options import CorpusSource, ReadOptions, Table
from ..corpus.reading import read_corpus
from .classify import (
    CorpusKeywords,
    ModelSource,
    loaded_model,
    name_of,
    opened_corpus,
    parse_options,
)
from .reports import show_as_reports

show_as_reports(Audience, Comparison)


class AudienceKeywords(CorpusKeywords, total=False):
    scheduler: str | None


def audience(
    corpus: CorpusSource,
    model: ModelSource = None,
    *,
    by: Several = None,
    validation: CorpusSource | None = None,
    **keywords: Unpack[AudienceKeywords],
) -> Audience:
    """The group's shares with 95% intervals, and what it follows.

    `by` names columns of the users or the posts to break it down by. `validation` is a table of
    `user` and `gender` for a random sample of the group.
    """
    return summary.summarise(_scored(corpus, loaded_model(model), by, validation, keywords))


def compare(
    a: CorpusSource,
    b: CorpusSource,
    model: ModelSource = None,
    *,
    by: Several = None,
    **keywords: Unpack[AudienceKeywords],
) -> Comparison:
    """Two audiences: the difference in their shares, their overlap, and what sets each apart."""
    loaded = loaded_model(model)
    first = _scored(a, loaded, by, None, keywords)
    second = _scored(b, loaded, by, None, keywords, like=first.estimator.scorer.accounts)
    return summary.compare(first, second)


def _scored(
    corpus: CorpusSource,
    model: Model | None,
    by: Several,
    validation: CorpusSource | None,
    keywords: AudienceKeywords,
    like: FollowedAccounts | None = None,
) -> ScoredCorpus:
    options, notices, survey = parse_options(keywords, AudienceKeywords), Notices(), None
    if validation is not None:
        reading = replace(keywords.get("reading") or ReadOptions(), table=Table.USERS, columns={})
        survey = read_corpus(validation, reading).users
    if isinstance(corpus, Sequence) and not isinstance(corpus, str) and len(corpus) > 1:
        notices.add(
            f"The {len(corpus)} inputs are pooled as one audience. To set two audiences side by "
            "side, use `entourage compare`."
        )
    with opened_corpus(corpus, keywords) as (read, store):
        cells = cells_by(read, by)
        scorer, batches = prepare(model, read, store, options, notices)
        answers = known_answers(read.users, survey, scorer.target, notices)
        scores, around = summary.score_everyone(scorer, batches, notices)
    estimator = Estimator(scorer, scores, around.follows, answers, Sampling.of(read))
    interests = Interests.of(around, read.users, like)
    return ScoredCorpus(name_of(corpus), read.users, estimator, interests, cells, notices)
