from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from entourage import api
from entourage.classify.audience.correction import HELD_OUT_WORTH, adjusted_count, validated
from entourage.classify.reference import Reference
from entourage.classify.svm import Reading
from tests.support.people import WORDS, even, people, trained


def mostly_women(**options):
    return people({"female": 640, "male": 160}, **{"follows": 8, "seed": 9} | options)


def test_a_mix_unlike_trainings_is_corrected():
    tables = mostly_women()
    result = api.audience(tables, trained())
    share = result.shares["female"]
    counted = (api.predict(tables, trained())["gender"] == "female").mean()
    assert counted < share.low < 0.8 < share.high < 0.9
    assert not result.validated
    assert any(notice.startswith("Unvalidated") for notice in result.notices)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"posts": 1}, "against"),
        ({"posts": 5}, "against"),
        ({"words": [word[::-1] for word in WORDS]}, "unlike the training users'"),
        ({"follows": 0}, "0% of these users have known accounts followed"),
    ],
)
def test_an_audience_unlike_the_training_users_gets_no_interval(options, reason):
    result = api.audience(mostly_women(**options), trained())
    assert (result.shares["female"].low, result.shares["female"].high) == (None, None)
    assert reason in result.withheld


def test_a_survey_rescues_a_model_that_does_not_fit():
    tables = mostly_women(words=WORDS[::-1])
    survey = tables["users"].sample(200, seed=0)
    result = api.audience(tables, trained(), validation=survey)
    share = result.shares["female"]
    assert (result.validated, result.validation_users, result.withheld) == (True, 200, None)
    assert 0.7 < share.low < 0.8 < share.high < 0.9


def test_a_survey_of_strangers_is_refused():
    with pytest.raises(api.InputError, match="same ids"):
        api.audience(even(20), trained(), validation=even(20, prefix="other")["users"])


def test_users_are_counted_by_basis_and_the_declared_are_taken_at_their_word():
    users = pl.DataFrame(
        {
            "user": list("abcdef"),
            "name": ["Maria Obi", "Maria Obi", "Robert Obi", "Robert Obi", "Quote Bot", "xqz"],
            "pronouns": [None, None, "they/them", "he/him", None, None],
        }
    )
    result = api.audience(users)
    assert vars(result.counts) == {
        "read": 6,
        "left_out": 1,
        "declared": 2,
        "modelled": 2,
        "unknown": 1,
    }
    estimates = {name: share.estimate for name, share in result.shares.items()}
    assert estimates == {"female": 0.5, "male": 0.25, "non-binary": 0.25}
    assert "Without a model" in result.withheld


def test_a_class_that_the_model_lacks_has_no_interval():
    tables = even(200, follows=8, seed=3)
    declared = pl.Series(["they/them"] * 2 + [None] * 198)
    tables["users"] = tables["users"].with_columns(pronouns=declared)
    shares = api.audience(tables, trained()).shares
    assert vars(shares["non-binary"]) == {"estimate": 0.01, "low": None, "high": None}
    assert shares["male"].low < 0.5 < shares["male"].high


def test_no_evidence_gives_no_estimate():
    assert api.audience(pl.DataFrame({"user": ["1", "2"]})).shares["female"].estimate is None


def test_a_breakdown_hides_cells_of_under_ten():
    tables = even(400, follows=8, seed=3)
    towns = ["Leeds"] * 200 + ["York"] * 191 + ["Ely"] * 9
    tables["users"] = tables["users"].with_columns(town=pl.Series(towns))
    cells = api.audience(tables, trained(), by="town").breakdown.filter(pl.col("class") == "female")
    assert cells.select("value", "users").rows() == [
        ("Leeds", 200),
        ("York", 191),
        ("(other)", None),
    ]
    assert cells["estimate"].to_list() == [
        pytest.approx(1, abs=0.1),
        pytest.approx(0, abs=0.1),
        None,
    ]


def test_whom_the_audience_follows(celebrity_store):
    follows = pl.DataFrame(
        {"user": list("aab"), "handle": ["young_singer", "old_politician", "young_singer"]}
    )
    table = api.audience({"follows": follows}, db=celebrity_store).followed
    assert table.filter(facet="famous_for").select("value", "follows").rows() == [
        ("Music", 2),
        ("Politics", 1),
    ]


def probabilities(labels, random):
    scores = np.eye(3)[labels] * 1.5 + random.normal(size=(len(labels), 3))
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def test_intervals_cover_the_truth_about_95_times_in_100():
    random = np.random.default_rng(0)
    taught, group = np.repeat([0, 1, 2], 200), np.repeat([0, 1, 2], [300, 150, 50])
    readings = [Reading(np.zeros((600, 3)), np.ones(600), np.ones(600))]
    covered = []
    for _ in range(120):
        reference = Reference.learn(probabilities(taught, random), readings, taught)
        # These users are independent, unlike those of a cross-validation.
        reference = replace(reference, users=reference.users / HELD_OUT_WORTH)
        predicted, sample = probabilities(group, random), random.permutation(500)[:80]
        estimates = (
            adjusted_count(predicted, reference),
            validated(predicted, sample, np.eye(3)[group[sample]]),
        )
        truth = np.bincount(group) / 500
        covered.append([(e.bounds[0] <= truth) & (truth <= e.bounds[1]) for e in estimates])
    assert np.mean(covered, axis=(0, 2)) == pytest.approx([0.95, 0.95], abs=0.035)
