"""A corpus's evidence and features, and estimates for its users and for it as a whole."""

# Some types here are imported only for checkers, and these annotations are read at run time.
from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import polars as pl

from ..classify.data.builder import EvidenceBuilder
from ..classify.data.evidence import Evidence
from ..classify.data.text import Language
from ..classify.features.registry import feature_tables, groups_named, usable_groups
from ..classify.model.file import bundled_model, read_model, write_model
from ..classify.model.model import Model
from ..classify.options import BUNDLED, ClassifyOptions, Notices, Prior
from ..classify.predict import prepare, score
from ..core import defaults
from ..core.choices import Several
from ..core.errors import InputError, NoStoreError, option
from ..corpus.options import CorpusSource, PathSource, ReadOptions
from ..corpus.reading import read_corpus
from ..corpus.tables import Corpus
from ..export.atomic import atomic_path
from ..export.tables import write_table
from .outputs import check_output, check_table_output

if TYPE_CHECKING:
    from ..db.store import Database, Store

type ModelSource = Model | PathSource | None


class CorpusKeywords(TypedDict, total=False):
    db: Database
    reading: ReadOptions | None
    as_of: date | None
    """When celebrities' ages are taken. By default the corpus's last post, else today."""


class EvidenceKeywords(CorpusKeywords, total=False):
    preset: str
    lexicon: PathSource | None
    """A LIWC `.dic` file to use in place of the open lexicon."""
    last_posts: int | None
    min_followers: int


class FeatureKeywords(EvidenceKeywords, total=False):
    features: Several


class PredictKeywords(CorpusKeywords, total=False):
    prior: Prior | None
    """By default the classes are taken as equally common."""
    min_confidence: float
    explain: bool
    scheduler: str | None
    """The address of a Dask scheduler to run on."""


def evidence(corpus: CorpusSource, **keywords: Unpack[EvidenceKeywords]) -> Evidence:
    """The `X` for `Classifier` and the feature groups. Labels are columns of its `users`."""
    return evidence_of(corpus, keywords, parse_options(keywords, EvidenceKeywords))


def features(
    corpus: CorpusSource,
    *,
    most_columns: int = defaults.MOST_COLUMNS,
    **keywords: Unpack[FeatureKeywords],
) -> pl.DataFrame:
    """A row a user, with columns named `group:feature`.

    A group with a vocabulary, such as `ngrams`, gives its `most_columns` commonest terms.
    """
    return pl.concat(_feature_tables(corpus, most_columns, keywords))


def write_features(
    corpus: CorpusSource,
    output: PathSource,
    *,
    most_columns: int = defaults.MOST_COLUMNS,
    **keywords: Unpack[FeatureKeywords],
) -> int:
    """Write the table of `features` to a file, and return its number of rows."""
    check_table_output(output, corpus, keywords.get("lexicon"))
    return write_table(_feature_tables(corpus, most_columns, keywords), output)


def save_model(model: Model, path: PathSource) -> None:
    check_output(path)
    with atomic_path(path) as temporary:
        write_model(model, temporary)


def predict(
    corpus: CorpusSource, model: ModelSource = None, **keywords: Unpack[PredictKeywords]
) -> pl.DataFrame:
    """A row a user: `user`, `gender`, `p_female`, `p_male`, `basis`, `evidence` and their names.

    With no model, the bundled one is adapted to the corpus. "bundled" uses it as it is.
    """
    return pl.concat(_predictions(corpus, model, keywords))


def write_predictions(
    corpus: CorpusSource,
    output: PathSource,
    model: ModelSource = None,
    **keywords: Unpack[PredictKeywords],
) -> int:
    """Stream the rows of `predict` to a file, in bounded memory, and return their number."""
    check_table_output(output, corpus, model)
    return write_table(_predictions(corpus, model, keywords), output)


def parse_options(keywords: Mapping[str, Any], allowed: type) -> ClassifyOptions:
    # Python does not check keywords against a TypedDict, so a misspelt one would be ignored.
    if unknown := keywords.keys() - allowed.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")
    own = {name: value for name, value in keywords.items() if name not in ("db", "reading")}
    return ClassifyOptions.parse(**own)


def evidence_of(
    corpus: CorpusSource, keywords: CorpusKeywords, options: ClassifyOptions
) -> Evidence:
    language = Language.english(options.lexicon)
    with opened_corpus(corpus, keywords) as (read, store):
        return EvidenceBuilder(read, store, options).evidence(language)


def _feature_tables(
    corpus: CorpusSource, most_columns: int, keywords: FeatureKeywords
) -> Iterator[pl.DataFrame]:
    if most_columns < 1:
        raise InputError(f"{option('most_columns')} must be at least 1.")
    options = parse_options(keywords, FeatureKeywords)
    groups = groups_named(options.features, options.preset)
    X = evidence_of(corpus, keywords, options)
    return feature_tables(X, usable_groups(groups, X, Notices()), most_columns)


def _predictions(
    corpus: CorpusSource, model: ModelSource, keywords: PredictKeywords
) -> Iterator[pl.DataFrame]:
    options, loaded = parse_options(keywords, PredictKeywords), loaded_model(model)
    options.class_shares((loaded or bundled_model()).provenance.class_counts)
    with opened_corpus(corpus, keywords) as (read, store):
        scorer, batches = prepare(loaded, read, store, options, notices := Notices())
        yield from map(scorer.table, score(scorer, batches, notices))


def loaded_model(model: ModelSource) -> Model | None:
    if model is None or isinstance(model, Model):
        return model
    return bundled_model() if model == BUNDLED else read_model(model)


@contextmanager
def opened_corpus(
    corpus: CorpusSource, keywords: CorpusKeywords
) -> Iterator[tuple[Corpus, Store | None]]:
    """Classification can do without a store, but not without users."""
    with ExitStack() as stack:
        store, db = None, keywords.get("db")
        if db or os.environ.get(defaults.STORE_VARIABLE) or Path(defaults.STORE_FILE).exists():
            from ..db.store import opened  # SQLAlchemy would be a fifth of a small run.

            try:
                store = stack.enter_context(opened(db))
            except NoStoreError as error:
                Notices().warn(str(error))
        read = read_corpus(corpus, keywords.get("reading"))
        if read.users.is_empty():
            raise InputError(f"There are no users in {name_of(corpus)}.")
        yield read, store


def name_of(corpus: CorpusSource) -> str:
    """For reports, which are passed on, and so do not show folders."""
    if isinstance(corpus, str | os.PathLike):
        return "standard input" if corpus == "-" else Path(corpus).resolve().name
    if isinstance(corpus, Sequence):
        return ", ".join(map(name_of, corpus))
    return "a table in memory"
