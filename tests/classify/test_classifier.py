import pickle

import numpy as np
import polars as pl
import pytest
from scipy.optimize import check_grad
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from entourage import api
from entourage.classify.model import fitting, stacker
from entourage.classify.model.stacker import CALIBRATED, RAW, RIVAL, Targets, loss_function
from tests.support.people import even, people, trained


def labelled(tables):
    X = api.evidence(tables)
    return X, X.users["gender"].to_numpy()


def accuracy(probabilities, y):
    return ((probabilities[:, 0] > 0.5) == (y == "female")).mean()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_class_is_found_as_often_however_rare(preset):
    words = ["mother", "football", "sister", "goal", "the", "and"]
    taught, scored = (
        labelled(people({"female": 40, "male": 360}, words=words, posts=3, lean=0.4, seed=seed))
        for seed in (1, 2)
    )
    X, y = scored
    right = api.Classifier(preset=preset).fit(*taught).predict(X) == y
    assert right[y == "female"].mean() >= 0.7
    assert right[y == "male"].mean() > 0.7


def test_useless_groups_do_not_drag_down_a_strong_one():
    def with_noise(seed):
        return labelled(
            even(400, seed=seed) | {"follows": even(400, follows=9, lean=0, seed=seed)["follows"]}
        )

    everything, strong = (api.Classifier(each).fit(*with_noise(1)) for each in (None, ["ngrams"]))
    scored = with_noise(2)
    assert len(everything.stack_.groups) > 3
    assert everything.score(*scored) > strong.score(*scored) - 0.015


def test_noise_gives_chance_and_no_confidence():
    results = [api.evaluate(even(200, lean=0, follows=5, seed=n), folds=3) for n in range(3)]
    assert 0.42 < np.mean([each.accuracy for each in results]) < 0.58
    assert np.mean([each.predictions["p_female"].std() for each in results]) < 0.08


@pytest.mark.parametrize(("posts", "follows"), [(12, 8), (1, 0), (3, 0), (0, 8)])
def test_confidence_is_earned_with_little_or_partial_evidence(posts, follows):
    X, y = labelled(even(1500, posts=posts, follows=follows, seed=5))
    probabilities = trained().stack.probabilities(X)
    assert accuracy(probabilities, y) > 0.55
    assert -0.07 < probabilities.max(axis=1).mean() - accuracy(probabilities, y) < 0.045


def test_a_training_set_cut_into_blocks_learns_as_well(monkeypatch):
    monkeypatch.setattr(fitting, "BLOCK_USERS", 250)
    blocks = api.Classifier().fit(*labelled(even(600, follows=8)))
    X, y = labelled(even(1000, follows=8, seed=5))
    assert blocks.score(X, y) > accuracy(trained().stack.probabilities(X), y) - 0.03


def test_a_stacker_fitted_on_a_sample_of_the_rows_agrees_with_one_on_all(monkeypatch):
    training, (X, _) = labelled(even(600, follows=8)), labelled(even(300, follows=8, seed=5))
    whole = api.Classifier().fit(*training).predict_proba(X)
    monkeypatch.setattr(stacker, "_MOST_ROWS", 900)
    monkeypatch.setattr(stacker, "_ROWS_OF_A_RARE_CLASS", 10)
    assert 0 < np.abs(api.Classifier().fit(*training).predict_proba(X) - whole).mean() < 0.04


def test_more_than_two_classes():
    X, y = labelled(people(dict.fromkeys(["female", "male", "non-binary"], 40), lean=1))
    classifier = api.Classifier().fit(X[::2], y[::2])
    assert classifier.score(X[1::2], y[1::2]) > 0.9
    assert classifier.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_it_works_in_cross_val_score_and_a_grid_search():
    X, y = labelled(even(60, lean=1))
    assert cross_val_score(api.Classifier(["ngrams"]), X, pl.Series(y), cv=2).min() > 0.9
    grid = {"features": [["style"], [api.GROUPS["ngrams"](min_users=3)]], "C": [0.5, 1]}
    search = GridSearchCV(api.Classifier(), grid, cv=2, scoring="roc_auc").fit(X, y)
    assert [group.name for group in search.best_estimator_.stack_.groups] == ["ngrams"]


def test_groups_work_in_a_pipeline_with_named_features():
    X, y = labelled(even(60, lean=1, follows=5))
    style = make_pipeline(api.GROUPS["style"](), SimpleImputer())
    union = make_union(api.GROUPS["ngrams"](), api.GROUPS["followed"](), style)
    grid = {"featureunion__ngrams__min_users": [2, 5]}
    search = GridSearchCV(make_pipeline(union, LinearSVC()), grid, cv=2, error_score="raise").fit(
        X, y
    )
    assert search.best_score_ > 0.9
    fitted = search.best_estimator_
    assert len(fitted[0].get_feature_names_out()) == fitted[1].coef_.size


def test_fitting_and_transforming_ngrams_agree():
    X, _ = labelled(even(10))
    group = api.GROUPS["ngrams"]()
    assert np.allclose(group.fit_transform(X).toarray(), group.transform(X).toarray())


def test_a_table_in_place_of_evidence_says_what_to_do():
    with pytest.raises(TypeError, match=r"api\.evidence"):
        api.Classifier().fit(np.zeros((4, 2)), [0, 1, 0, 1])


def test_a_fitted_transformer_can_be_pickled():
    X, _ = labelled(even(10))
    group = api.GROUPS["ngrams"](min_users=3).fit(X)
    assert (pickle.loads(pickle.dumps(group)).transform(X) != group.transform(X)).nnz == 0


@pytest.mark.parametrize(("classes", "doubt"), [(2, 0), (3, 0), (2, 0.1)])
def test_the_stackers_gradient_is_that_of_its_loss(classes, doubt):
    random = np.random.default_rng(0)
    users, svms, knots = 40, 3, 4
    loss = loss_function(
        random.normal(size=(users, svms, classes)),
        random.random((users, svms, knots)),
        np.array([CALIBRATED, RAW, RIVAL]),
        Targets(np.eye(classes)[np.arange(users) % classes] + doubt, random.random(users)),
    )
    values = random.random(svms * knots * (1 + classes))
    error = check_grad(lambda at: loss(at)[0], lambda at: loss(at)[1], values)
    assert error < 1e-5 * np.linalg.norm(loss(values)[1])
