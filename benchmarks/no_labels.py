"""How accurate `predict` is with no labels and no model.

python -m benchmarks.no_labels [held_out few_labels unseen]

Choose settings by the first two alone: `unseen` scores the test sets, only to report.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from entourage import api
from entourage.classify.evaluation.measures import HeldOut
from entourage.classify.features.registry import GROUPS

from .classification_data import (
    CONGRESS,
    LASTFM,
    NO_STORE,
    PAN_TEST,
    PAN_TRAIN,
    congress_store,
    model_labelled_store,
)
from .harness import DATA, report
from .held_out import FOLDS, fold_of, part_of, shipped_without

_CLASSES = ["female", "male"]
_COLUMNS = ["Data", "Users", "Names alone", "Bundled", "Adapted (default)", "Calibration error"]
_read = cache(api.read)


def _answers(corpus: api.Corpus, db: Path) -> pl.DataFrame:
    """Each user's label, and their probability of female by each route."""
    unlabelled = replace(corpus, users=corpus.users.with_columns(gender=pl.lit(None, pl.String)))
    named = api.Corpus(unlabelled.users.with_columns(bio=pl.lit(None, pl.String)))
    routes = {
        "names": (named, None),
        "bundled": (unlabelled, "bundled"),
        "default": (unlabelled, None),
    }
    found = {name: api.predict(*route, db=db)["p_female"] for name, route in routes.items()}
    return corpus.users.select("gender", **found)


def _outcome(labels: pl.Series, p_female: pl.Series) -> HeldOut:
    p = p_female.fill_null(0.5).to_numpy()
    truth = (labels == "male").cast(int).to_numpy()
    return HeldOut(_CLASSES, truth, np.c_[p, 1 - p], p != 0.5, seed=0)


def _balanced(labels: pl.Series, p_female: pl.Series) -> float:
    """A user with no answer counts as a coin toss."""
    lean = (p_female.fill_null(0.5) - 0.5).sign() * labels.replace_strict(_CLASSES, [1, -1])
    return float(
        np.mean([(lean.filter(labels == each).to_numpy().mean() + 1) / 2 for each in _CLASSES])
    )


def _row(name: str, answers: pl.DataFrame) -> list[str]:
    labels = answers["gender"]
    scores = [
        f"{_balanced(labels, answers[route]):.1%}" for route in ("names", "bundled", "default")
    ]
    _, error = _outcome(labels, answers["default"]).calibration(np.array([0.5, 0.5]))
    return [name, f"{len(answers):,}", *scores, f"{error:.1%}"]


def _with_screen_names(corpus: api.Corpus, fold: int) -> api.Corpus:
    """Each user is given a real screen name of their gender from this fold."""
    named = _read(DATA / "screen-names").users
    pools = named.filter(fold_of(named) == fold).partition_by("gender", as_dict=True)
    random = np.random.default_rng(fold)
    drawn = [random.choice(pools[label,]["screen_name"]) for label in corpus.users["gender"]]
    return replace(corpus, users=corpus.users.with_columns(screen_name=pl.Series(drawn, dtype=str)))


def _held_out_parts(fold: int) -> Iterator[tuple[str, api.Corpus, Path]]:
    def part(path: Path, *conditions: pl.Expr) -> api.Corpus:
        users = _read(path).users
        return part_of(_read(path), users.filter(fold_of(users) == fold, *conditions))

    for source in ("survey", "photos"):
        yield f"Profiles, {source}", part(DATA / "profiles", pl.col("source") == source), NO_STORE
    yield "PAN 2017 Spanish", part(DATA / "pan17-es"), NO_STORE
    yield "PAN 2018 training set", part(PAN_TRAIN), NO_STORE
    yield "The same with screen names", _with_screen_names(part(PAN_TRAIN), fold), NO_STORE
    yield "Last.fm, follows alone", part(LASTFM), model_labelled_store()
    yield (
        "Last.fm with screen names",
        _with_screen_names(part(LASTFM), fold),
        model_labelled_store(),
    )


def held_out() -> None:
    found = defaultdict(list)
    for fold in range(FOLDS):
        with shipped_without(fold):
            for name, corpus, db in _held_out_parts(fold):
                found[name].append(_answers(corpus, db))
    rows = [_row(name, pl.concat(parts)) for name, parts in found.items()]
    report(f"Data that the weights learn from, by {FOLDS}-fold cross-validation", _COLUMNS, rows)


def few_labels() -> None:
    """Last.fm users, trained on some of one fold's and more of the others', scored on the rest."""
    corpus, rows = _read(LASTFM), []
    stores = model_labelled_store(), NO_STORE
    for size in (0, 100, 265, 1000, len(corpus.users)):
        scores = defaultdict(list)
        for fold in range(FOLDS):
            own = corpus.users.filter(fold_of(corpus.users) == fold).sample(
                fraction=1, shuffle=True, seed=0
            )
            others = corpus.users.filter(fold_of(corpus.users) != fold)
            train, test = (own[:size], own[1000:]) if size <= 1000 else (others, own)
            # With every label the training users are the bundled model's own, so it is left out.
            features = None if size <= 1000 else list(GROUPS)
            with shipped_without(fold):
                for db in stores:
                    model = (
                        api.train(part_of(corpus, train), features=features, db=db)
                        if size
                        else None
                    )
                    p_female = api.predict(part_of(corpus, test), model, db=db)["p_female"]
                    scores[db].append(_balanced(test["gender"], p_female))
        labels = f"{size:,}" if size <= 1000 else "All, four fifths at a time"
        rows.append([labels, *(f"{np.mean(scores[db]):.1%}" for db in stores)])
    report("Last.fm with few labels", ["Labels", "With the store", "Without"], rows)


def unseen() -> None:
    pan_2015 = DATA / "pan15"
    sets = {
        "PAN 2018 test": (PAN_TEST, NO_STORE),
        "PAN 2018 test, with the store": (PAN_TEST, model_labelled_store()),
        "PAN 2015 English test": (pan_2015 / "en-test.zip", NO_STORE),
        "PAN 2015 Spanish test": (pan_2015 / "es-test.zip", NO_STORE),
        "US Congress": (CONGRESS, congress_store()),
        "Bundestag": (DATA / "bundestag", NO_STORE),
    }
    rows = [_row(name, _answers(_read(path), db)) for name, (path, db) in sets.items()]
    with shipped_without(0):
        named = _answers(_with_screen_names(_read(PAN_TEST), 0), NO_STORE)
    rows.insert(2, _row("PAN 2018 test with screen names", named))
    report("Data that no weight was learned from", _COLUMNS, rows)


if __name__ == "__main__":
    sections = {each.__name__: each for each in (held_out, few_labels, unseen)}
    for section in sys.argv[1:] or sections:
        sections[section]()
