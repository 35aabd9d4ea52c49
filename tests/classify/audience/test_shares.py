from pathlib import Path

import numpy as np
import polars as pl
import pytest

from entourage import api
from entourage.classify.audience import readings
from entourage.classify.audience.validation import validated
from entourage.classify.model import fitting
from entourage.classify.statistics import Estimate
from tests.support.people import WORDS, even, named, people, trained

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0"


def mostly_women(**options):
    return people({"female": 640, "male": 160}, **{"follows": 8, "seed": 9} | options)


def test_a_remix_of_the_training_users_is_corrected():
    tables = mostly_women()
    result = api.audience(tables, trained())
    share = result.shares["female"]
    counted = (api.predict(tables, trained())["gender"] == "female").mean()
    assert counted < share.low < 0.8 < share.high < 0.9
    assert not result.validated
    assert any(notice.startswith("Unvalidated") for notice in result.notices)


@pytest.mark.parametrize("less", [{"posts": 1}, {"posts": 5}, {"posts": 0}, {"follows": 0}])
def test_less_evidence_widens_the_interval_and_does_not_withhold_it(less):
    whole, share = (
        api.audience(mostly_women(**each), trained()).shares["female"] for each in ({}, less)
    )
    assert share.low < 0.8 < share.high
    assert share.high - share.low > whole.high - whole.low


def test_names_overrule_a_model_that_is_wrong_about_these_users():
    tables = mostly_women(words=WORDS[::-1], follows=0)
    assert api.audience(tables, trained()).shares["female"].high < 0.5
    name = pl.col("gender").replace({"female": "Mary Smith", "male": "John Smith"})
    tables["users"] = tables["users"].with_columns(name=name)
    assert api.audience(tables, trained()).shares["female"].estimate == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("women", [0, 2, 50, 100])
def test_names_alone_give_a_share_and_an_interval(women):
    share = api.audience(named(women, 100 - women)).shares["female"]
    assert share.estimate == pytest.approx(women / 100, abs=0.025)
    assert share.low <= women / 100 <= share.high < share.low + 0.15


def test_users_with_no_evidence_widen_the_interval():
    known = named(100, 100)
    silent = pl.concat([known, pl.DataFrame({"user": range(200, 400)})], how="diagonal")
    narrow, wide = (api.audience(each).shares["female"] for each in (known, silent))
    assert wide.low < narrow.low - 0.04 < narrow.high + 0.04 < wide.high


def test_no_evidence_gives_no_estimate():
    assert api.audience(pl.DataFrame({"user": ["1", "2"]})).shares["female"].estimate is None


@pytest.mark.parametrize("pattern", ["user{0}", "anon_{0}", "participant{0}", "{1:014x}"])
def test_made_up_handles_that_all_lean_one_way_support_no_estimate(pattern):
    hashes = np.random.default_rng(0).integers(16**14, size=2000)
    handles = map(pattern.format, range(2000), hashes, strict=True)
    assert api.audience(pl.DataFrame({"user": range(2000), "screen_name": list(handles)})).withheld


def test_a_few_declarations_among_many_strangers_support_no_estimate():
    users = pl.DataFrame({"user": range(100), "pronouns": ["she/her"] * 12 + [None] * 88})
    result = api.audience(users)
    assert vars(result.shares["female"]) == {"estimate": None, "low": None, "high": None}
    assert "too weak" in result.withheld


def test_declarations_count_as_they_are_and_are_a_share_of_all_people():
    pronouns = ["they/them"] * 10 + ["she/her"] * 10 + [None] * 80
    users = named(0, 100).with_columns(
        pronouns=pl.Series(pronouns),
        name=pl.when(pl.col("user") < 90).then("name"),
        is_bot=False,
    )
    bots = pl.DataFrame({"user": range(100, 120), "is_bot": True})
    result = api.audience(pl.concat([users, bots], how="diagonal"))
    assert tuple(vars(result.counts).values()) == (120, 20, 20, 70, 10)
    assert vars(result.shares["non-binary"]) == {"estimate": 0.1, "low": 0.1, "high": 0.1}
    assert result.shares["female"].estimate == pytest.approx(0.11, abs=0.015)


def test_a_group_with_no_weight_has_no_say():
    tables = even(600, lean=0.4)
    tables["follows"] = even(600, posts=0, follows=8, lean=0)["follows"]
    model = api.train(tables, features="ngrams,followed")
    audience = mostly_women(lean=0.4)
    audience["follows"] = audience["follows"].with_columns(handle=pl.lit("star1"))
    share = api.audience(audience, model).shares["female"]
    assert 0.7 < share.low < 0.8 < share.high < 0.9


def test_three_classes():
    model = api.train(people({"a": 200, "b": 200, "c": 200}, lean=0.5), features="ngrams")
    result = api.audience(people({"a": 400, "b": 150, "c": 50}, lean=0.5, seed=1), model)
    for share, truth in zip(result.shares.values(), (4 / 6, 1 / 4, 1 / 12), strict=True):
        assert truth - 0.15 < share.low < truth < share.high < truth + 0.15


@pytest.mark.parametrize("name", ["default", "paper", "from-names"])
def test_a_released_model_gives_an_interval(name, tmp_path):
    store = tmp_path / "store.sqlite"
    store.write_bytes((RELEASED / "store.sqlite").read_bytes())
    corpus = api.read([RELEASED / f"{table}.csv" for table in ("users", "posts", "follows")])
    share = api.audience(corpus, RELEASED / f"{name}.model", db=store).shares["female"]
    assert share.low < (corpus.users["gender"] == "female").mean() < share.high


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


def calibrated(labels, random):
    scores = np.exp(1.5 * (np.eye(3)[labels] * 1.5 + random.normal(size=(len(labels), 3))))
    return scores / scores.sum(axis=1, keepdims=True)


def test_intervals_cover_the_truth_about_95_times_in_100():
    random, group = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 150, 50])
    covered, training = [], np.full(3, 1e6)
    for _ in range(100):
        predicted, sample = calibrated(group, random), random.permutation(500)[:80]
        sketches = random.normal(size=(500, 64))
        reading = readings.from_content(predicted, sketches, training, readings.UNRELATED)
        estimates = (
            readings.combined([reading], 3),
            validated(predicted, sample, np.eye(3)[group[sample]]),
        )
        truth = np.bincount(group) / 500
        covered.append([(each.low <= truth) & (truth <= each.high) for each in estimates])
    assert np.mean(covered, axis=(0, 2)) == pytest.approx([0.96, 0.96], abs=0.035)


def test_the_intervals_of_two_classes_mirror_each_other():
    odds = np.random.default_rng(0).normal(-1, 3, 200)
    estimate = readings.combined([readings.from_names(odds)], 2)
    assert estimate.low == pytest.approx(1 - estimate.high[::-1], abs=1e-6)


def test_a_share_is_not_rounded_twice():
    bios = ["she/her"] * 9 + ["he/him"] * 35
    shares = api.audience(pl.DataFrame({"user": [f"u{n}" for n in range(44)], "bio": bios})).shares
    assert [f"{share.estimate:.1%}" for share in shares.values()] == ["20.5%", "79.5%"]


def test_a_further_error_adds_in_quadrature():
    wider = Estimate(*np.array([[0.5], [0.47], [0.5]])).widened(*np.array([[0.46], [0.54]]))
    assert (wider.low[0], wider.high[0]) == pytest.approx((0.45, 0.54), abs=1e-4)
