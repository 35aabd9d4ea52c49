"""A corpus as the `X` of scikit-learn's estimators, and as a table of named features."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import TypedDict, Unpack

import polars as pl

from ..classify.evidence import Evidence
from ..classify.feature_table import feature_tables
from ..classify.features.registry import groups_named
from ..classify.gathering import Gatherer
from ..classify.options import MOST_COLUMNS, Preset, chosen
from ..classify.provenance import Notices
from ..classify.settings import Settings
from ..classify.text import Language
from ..classify.training import usable_groups
from ..corpus.errors import InputError
from ..corpus.options import CorpusSource, ReadOptions
from ..corpus.popularity import MIN_FOLLOWERS
from ..corpus.reading import read_corpus
from ..corpus.tables import Corpus
from ..db.errors import NoStoreError
from ..db.store import Store
from ..export.tables import check_table_path, write_table
from .stores import Database, opened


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
