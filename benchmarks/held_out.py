"""The shipped weights, trained again without a fifth of their users so that those can be scored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import polars as pl

from entourage import api
from entourage.classify.data.builder import with_name_odds
from entourage.classify.matrices import text_digests
from entourage.classify.model import file
from entourage.classify.names import gender
from entourage.classify.persons import detection
from training import bundled, names, persons

from .harness import DATA, WORK

FOLDS = 5

_first_stage = cache(lambda: names.first_stage(DATA))
_evidence = cache(lambda: bundled.read_evidence(DATA))


def fold_of(users: pl.DataFrame) -> pl.Series:
    """By the screen name where there is one, since some accounts are in several data sets."""
    known = [pl.col(name) for name in ("screen_name", "user", "name") if name in users.columns]
    # Training puts a set's name before each user.
    key = pl.coalesce(known).str.to_lowercase().str.replace(r"^\S+ (\S+)$", "$1")
    return pl.Series(text_digests(users.select(key).to_series()) // 7 % FOLDS)


@contextmanager
def shipped_without(fold: int) -> Iterator[None]:
    """Within the block, Entourage has learned nothing from this fold's users.

    The weights are kept in WORK. Delete them after a change to the training.
    """
    folder = WORK / f"without-fold-{fold}"
    folder.mkdir(exist_ok=True)
    with ExitStack() as patches:
        patches.callback(gender.shipped_model.cache_clear)
        if not (path := folder / "names.npz").exists():
            users = names.labelled_users(DATA)
            names.fit(_first_stage(), users.filter(fold_of(users) != fold)).save(path)
        patches.enter_context(patch.object(gender, "WEIGHTS", path))
        gender.shipped_model.cache_clear()

        patches.callback(detection.shipped_model.cache_clear)
        if not (path := folder / "persons.npz").exists():
            users = persons.labelled_users(DATA)
            users = users.filter(fold_of(users) != fold)
            persons.fit(users, users["organisation"].to_numpy()).save(path)
        patches.enter_context(patch.object(detection, "WEIGHTS", path))
        detection.shipped_model.cache_clear()

        if not (path := folder / "gender.model").exists():
            X = _evidence()
            X = X[(fold_of(X.users) != fold).to_numpy()]
            api.save_model(bundled.fit(replace(X, users=with_name_odds(X.users))), path)
        patches.enter_context(patch.object(file, "BUNDLED_MODEL", path))
        yield


def part_of(corpus: api.Corpus, users: pl.DataFrame) -> api.Corpus:
    theirs = pl.col("user").is_in(users["user"].implode())
    return api.Corpus(users, corpus.posts.filter(theirs), corpus.follows.filter(theirs))
