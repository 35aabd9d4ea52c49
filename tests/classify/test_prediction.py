from dataclasses import replace

import polars as pl
import pytest
from distributed import LocalCluster
from polars.testing import assert_frame_equal

from entourage import api
from entourage.classify.data import builder
from entourage.classify.model.folds import NO_TRAINING_FOLDS
from tests.support.people import WORDS, even, posts_of, trained


def with_users(tables, **columns):
    return tables | {
        "users": tables["users"].with_columns(**{k: pl.Series(v) for k, v in columns.items()})
    }


def test_names_and_pronouns_need_no_model():
    users = pl.DataFrame(
        [
            ("1", "Anais", None, None),
            ("2", "Anaïs", None, None),
            ("3", None, "robert1984", None),
            ("4", "Robert", None, "Teacher. she/her"),
            ("5", "Maria", None, "she/they"),
            ("6", "Harbour Town Council", None, None),
            ("7", "Ada Quote Bot", None, None),
            ("8", None, None, None),
        ],
        ["user", "name", "screen_name", "bio"],
        orient="row",
    )
    found = api.predict(users)
    assert found.select("gender", "basis").rows() == [
        ("female", "names"),
        ("female", "names"),
        ("male", "names"),
        ("female", "declared pronouns"),
        ("non-binary", "declared pronouns"),
        ("unknown", "not a person"),
        ("unknown", "not a person"),
        ("unknown", "no evidence"),
    ]
    assert found["p_female"][0] == found["p_female"][1]
    assert found["p_female"][3:].to_list() == [1, 0, None, None, None]


def test_pronouns_bots_and_organisations_overrule_the_model(celebrity_store):
    tables = with_users(
        even(4, lean=3),
        pronouns=["he/him", None, None, None],
        is_bot=[False, True, False, False],
        screen_name=[None, None, "A_Firm", None],
    )
    assert api.predict(tables, trained(), db=celebrity_store).select("gender", "basis").rows() == [
        ("male", "declared pronouns"),
        ("unknown", "bot"),
        ("unknown", "not a person"),
        ("male", "model"),
    ]


def test_only_a_user_with_no_evidence_has_no_probabilities():
    users = pl.DataFrame({"user": ["writer", "mentioner", "silent", "reposter"]})
    posts = posts_of(writer=[WORDS[0]], mentioner=["RT @star1: hi"], reposter=["RT @nobody: hi"])
    found = api.predict({"users": users, "posts": posts}, trained(), min_confidence=0.99)
    assert found["gender"].to_list() == ["unknown"] * 4
    assert found["p_female"].is_null().to_list() == [False, False, True, True]
    assert found["evidence"].to_list() == ["posts, activity", "mentions", None, None]


@pytest.mark.parametrize("prior", [0.2, "Female=0.2", "male=0.8, female=0.2", {"male": 0.8}])
def test_a_prior_scales_the_odds(prior):
    tables = even(6, posts=2)
    equal, skewed = (api.predict(tables, trained(), prior=p) for p in (None, prior))
    odds = [(each["p_female"] / each["p_male"]).to_numpy() for each in (equal, skewed)]
    assert odds[1] == pytest.approx(odds[0] / 4, rel=0.01)


@pytest.mark.parametrize(
    "prior", ["female=30", "women=0.3", "brand=0.3", "a third", "female=0.2,male=0.2", "nan", 0]
)
def test_a_bad_prior_is_refused(prior):
    with pytest.raises(api.InputError, match="prior"):
        api.predict(even(2), trained(), prior=prior)


@pytest.mark.parametrize("keywords", [{"as_of": "2020-01-31"}, {"seed": -1}])
def test_a_bad_keyword_is_named(keywords):
    with pytest.raises(api.InputError, match=f"^`?{next(iter(keywords))}`? must be"):
        api.train(even(6), **keywords)


def test_explanations_add_up_and_name_the_users_own_words():
    tables = even(6, follows=6, lean=1, seed=4)
    found = api.predict(tables, trained(), explain=True)
    confidence = pl.max_horizontal("p_female", "p_male").clip(upper_bound=0.9999)
    gap = 1 / (1 + (-pl.sum_horizontal("^odds_.*$")).exp()) - confidence
    assert found.select(gap.abs().max()).item() < 0.01

    word = WORDS[0]
    one = api.predict(posts_of(ada=[word]), trained(), explain=True).row(0, named=True)
    assert f"ngrams:{word} (+" in one["strongest_features"]


def test_a_prediction_does_not_depend_on_the_batch_or_the_order(monkeypatch):
    tables = even(30, follows=5, seed=6)
    together = api.predict(tables, trained(), explain=True)
    monkeypatch.setattr(builder, "BATCH_POSTS", 40)
    backwards = tables | {"users": tables["users"].reverse()}
    apart = api.predict(backwards, trained(), explain=True)
    assert_frame_equal(together, apart.reverse(), check_exact=True)


def test_a_dask_cluster_gives_identical_results(monkeypatch):
    monkeypatch.setattr(builder, "BATCH_POSTS", 60)
    tables = even(40, follows=5, seed=7)
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        remote = api.predict(tables, trained(), explain=True, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 8
    assert_frame_equal(remote, api.predict(tables, trained(), explain=True), check_exact=True)


def test_a_model_that_needs_facts_refuses_to_run_without_them(celebrity_store):
    tables = even(20, posts=0)
    handle = pl.col("gender").replace({"female": "young_singer", "male": "old_politician"})
    tables["follows"] = tables["users"].select("user", handle=handle)
    api.train(tables, "a.model", db=celebrity_store)
    found = api.predict(tables, "a.model", db=celebrity_store)
    assert found["gender"].equals(tables["users"]["gender"])
    with pytest.raises(api.InputError, match="the store has none"):
        api.predict(tables, "a.model")


def test_posts_in_another_language_count_for_nothing_but_few_posts_do(caplog):
    caplog.set_level("INFO", "entourage")
    assert set(api.predict(even(200, posts=1, seed=8), trained())["basis"]) == {"model"}
    assert "language" not in caplog.text
    foreign = api.predict(even(200, words=[word[::-1] for word in WORDS]), trained())
    assert set(foreign["basis"]) == {"no evidence"}
    assert "language that the model has not learned: 200" in caplog.text


def test_a_training_user_is_recognised_whatever_the_id_order_or_repeats_of_their_posts():
    tables = even(40, lean=0)
    model = api.train(tables, features="ngrams")
    posts = pl.concat([tables["posts"], tables["posts"]]).reverse()
    users = tables["users"].select(user="x" + pl.col("user"))
    again = {"users": users, "posts": posts.with_columns(user="x" + pl.col("user"))}
    never_seen = replace(model, stack=replace(model.stack, training_folds=NO_TRAINING_FOLDS))
    X, truth = api.evidence(again), (tables["users"]["gender"] == "male").to_numpy()
    (in_sample,), (fair,) = (each.stack.score(X).decisions for each in (never_seen, model))
    assert (in_sample.scores.argmax(axis=1) == truth).mean() > 0.9
    assert (fair.scores.argmax(axis=1) == truth).mean() < 0.7
