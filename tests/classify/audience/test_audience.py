from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from entourage import api
from entourage.classify.audience.estimation import HELD_OUT_WORTH, adjusted_count, validated
from entourage.classify.model import fitting
from entourage.classify.model.stack import HeldOutSummary
from entourage.classify.model.svm import Decision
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
            "user": list("abcdefghijklmnopqr"),
            "name": ["Maria Obi", "Maria Obi", "Robert Obi", "Robert Obi", "Quote Bot", "xqz"] * 3,
            "pronouns": [None, None, "they/them", "he/him", None, None] * 3,
        }
    )
    result = api.audience(users)
    assert vars(result.counts) == {
        "read": 18,
        "left_out": 3,
        "declared": 6,
        "modelled": 6,
        "unknown": 3,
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


def test_a_group_of_under_ten_gets_no_shares():
    result = api.audience(pl.DataFrame({"user": ["1"], "pronouns": ["they/them"]}), by="pronouns")
    assert "fewer than 10" in result.withheld
    assert {share.estimate for share in result.shares.values()} == {None}
    assert "non-binary" not in str(result.to_dict())
    assert "they" not in str(result.to_dict())


def test_a_small_cell_is_pooled_so_that_subtraction_cannot_find_it():
    tables = even(400, follows=8, seed=3)
    towns = ["Leeds"] * 200 + ["York"] * 191 + ["Ely"] * 9
    tables["users"] = tables["users"].with_columns(town=pl.Series(towns))
    cells = api.audience(tables, trained(), by="town").breakdown.filter(pl.col("class") == "female")
    assert cells.select("value", "users").rows() == [("Leeds", 200), ("(other)", 200)]
    assert cells["estimate"].to_list() == pytest.approx([1, 0], abs=0.1)


@pytest.mark.parametrize("block_users", [fitting.BLOCK_USERS, 250])
def test_training_users_are_scored_as_if_unseen(monkeypatch, block_users):
    monkeypatch.setattr(fitting, "BLOCK_USERS", block_users)
    tables = even(600, lean=0.2)
    api.train(tables, "own.model", features="ngrams")
    club = pl.int_range(pl.len()).is_between(90, 389)
    tables["users"] = tables["users"].with_columns(club=club)
    cells = api.audience(tables, "own.model", by="club").breakdown
    women = cells.row(by_predicate=(pl.col("value") == "true") & (pl.col("class") == "female"))
    estimate, low, high = women[3:6]
    assert estimate == pytest.approx(0.7, abs=0.08)
    assert low < 0.7 < high

    def accuracy(scored):
        return (api.predict(scored, "own.model")["gender"] == scored["users"]["gender"]).mean()

    assert accuracy(tables) == pytest.approx(accuracy(even(600, lean=0.2, seed=1)), abs=0.07)


def test_many_users_with_no_evidence_cost_the_interval():
    tables = even(400, follows=8, seed=3)
    silent = pl.DataFrame({"user": [f"silent{n}" for n in range(100)], "gender": "female"})
    tables["users"] = pl.concat([tables["users"], silent])
    result = api.audience(tables, trained())
    assert "20% of these users have no evidence, against 0%" in result.withheld
    assert result.shares["female"].rough


def test_an_estimate_with_no_interval_is_marked_rough_and_a_meaningless_one_is_not_given():
    def women(**options):
        result = api.audience(mostly_women(**options), trained(), by="platform").to_dict()
        assert result["breakdown"][0]["rough"] == result["shares"]["female"]["rough"]
        return result["shares"]["female"]

    assert not women()["rough"]
    assert women(posts=5)["rough"]
    assert women(words=[word[::-1] for word in WORDS])["estimate"] is None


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
    readings = [Decision(np.zeros((600, 3)), np.ones(600), np.ones(600))]
    covered = []
    for _ in range(120):
        reference = HeldOutSummary.of(probabilities(taught, random), readings, taught)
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
