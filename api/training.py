"""Training a classifier, and measuring how good one would be."""

import os
from collections.abc import Iterable
from typing import Unpack

from ..classify.evaluation import evaluation
from ..classify.evaluation.results import Evaluation
from ..classify.evaluation.splits import cross_validation, held_out_corpus
from ..classify.model import Model
from ..classify.model_file import write_model
from ..classify.options import FOLDS, GENDER, Preset
from ..classify.priors import Prior
from ..classify.provenance import Notices
from ..classify.training import Recipe, Training
from ..corpus.options import CorpusSource
from ..export.atomic import atomic_path, check_writable
from .gathering import EvidenceOptions, evidence, name_of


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
