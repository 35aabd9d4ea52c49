import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from entourage import api
from tests.support.profiles import profiles


def evidence(**columns):
    size = len(next(iter(columns.values())))
    users = profiles(user=list(map(str, range(size))), platform=["x"] * size, **columns)
    return api.evidence(api.Corpus(users))


def features(**values):
    X = evidence(**{column: [value] for column, value in values.items()})
    group = api.GROUPS["screen-name"]().fit(X)
    return dict(zip(group.feature_names(), group.transform(X).toarray()[0], strict=True))


@pytest.mark.parametrize(
    ("cue", "shown", "absent"),
    [
        ("repeated_letters", "heyyy", "hey"),
        ("all_capitals", "LOUD_1", "Loud_1"),
        ("inner_capital", "bigCat", "Bigcat"),
        ("digits", "cat9", "cat"),
        ("ends_in_year", "cat1987", "cat987"),
        ("emoticon", "cat :)", "cat"),
        ("emoji", "cat 🐈", "cat"),
    ],
)
def test_habits_of_spelling(cue, shown, absent):
    assert features(name=shown, screen_name=absent)[f"name.{cue}"] > 0
    assert features(name=shown, screen_name=absent)[f"screen_name.{cue}"] == 0


def test_first_names_lean_either_way():
    found = features(screen_name="xxrobertxx", name="Roberta Obi")
    assert found["screen_name.first_name"] < -0.2
    assert found["name.first_name"] > 0.4


def test_learns_terms_in_any_script():
    names = [f"{stem}{ending}" for ending in ("子", "郎") for stem in "花京幸美"]
    svm = make_pipeline(api.GROUPS["screen-name"](), LinearSVC())
    svm.fit(evidence(name=names), ["female"] * 4 + ["male"] * 4)
    assert svm.predict(evidence(name=["洋子", "太郎"])).tolist() == ["female", "male"]


def test_declared_pronouns_and_hosts_leave_no_trace():
    X = evidence(
        name=["Sam (she/her)", "Sam (he/him)", "Sam"],
        screen_name=["sam.bsky.social", "sam@anna.example", "sam"],
    )
    rows = api.GROUPS["screen-name"](min_users=1).fit_transform(X).toarray()
    assert (rows == rows[0]).all()


def test_a_user_without_a_name_has_no_evidence():
    X = evidence(name=["Ada", None, " she/her "], screen_name=[None, None, ""])
    group = api.GROUPS["screen-name"](min_users=1).fit(X)
    assert group.amount(X).tolist() == [1, 0, 0]
    assert group.transform(X)[1:].nnz == 0


def test_a_row_ignores_the_other_users():
    X = evidence(screen_name=["anna_k", "MrBean", None, "annabel"], name=[None, "Rowan", "Zoë", ""])
    group = api.GROUPS["screen-name"]().fit(X)
    alone = [group.transform(X[[row]]).toarray() for row in range(len(X))]
    assert (np.vstack(alone) == group.transform(X).toarray()).all()
