"""A model outlives the state of the store that it was trained beside."""

import zipfile
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from entourage import api
from tests.released.test_released_files import RELEASE, recorded, strangers
from tests.support.people import even, posts_of

DUMP = "example/wikidata.json"


@pytest.fixture
def example():
    """The demo's files, with the accounts' made-up ids of the released fixtures."""
    api.demo(save="example")
    return recorded("follows").select("handle", "id").unique().with_columns(followers=50_000)


def by_id(ids):
    corpus = api.read("example/corpus")
    follows = corpus.follows.select("user", "handle").join(ids, on="handle", maintain_order="left")
    return {"users": corpus.users.select("user", "gender"), "follows": follows.select("user", "id")}


def test_a_model_of_ids_answers_the_same_once_the_store_knows_their_handles(example):
    tables = by_id(example)
    model = api.train(tables, features="followed")
    before = api.predict(tables, model)
    api.enrich({"accounts": example}, wikidata_dump=DUMP)
    assert_frame_equal(api.predict(tables, model), before)
    assert "no evidence" not in before["basis"]


def test_so_does_a_released_one(example):
    api.enrich({"accounts": example}, wikidata_dump=DUMP)
    found = api.predict(strangers("id-follows"), RELEASE / "id-follows.model")
    expected = pl.read_csv(RELEASE / "id-follows.csv")
    assert found["p_female"].to_list() == pytest.approx(expected["p_female"].to_list(), abs=2e-4)


def test_a_model_of_ids_that_were_listed_as_handles_knows_them_as_ids(example):
    tables = by_id(example)
    listed = tables | {"follows": tables["follows"].rename({"id": "handle"})}
    model = api.train(listed, features="followed")
    strangers = tables["follows"].group_by("user", maintain_order=True).head(4)
    found, expected = (
        api.predict({"follows": follows}, model)
        for follows in (strangers, strangers.rename({"id": "handle"}))
    )
    assert found["p_female"].count() > 100
    assert_frame_equal(found, expected)


def test_an_account_counts_once_where_only_the_model_ties_its_handle_to_its_id(example):
    tables = by_id(example)
    both = tables["follows"].join(example.select("handle", "id"), on="id")
    model = api.train(tables | {"follows": both}, features="followed")
    first, second = both.unique("id", maintain_order=True).head(2).iter_rows(named=True)
    follows = pl.DataFrame(
        {
            "user": ["once", "once", "twice", "twice", "twice"],
            "handle": [first["handle"], second["handle"]] * 2 + [None],
            "id": [None] * 4 + [first["id"]],
        }
    )
    once, twice = api.predict({"follows": follows}, model)["p_female"]
    assert once == twice != 0.5


def test_the_store_carries_a_model_of_handles_over_to_ids(example):
    model = api.train("example/corpus", features="followed")
    by_handle = api.predict("example/corpus", model)["gender"]
    api.enrich({"accounts": example}, wikidata_dump=DUMP)
    assert (api.predict(by_id(example), model)["gender"] == by_handle).mean() > 0.8


@pytest.mark.parametrize(
    "follows",
    [
        {"handle": ["young_singer", None, "old_politician"], "id": [None, "7000000", None]},
        {"handle": ["young_singer", "7000000", "old_politician"]},
        {"handle": ["7000000", "7000002"]},
    ],
)
def test_one_account_counts_once_however_it_is_given(celebrity_store, follows):
    tables = {"follows": pl.DataFrame({"user": "ada", **follows})}
    found = api.features(tables, features="celebrity-gender", db=celebrity_store)
    assert found["celebrity-gender:female"].item() == 0.5


def test_training_users_are_scored_on_todays_facts(example):
    api.enrich("example/corpus", wikidata_dump=DUMP)
    model = api.train("example/corpus", features="celebrity-gender,age")
    before = api.predict("example/corpus", model)["p_female"]
    later = api.predict("example/corpus", model, as_of=date(2060, 1, 1))["p_female"]
    for item in api.celebrities(gender="male")["wikidata"]:
        api.correct(item, gender="female")
    corrected = api.predict("example/corpus", model)["p_female"]
    assert (corrected > before).mean() > 0.9
    assert (later != before).mean() > 0.9


def test_a_forgotten_account_is_named_by_no_new_model_or_table(example):
    api.enrich("example/corpus", wikidata_dump=DUMP)
    corpus = api.read("example/corpus")
    fans = posts_of(**{user: ["so good @TomHanks #tomhanks"] for user in corpus.users["user"]})
    users = pl.DataFrame({"user": ["5550001"], "screen_name": ["tomhanks"], "followers": [10**6]})
    tables = {
        "users": pl.concat([corpus.users, users], how="diagonal"),
        "posts": pl.concat([fans, posts_of(**{"5550001": ["hello all"]})]),
        "follows": corpus.follows,
    }

    def is_named():
        api.train(tables, "a.model")
        with zipfile.ZipFile("a.model") as archive:
            parts = [name for name in archive.namelist() if name.endswith(".parquet")]
            stored = "".join(pl.read_parquet(archive.read(name)).write_json() for name in parts)
        columns = " ".join(api.features(tables).columns)
        return ["tomhanks" in text.lower() for text in (stored, columns)]

    assert is_named() == [True, True]
    api.forget("tomhanks")
    assert is_named() == [False, False]


def test_users_with_the_same_follows_stay_in_one_fold():
    once = even(200, posts=0, follows=14, lean=0)
    again = {name: table.with_columns(user="copy" + pl.col("user")) for name, table in once.items()}
    twice = {name: pl.concat([once[name], again[name]]) for name in once}
    folds = api.evaluate(twice, folds=4).predictions["fold"]
    assert folds[:200].equals(folds[200:])
