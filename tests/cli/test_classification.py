import json
import re

import polars as pl
import pytest

from entourage import api
from tests.support.people import even, named, saved


@pytest.fixture
def corpus(tmp_path):
    return saved(even(40, lean=1, follows=5), tmp_path / "corpus")


def test_train_then_predict_then_audience(entourage, corpus, tmp_path):
    assert "20 female, 20 male" in entourage("train", corpus, "--model", "m").out
    assert entourage("predict", corpus, "--model", "m", "--output", "p.csv").status == 0
    written = pl.read_csv("p.csv")
    assert written.columns[:5] == ["user", "gender", "p_female", "p_male", "basis"]
    assert written["gender"].to_list() == ["female"] * 20 + ["male"] * 20

    found = entourage("audience", corpus, "--model", "m", "--json", "--report", "a.html")
    assert json.loads(found.out)["shares"]["female"].keys() == {"estimate", "low", "high", "rough"}
    assert "female" in (tmp_path / "a.html").read_text()
    assert not (tmp_path / "entourage.db").exists()


def test_audience_prints_its_counts_and_breakdown(entourage, corpus):
    shown = entourage(
        "audience", corpus, "--validation", corpus / "users.csv", "--by", "gender"
    ).out
    assert "40 users read" in shown
    assert "50.0% to 50.0%" in shown
    assert "By gender" in shown


def test_audience_says_that_it_pools_several_inputs(entourage, corpus, tmp_path):
    other = saved(even(20, prefix="other"), tmp_path / "other")
    assert "pooled as one audience" in entourage("audience", corpus, other).err
    assert "pooled" not in entourage("audience", corpus).err


def test_compare_prints_the_difference_and_what_sets_each_apart(entourage, tmp_path):
    for folder, women in (("ours", 80), ("theirs", 20)):
        users = named(women, 100 - women).with_columns(user=pl.format(folder + "{}", "user"))
        follows = users.select("user", handle=pl.lit(f"{folder}_idol"))
        saved({"users": users, "follows": follows}, tmp_path / folder)
    shown = entourage("compare", "ours", "theirs", "--model", "bundled", "--report", "c.html").out
    assert re.search(r"female .* \+(59|6\d)\.\d \(\+4\d\.\d to \+[78]\d\.\d\)", shown)
    rows = shown.partition("What sets B apart: the users who follow each\n")[2]
    assert re.match(r".*\n.*\naccount +x/theirs_idol +100.0% +0.0%", rows)
    assert "ours_idol" in (tmp_path / "c.html").read_text()
    found = json.loads(entourage("compare", "ours", "theirs", "--json").out)
    assert found["difference"]["male"]["high"] < 0 < found["a"]["shares"]["male"]["low"]


def test_evaluate_prints_json(entourage, corpus):
    figures = json.loads(entourage("evaluate", corpus, "--folds", 2, "--json").out)
    assert figures.keys() >= {"accuracy", "balanced_accuracy", "roc_auc", "majority_accuracy"}
    assert figures["users"] == 40


def test_evaluate_prints_the_papers_tables_and_a_report(entourage, corpus, tmp_path):
    other = saved(even(40, lean=1, seed=1), tmp_path / "other")
    options = "--preset", "paper", "--ablation", "--test", other, "--report", "e.html"
    outcome = entourage("evaluate", corpus, *options)
    for heading in ("Table 3", "Table 4", "Table 5", "Clean-up", "Majority baseline", "Recall"):
        assert heading in outcome.out
    assert re.search(r"Predicted female.*Recall.*Labelled female", outcome.out, re.DOTALL)
    assert "40 test users have the id of a training user" in outcome.err
    assert "Table 3" in (tmp_path / "e.html").read_text()


def test_features_writes_named_columns(entourage, corpus):
    entourage(
        "features", corpus, "--features", "style,ngrams", "--most-columns", 7, "-o", "f.parquet"
    )
    table = pl.read_parquet("f.parquet")
    assert (table.height, table.select("^ngrams:.*$").width) == (40, 7)
    assert "style:ellipsis" in table.columns


def test_the_help_lists_every_feature_group(entourage):
    shown = "".join(entourage("train", "--help").out.split())
    assert ",".join(api.GROUPS) in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "--model", "missing"], "There is no model at missing"),
        (["predict", "--output", "out.doc"], "Cannot tell a format"),
        (["predict", "--as-of", "last week"], "write a year or a date"),
        (["train", "--model", "no/folder/m"], "folder does not exist"),
        (["audience", "--by", "town"], "no column 'town'"),
    ],
)
def test_bad_usage_exits_with_2_and_the_cause(entourage, corpus, arguments, message):
    outcome = entourage(*arguments, corpus)
    assert outcome.status == 2
    assert message in outcome.err
