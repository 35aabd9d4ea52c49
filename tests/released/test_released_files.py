"""What a release stored opens in this one, and answers as it did. `record.py` wrote the files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from entourage import api
from entourage.api.example.accounts import concepts, public_accounts, wikidata_dump
from tests.released.record import corpus_of
from tests.support.wikidata import as_json, claim, entity

RELEASE = Path(__file__).with_name("0.1.0")


def recorded(name):
    return pl.read_csv(RELEASE / f"{name}.csv", infer_schema=False)


def strangers(model):
    tables = {name: recorded(name) for name in ("users", "posts", "follows")}
    return corpus_of(tables, tables["users"], model)


@pytest.fixture
def store():
    return shutil.copy(RELEASE / "store.sqlite", "entourage.db")


@pytest.mark.parametrize("view", ["celebrities", "accounts"])
def test_the_views_keep_their_columns_and_rows(store, view):
    api.status(db=store)
    with closing(sqlite3.connect(store)) as connection:
        rows = pl.read_database(f"SELECT * FROM {view}", connection, infer_schema_length=None)
    expected = recorded(view)
    assert rows.columns[: expected.width] == expected.columns
    # An age bucket goes by today's date.
    kept = [name for name in expected.columns if name != "age_bucket"]
    assert_frame_equal(rows.select(kept).cast(pl.String), expected[kept], check_row_order=False)


def test_every_name_is_found_by_the_current_folding(store):
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute(
            "UPDATE celebrity SET name = 'J. K. Elbæk', name_key = 'j. k. elbæk' "
            "WHERE name = 'Adele'"
        )
    assert api.celebrities(name="JK Elbaek", db=store)["name"].to_list() == ["J. K. Elbæk"]


def test_a_correction_and_an_erasure_outlast_the_next_run(store):
    api.demo(save="example")
    api.enrich(
        "example/accounts.csv",
        db=store,
        wikidata_dump="example/wikidata.json",
        wikipedia_dump="example/wikipedia.xml",
        refresh_after="0",
    )
    nasa, forgotten, other = api.look_up(["nasa", "tomhanks", "adele"], db=store).dicts()
    assert nasa["famous_for"] == "Politics"
    assert (forgotten["status"], other["status"]) == ("not_stored", "matched")


def assert_same_answers(found, expected):
    assert_frame_equal(found.select(expected.columns), expected, abs_tol=2e-4)


@pytest.mark.parametrize("model", ["paper", "id-follows"])
def test_a_model_answers_as_it_did(store, model):
    found = api.predict(strangers(model), RELEASE / f"{model}.model", db=store)
    assert_same_answers(found, pl.read_csv(RELEASE / f"{model}.csv"))


def test_a_model_from_names_answers_as_it_did_and_now_counts_the_names_too(store):
    tables, model = strangers("from-names"), RELEASE / "from-names.model"
    expected = pl.read_csv(RELEASE / "from-names.csv")
    nameless = tables | {"users": tables["users"].drop("screen_name")}
    assert_same_answers(api.predict(nameless, model, db=store), expected)
    marias = tables | {"users": nameless["users"].with_columns(name=pl.lit("Maria Obi"))}
    gain = api.predict(marias, model, db=store)["p_female"] - expected["p_female"]
    assert gain.min() >= 0
    assert gain.mean() > 0.15


def test_the_default_model_answers_as_it_did_but_for_its_better_reading_of_names(store):
    found = api.predict(strangers("default"), RELEASE / "default.model", db=store)
    expected = pl.read_csv(RELEASE / "default.csv")
    assert_frame_equal(found["user", "basis", "evidence"], expected["user", "basis", "evidence"])
    change = (found["p_female"] - expected["p_female"]).abs()
    assert change.mean() < 0.03
    assert change.max() < 0.15


def test_the_next_run_fetches_the_new_facts_and_an_old_model_ignores_them(store):
    tables, model = strangers("default"), RELEASE / "default.model"
    before = api.predict(tables, model, db=store)
    assert api.celebrities(country="unknown", db=store).height == recorded("celebrities").height
    entities = json.loads(wikidata_dump(public_accounts(), concepts().values()))
    for each in entities:
        each["claims"]["P27"] = [claim("P27", "Q30")]
    Path("dump.json").write_text(as_json([entity("Q30", "United States"), *entities]))
    api.enrich(db=store, wikidata_dump="dump.json", refresh_after="10000d")
    assert set(api.celebrities(db=store)["country"]) == {"United States"}
    assert_frame_equal(api.predict(tables, model, db=store), before)
    names = api.features(tables, features="knowledge", db=store).columns
    assert "knowledge:country United States" in names
    interests = api.audience(tables, model, db=store).interests
    assert interests.filter(facet="country")["value"].to_list() == ["United States"]
