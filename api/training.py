"""Training a model and measuring how good one would be: the calls that need scikit-learn."""

from typing import Unpack

from ..classify.estimators import GROUPS as GROUPS
from ..classify.estimators import Classifier as Classifier
from ..classify.evaluation import evaluation, splits
from ..classify.evaluation.evaluation import Evaluation
from ..classify.model.model import Model
from ..classify.options import Notices, Prior
from ..classify.train import Training, groups_for
from ..core.choices import Several
from ..corpus.options import CorpusSource, PathSource
from .classify import FeatureKeywords, evidence_of, name_of, parse_options, save_model
from .outputs import check_output
from .reports import show_as_reports

show_as_reports(Evaluation)


class TrainKeywords(FeatureKeywords, total=False):
    target: str
    labels_from: Several
    """"names", "pronouns" or both label users by their own profiles, in place of `target`."""
    group_by: str | None
    """Users with the same value in this column stay in one fold."""
    seed: int


class EvaluateKeywords(TrainKeywords, total=False):
    folds: int
    ablation: bool
    """Adds the papers' tables."""
    by: str | None
    """Adds error rates for each value of this column."""
    prior: Prior | None


def train(
    corpus: CorpusSource, model: PathSource | None = None, **keywords: Unpack[TrainKeywords]
) -> Model:
    """Fit a model to the labelled users, and save it if `model` names a file."""
    options = parse_options(keywords, TrainKeywords)
    groups_for(options)
    if model is not None:
        check_output(model, corpus, options.lexicon)
    X = evidence_of(corpus, keywords, options)
    trained = Training.prepare(X, options, name_of(corpus), Notices()).model()
    if model is not None:
        save_model(trained, model)
    return trained


def evaluate(
    corpus: CorpusSource, *, test: CorpusSource | None = None, **keywords: Unpack[EvaluateKeywords]
) -> Evaluation:
    """Cross-validate what `train` would fit, or train on `corpus` and score `test`."""
    options, notices = parse_options(keywords, EvaluateKeywords), Notices()
    groups_for(options)
    X = evidence_of(corpus, keywords, options)
    training = Training.prepare(X, options, name_of(corpus), notices)
    if test is None:
        return evaluation.evaluate(training, splits.cross_validation(training, notices), notices)
    tested = evidence_of(test, keywords, options)
    training, split = splits.held_out_corpus(training, tested, name_of(test), notices)
    return evaluation.evaluate(training, split, notices)
