import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from entourage import api
from entourage.classify.model.folds import assign_folds, author_groups
from entourage.classify.statistics import wilson
from tests.support.people import even, people, posts_of


def cut_into_authors(shared_posts):
    """Thirty people with no real sign of gender, each cut into four "authors"."""
    tables = even(30, lean=0, posts=20)
    quirk = pl.format(" {}ish {}ly", "user", "user")
    posts = tables["posts"].with_columns(
        pl.col("text") + quirk, n=pl.int_range(pl.len()).over("user")
    )
    users, parts = [], []
    for part in range(4):
        renamed = pl.col("user") + f"-{part}"
        users.append(tables["users"].with_columns(renamed, person="user"))
        kept = (pl.col("n") // 5 == part) | (pl.col("n") < shared_posts)
        parts.append(posts.filter(kept).select(renamed, "text"))
    return {"users": pl.concat(users), "posts": pl.concat(parts)}


def test_group_by_keeps_one_person_in_one_fold():
    tables = cut_into_authors(shared_posts=0)
    assert api.evaluate(tables, features="ngrams", folds=3).accuracy > 0.8
    assert api.evaluate(tables, features="ngrams", folds=3, group_by="person").accuracy < 0.7


def test_users_who_share_a_fifth_of_their_posts_stay_together_by_default():
    result = api.evaluate(cut_into_authors(shared_posts=2), features="ngrams", folds=3)
    assert result.accuracy < 0.7
    assert any("120 users share their posts" in notice for notice in result.notices)


def test_what_counts_as_sharing():
    def ten(name, shared):
        return [*(f"copy {n}" for n in range(shared)), *(f"{name} {n}" for n in range(10 - shared))]

    reposts = ["RT @x: one", "RT @x: two"]
    posts = posts_of(
        a=ten("a", 2), b=ten("b", 2), c=ten("c", 1), d=["copy 0"], e=reposts, f=reposts
    )
    assert author_groups(api.evidence(posts)).tolist() == [0, 0, 1, 2, 3, 4]


def test_a_corpus_of_nothing_but_copies_is_scored_with_a_warning(caplog):
    tables = even(20, posts=0)
    tables["posts"] = tables["users"].select("user", text="gender")
    assert api.evaluate(tables, folds=2).users == 20
    assert "flatter" in caplog.text
    with pytest.raises(api.InputError, match="`group_by` puts nearly all of a class in one group"):
        api.evaluate(tables, group_by="gender")


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=1), st.integers(2, 5))
def test_folds_keep_groups_whole_and_classes_even(users, folds):
    labels, groups = np.array(users).T
    assigned = assign_folds(labels, groups, folds, seed=0)
    assert len(set(zip(groups, assigned, strict=True))) == len(set(groups))
    assert set(assigned) == set(range(min(folds, len(set(groups)))))
    alone = assign_folds(labels, np.arange(len(labels)), folds, seed=0)
    assert all(np.ptp(np.bincount(alone[labels == c], minlength=folds)) <= 1 for c in set(labels))


def test_declared_pronouns_never_leak_into_an_evaluation():
    tables = even(80, lean=0)
    declared = pl.col("gender").replace({"female": "she/her", "male": "he/him"})
    tables["users"] = tables["users"].with_columns(
        pronouns=declared, bio=declared, name="Kit " + declared
    )
    assert api.evaluate(tables, folds=3).accuracy < 0.68


@pytest.mark.parametrize(
    "forms", [("_she_her", "_he_him"), ("SheHer", "HeHim"), ("_ela_dela", "_ele_dele")]
)
def test_pronouns_in_a_screen_name_never_leak(forms):
    declared = pl.col("gender").replace(dict(zip(("female", "male"), forms, strict=True)))
    users = even(80, posts=0)["users"].with_columns(screen_name="kit" + declared)
    assert api.evaluate(users, folds=2).accuracy < 0.68


@pytest.mark.parametrize("evidence", [{"posts": 12}, {"posts": 0, "follows": 12}])
def test_test_users_under_other_ids_are_not_trained_on(evidence):
    taught = even(200, lean=0, **evidence)
    shared = pl.col("user").str.contains(r"[02468]$")
    tested = {
        n: t.filter(shared).with_columns(user="t" + pl.col("user")) for n, t in taught.items()
    }
    result = api.evaluate(taught, test=tested)
    assert result.training.class_counts == {"female": 50, "male": 50}
    assert any("100 training users are also in" in notice for notice in result.notices)
    assert result.accuracy < 0.65
    with pytest.raises(api.InputError, match="too few are left"):
        api.evaluate(taught, test=taught)


