"""What a release stored opens in this one, and answers as it did. `record.py` wrote the files."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from entourage import api
from tests.released.record import MODELS, corpus_of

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


@pytest.mark.parametrize("model", MODELS)
def test_a_model_answers_as_it_did(store, model):
    found = api.predict(strangers(model), RELEASE / f"{model}.model", db=store)
    expected = pl.read_csv(RELEASE / f"{model}.csv")
    # This one reads names, and a learned model has since replaced the list of first names.
    tolerance = 0.12 if model == "default" else 2e-4
    if model == "default":
        assert (found["p_female"] - expected["p_female"]).abs().mean() < 0.03
        clear = (expected["p_female"] - 0.5).abs().fill_null(1) > tolerance
        found, expected = found.filter(clear), expected.filter(clear)
    assert_frame_equal(found.select(expected.columns), expected, abs_tol=tolerance)
