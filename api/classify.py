"""Training, evaluating and applying a classifier."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

import polars as pl

from ..classify.audience.interests import Interests
from ..classify.audience.results import Audience
from ..classify.audience.summary import known_answers, summarise
from ..classify.evaluation import evaluation
from ..classify.evaluation.results import Evaluation
from ..classify.evaluation.splits import cross_validation, held_out_corpus
from ..classify.evidence import Evidence
from ..classify.feature_table import feature_tables
from ..classify.features.registry import groups_named
from ..classify.gathering import Gatherer
from ..classify.labels import column_named
from ..classify.model import Model
from ..classify.model_file import read_model, write_model
from ..classify.options import FOLDS, GENDER, MOST_COLUMNS, Preset, chosen
from ..classify.prediction import batches_for, score
from ..classify.priors import Prior, class_shares
from ..classify.provenance import Notices
from ..classify.scoring import Scorer, Scores
from ..classify.settings import Settings
from ..classify.text import Language
from ..classify.training import Recipe, Training, usable_groups
from ..core.errors import InputError, NoStoreError
from ..core.platforms import MIN_FOLLOWERS
from ..corpus.options import CorpusSource, ReadOptions, Table
from ..corpus.reading import read_corpus
from ..corpus.tables import Corpus
from ..db.store import Database, Store, opened
from ..export import reports
from ..export.atomic import atomic_path, check_writable
from ..export.reports import check_report_path as check_report_path
from ..export.tables import check_table_path, write_table


class CorpusOptions(TypedDict, total=False):
    db: Database
    reading: ReadOptions | None
    as_of: date | None
    """When celebrities' ages are taken. By default the corpus's last post, else today."""


class EvidenceOptions(CorpusOptions, total=False):
    preset: Preset | str
    lexicon: str | os.PathLike[str] | None
    """A LIWC `.dic` file to use in place of the open lexicon."""
    last_posts: int | None
    min_followers: int


def evidence(corpus: CorpusSource, **options: Unpack[EvidenceOptions]) -> Evidence:
    """The `X` for `Classifier` and the feature groups. Labels are columns of its `users`."""
    check_options(options, EvidenceOptions)
    preset = chosen(Preset, options.get("preset", Preset.DEFAULT), "--preset")
    settings = Settings.checked(
        preset, options.get("last_posts"), options.get("min_followers", MIN_FOLLOWERS)
    )
    language = Language.english(options.get("lexicon"))
    with corpus_and_store(corpus, options) as (read, store):
        return Gatherer(read, store, settings, options.get("as_of")).everything(language)


def features(
    corpus: CorpusSource,
    *,
    features: str | Iterable[str] | None = None,
    most_columns: int = MOST_COLUMNS,
    **options: Unpack[EvidenceOptions],
) -> pl.DataFrame:
    """A row a user, with columns named `group:feature`.

    A group with a vocabulary, such as `ngrams`, gives its `most_columns` commonest terms.
    """
    return pl.concat(_feature_tables(corpus, features, most_columns, options))


def write_features(
    corpus: CorpusSource,
    output: str | os.PathLike[str],
    *,
    features: str | Iterable[str] | None = None,
    most_columns: int = MOST_COLUMNS,
    **options: Unpack[EvidenceOptions],
) -> int:
    """Write the table of `features` to a file, and return its number of rows."""
    check_table_path(output)
    return write_table(_feature_tables(corpus, features, most_columns, options), output)


def _feature_tables(
    corpus: CorpusSource,
    names: str | Iterable[str] | None,
    most_columns: int,
    options: EvidenceOptions,
) -> Iterator[pl.DataFrame]:
    groups = groups_named(names, chosen(Preset, options.get("preset", Preset.DEFAULT), "--preset"))
    X = evidence(corpus, **options)
    return feature_tables(X, usable_groups(groups, X, Notices()), most_columns)


@contextmanager
def corpus_and_store(
    corpus: CorpusSource, options: CorpusOptions
) -> Iterator[tuple[Corpus, Store | None]]:
    """Classification can do without a store, but not without users."""
    with ExitStack() as stack:
        try:
            store = stack.enter_context(opened(options.get("db")))
        except NoStoreError as error:
            store = None
            if options.get("db"):
                Notices().warn(str(error))
        read = read_corpus(corpus, options.get("reading"))
        if read.users.is_empty():
            raise InputError(f"There are no users in {name_of(corpus)}.")
        yield read, store


def check_options(given: Mapping[str, object], known: type) -> None:
    """Python does not check keywords against a TypedDict, so a misspelt one would be ignored."""
    if unknown := given.keys() - known.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")


def name_of(corpus: CorpusSource) -> str:
    """For reports, which are passed on, and so do not show folders."""
    if isinstance(corpus, str | os.PathLike):
        return "standard input" if corpus == "-" else Path(corpus).resolve().name
    return ", ".join(map(name_of, corpus)) if isinstance(corpus, Sequence) else "a table in memory"


def train(
    corpus: CorpusSource,
    model: str | os.PathLike[str] | None = None,
    *,
    features: str | Iterable[str] | None = None,
    target: str = GENDER,
    labels_from: str | Iterable[str] = (),
    group_by: str | None = None,
    seed: int = 0,
    **options: Unpack[EvidenceOptions],
) -> Model:
    """Fit a model, and save it if `model` names a file.

    Labels are the `target` column, or with `labels_from="names,pronouns"` the users' own profiles.
    """
    if model is not None:
        check_writable(model)
    preset = options.get("preset", Preset.DEFAULT)
    recipe = Recipe.checked(preset, features, target, labels_from, seed)
    X = evidence(corpus, **options)
    trained = Training.prepare(X, recipe, name_of(corpus), Notices(), group_by).model()
    if model is not None:
        save_model(trained, model)
    return trained


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    with atomic_path(path) as temporary:
        write_model(model, temporary)


def evaluate(
    corpus: CorpusSource,
    *,
    test: CorpusSource | None = None,
    folds: int = FOLDS,
    ablation: bool = False,
    by: str | None = None,
    prior: Prior | None = None,
    features: str | Iterable[str] | None = None,
    target: str = GENDER,
    labels_from: str | Iterable[str] = (),
    group_by: str | None = None,
    seed: int = 0,
    **options: Unpack[EvidenceOptions],
) -> Evaluation:
    """Cross-validate what `train` would fit, or train on `corpus` and score `test`.

    Users with the same value of `group_by` stay in one fold. `by` adds error rates for each value
    of a column, and `ablation` the papers' tables.
    """
    preset = options.get("preset", Preset.DEFAULT)
    recipe = Recipe.checked(preset, features, target, labels_from, seed)
    notices = Notices()
    X = evidence(corpus, **options)
    training = Training.prepare(X, recipe, name_of(corpus), notices, group_by)
    if test is None:
        splits = cross_validation(training, folds, notices)
    else:
        tested = evidence(test, **options)
        training, splits = held_out_corpus(training, tested, name_of(test), notices)
    return evaluation.evaluate(training, splits, notices, ablation=ablation, prior=prior, by=by)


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


def write_report(result: Evaluation | Audience, path: str | os.PathLike[str]) -> None:
    """Write one self-contained page that states its data, method and limits, and names no user."""
    kind = "evaluation" if isinstance(result, Evaluation) else "audience"
    reports.write_report(kind, result.to_dict(), path)