def test_users_with_no_evidence_are_guessed_evenly_and_are_unanswered():
    tested = even(200, seed=1, prefix="t")
    tested["posts"] = tested["posts"].filter(pl.col("user").str.ends_with("0"))
    result = api.evaluate(even(40), test=tested, features="ngrams")
    assert result.no_evidence == 180
    assert 0.35 < (result.predictions["predicted"] == "female").mean() < 0.65
    assert result.coverage["coverage"][0] == 0.1


def test_no_small_cell_of_errors_can_be_found_by_subtraction():
    women = ["York"] * 50 + ["Leeds"] * 27 + ["Hull"] * 20 + ["Ely"] * 3
    men = ["York"] * 50 + ["Leeds"] * 20 + ["Hull"] * 15 + ["Ely"] * 15
    tables = even(200)
    tables["users"] = tables["users"].with_columns(town=pl.Series(women + men))
    errors = api.evaluate(tables, by="town", folds=2, features="ngrams").errors
    assert set(errors["value"]) == {"York", "Leeds", "Hull", "Ely"}
    assert set(errors.drop_nulls("class")["value"]) == {"York", "Leeds"}


def test_the_figures_agree_with_scikit_learn_and_nobody_is_skipped():
    scored = people({"female": 30, "male": 70}, seed=2, prefix="t")
    scored["posts"] = scored["posts"].filter(pl.col("user") != "t0")
    scored["users"] = scored["users"].with_columns(town=pl.Series(["Leeds"] * 85 + ["Ely"] * 15))
    result = api.evaluate(even(200), test=scored, by="town")
    true, predicted, p_male = result.predictions["true", "predicted", "p_male"]
    assert (result.users, result.majority_accuracy) == (100, 0.7)
    assert result.accuracy == metrics.accuracy_score(true, predicted)
    assert result.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(true, predicted)
    )
    assert result.roc_auc == pytest.approx(metrics.roc_auc_score(true, p_male))
    assert (
        result.confusion["users"].to_list()
        == metrics.confusion_matrix(true, predicted).ravel().tolist()
    )
    assert result.accuracy_low < result.accuracy < result.accuracy_high
    assert result.coverage.row(0) == (0, 0.99, (true == predicted)[1:].mean())
    assert result.calibration["users"].sum() == 100
    assert result.errors.select("value", "users").rows() == [
        *(("Leeds", n) for n in (85, 30, 55)),
        ("Ely", 15),
        ("Ely", 15),
    ]


def test_wilson_matches_a_published_interval():
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_the_ablation_has_both_papers_tables(celebrity_store):
    tables = even(40, words=["luv", "football", "the", "and"], lean=1)
    tables["users"] = tables["users"].with_columns(
        screen_name=pl.col("gender").replace({"female": "maria_", "male": "zzq_"}) + pl.col("user")
    )
    handle = pl.col("gender").replace({"female": "young_singer", "male": "old_politician"})
    tables["follows"] = tables["users"].select("user", handle=handle)
    result = api.evaluate(tables, db=celebrity_store, ablation=True, folds=2)
    accuracy = dict(result.ablation.select("configuration", "accuracy").rows())
    assert result.ablation["accuracy"].null_count() == 0
    assert accuracy["Always the commonest class"] == 0.5
    assert accuracy["Gender of celebrity"] == accuracy["Combined"] == accuracy["All combined"] == 1
    assert accuracy["Female names"] > accuracy["Topic words"]
    assert accuracy["The default model"] == result.accuracy
    assert result.paper_confusion["users"].to_list() == [20, 0, 0, 20]


def test_rows_without_data_say_what_they_need():
    table = api.evaluate(even(20), preset="paper", ablation=True, folds=2).ablation
    age = table.row(by_predicate=pl.col("configuration") == "Age of celebrity", named=True)
    assert age["accuracy"] is None
    assert "entourage enrich" in age["note"]
