"""Nobody can be picked out, in the JSON from which the terminal and the reports are made."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage import api
from entourage.classify.statistics import few, pooled, pooled_runs, safe_to_split
from tests.support.people import even, named, people, trained


def with_towns(non_binary):
    """Forty people in each town, of whom so many declare they/them."""
    pronouns = [
        "they/them" if place < count else None
        for count in non_binary.values()
        for place in range(40)
    ]
    return named(len(pronouns) // 2, len(pronouns) // 2).with_columns(
        town=pl.Series(np.repeat(list(non_binary), 40)),
        pronouns=pl.Series(pronouns, dtype=pl.String),
    )


def test_an_audience_of_one_shows_nothing_of_them(celebrity_store):
    tables = {
        "users": pl.DataFrame({"user": ["1"], "pronouns": ["they/them"]}),
        "follows": pl.DataFrame({"user": ["1"], "handle": ["young_singer"]}),
    }
    result = api.audience(tables, by="pronouns", db=celebrity_store)
    assert {share.estimate for share in result.shares.values()} == {None}
    for secret in ("non-binary", "they/them", "inger", "Music"):
        assert secret not in str(result.to_dict())


def test_an_audience_of_one_reads_the_same_whatever_they_declare():
    users = (pl.DataFrame({"user": ["1"], "pronouns": [each]}) for each in ("they/them", "she/her"))
    one, other = (api.audience(each, by="pronouns").to_dict() for each in users)
    assert one == other


@pytest.mark.parametrize("surveyed", [False, True])
def test_a_few_non_binary_people_are_left_out_of_shares_that_sum_to_one(surveyed):
    users = with_towns({"Ely": 1, "York": 8})
    survey = users.select("user", gender=pl.when(pl.col("pronouns").is_null()).then("gender"))
    survey = survey.fill_null("non-binary") if surveyed else None
    result = api.audience(users, by="town", validation=survey)
    assert "non-binary" not in str(result.to_dict())
    assert sum(share.estimate for share in result.shares.values()) == pytest.approx(1, abs=2e-4)
    sums = result.breakdown.group_by("value").agg(pl.col("estimate").sum())["estimate"]
    assert sums.to_list() == pytest.approx([1, 1], abs=2e-4)


@pytest.mark.parametrize(
    ("non_binary", "shown"),
    [
        ({"Ely": 1, "York": 12, "Hull": 0}, []),
        ({"Ely": 5, "York": 12, "Hull": 5}, ["York"]),
        ({"Ely": 0, "York": 12, "Hull": 10}, ["Hull", "York"]),
    ],
)
def test_taking_cells_from_the_whole_never_leaves_a_few_non_binary_people(non_binary, shown):
    result = api.audience(with_towns(non_binary), by="town")
    assert result.shares["non-binary"].estimate == pytest.approx(
        sum(non_binary.values()) / 120, abs=1e-6
    )
    assert result.breakdown.filter(pl.col("class") == "non-binary")["value"].to_list() == shown


def test_a_small_cell_is_pooled_so_that_subtraction_cannot_find_it():
    tables = even(400, follows=8, seed=3)
    towns = ["Leeds"] * 200 + ["York"] * 191 + ["Ely"] * 9
    tables["users"] = tables["users"].with_columns(town=pl.Series(towns))
    cells = api.audience(tables, trained(), by="town").breakdown.filter(pl.col("class") == "female")
    assert cells.select("value", "users").rows() == [("Leeds", 200), ("(other)", 200)]
    assert cells["estimate"].to_list() == pytest.approx([1, 0], abs=0.1)


def test_a_non_binary_user_alone_in_a_town_makes_no_cell():
    users = with_towns({"Ely": 1, "York": 0})
    users[0, "town"] = "Hull"
    cells = api.audience(users, by="town").breakdown.unique("value", maintain_order=True)
    assert cells.select("value", "users").rows() == [("York", 40), ("(other)", 40)]


def test_an_audience_of_bots_has_no_shares_and_no_cells():
    bots = named(10, 10).with_columns(is_bot=True)
    result = api.compare(bots, named(10, 10), by="gender")
    assert (result.a.counts.left_out, result.a.breakdown.height) == (20, 0)
    assert (result.difference["female"].estimate, result.overlap.users) == (None, 0)


def test_an_evaluation_gives_no_figure_for_a_few_people():
    tables = people({"female": 60, "male": 60, "rare": 6})
    shown = api.evaluate(tables, folds=2, features="ngrams").to_dict()
    counts = [row["users"] for name in ("confusion", "calibration") for row in shown[name]]
    assert None in counts
    assert not few(np.array([count or 0 for count in counts])).any()
    assert (shown["per_class"][2]["users"], shown["per_class"][2]["recall"]) == (None, None)
    assert shown["training"]["class_counts"] == {"female": 60, "male": 60, "rare": None}
    assert {row["class"] for row in shown["strongest_features"]} == {"female", "male"}
    answered = np.round([126 * row["coverage"] for row in shown["coverage"]])
    assert not few(-np.diff(answered, append=0)).any()


SIZES = st.lists(st.integers(0, 25), min_size=1, max_size=8).filter(lambda sizes: sum(sizes) >= 10)


@given(SIZES)
def test_no_pooled_cell_or_run_is_small(sizes):
    values = pl.Series(np.repeat(range(len(sizes)), sizes)).cast(pl.String)
    assert pooled(values, np.ones(len(values), bool)).unique_counts().min() >= 10
    assert np.bincount(pooled_runs(sizes), sizes).min() >= 10


@given(SIZES)
def test_the_cells_that_are_not_split_never_hold_a_few_between_them(sizes):
    counts = np.array(sizes)
    safe = safe_to_split(counts[:, None])
    assert not few(np.r_[counts[safe], counts[~safe].sum()]).any()


@pytest.mark.parametrize("women", [9, 10])
def test_where_all_declare_no_fraction_shows_in_which_town_somebody_was_left_out(women):
    ely = ["they/them"] + ["she/her"] * women + ["he/him"] * (18 - women)
    york = ["she/her"] * 7 + ["he/him"] * 12
    users = pl.DataFrame(
        {"user": range(38), "pronouns": ely + york, "town": ["Ely"] * 19 + ["York"] * 19}
    )
    result = api.audience(users, by="town")
    whole = [(38, *vars(share).values()) for share in result.shares.values()]
    for size, share, low, high in (
        whole + result.breakdown["users", "estimate", "low", "high"].rows()
    ):
        assert low == share == high
        assert share * size == pytest.approx(round(share * size), abs=0.01)
