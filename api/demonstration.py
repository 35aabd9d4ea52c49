"""The whole flow, offline, on the bundled example."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..classify.evaluation.results import Evaluation
from ..core.errors import InputError
from ..corpus.reading import read_corpus
from ..enrich.run import Summary
from .classify import evaluate, predict, train
from .enrichment import enrich
from .example.writing import write_example
from .query import celebrities

_FOLDS = 3


@dataclass(frozen=True)
class Demo:
    """The users are synthetic, so no figure here says anything about real ones."""

    enrichment: Summary
    celebrities: pl.DataFrame
    evaluation: Evaluation
    predictions: pl.DataFrame
    """For the users who have no label."""


def demo(save: str | os.PathLike[str] | None = None) -> Demo:
    """Enrich, evaluate, train and predict in a temporary folder.

    `save` names a folder for the example's files, none of which may exist yet.
    """
    with tempfile.TemporaryDirectory(prefix="entourage-demo-") as name:
        folder = Path(name)
        write_example(folder)
        if save is not None:
            _check_free(Path(save), [each.name for each in folder.iterdir()])
            write_example(Path(save))
        db, corpus = folder / "demo.db", read_corpus(folder / "corpus")
        enrichment = enrich(
            corpus,
            db=db,
            wikidata_dump=folder / "wikidata.json",
            wikipedia_dump=folder / "wikipedia.xml",
        )
        evaluation = evaluate(corpus, db=db, preset="paper", ablation=True, folds=_FOLDS)
        predictions = predict(corpus, train(corpus, db=db), db=db)
        unlabelled = corpus.users["gender"].is_null()
        return Demo(enrichment, celebrities(db=db), evaluation, predictions.filter(unlabelled))


def _check_free(folder: Path, names: list[str]) -> None:
    for path in (folder / name for name in sorted(names)):
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and the demo overwrites nothing. Name a new folder.")
