from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage import api
from entourage.classify.audience.cells import cells_by
from tests.support.people import named

USERS = named(50, 50).with_columns(
    age=15 + pl.col("user") % 50,
    town=pl.Series(["Ely", "York"] * 50),
    club=pl.col("user") < 70,
)


def cells(corpus, by):
    table = api.audience(corpus, "bundled", by=by).breakdown
    return table.select("value", "users").unique(maintain_order=True).rows()


@pytest.mark.parametrize("by", ["town,club", ["Town", "club"]])
def test_several_columns_are_crossed(by):
    assert cells(USERS, by) == [
        *(("Ely, true", 35), ("York, true", 35)),
        *(("Ely, false", 15), ("York, false", 15)),
    ]


def test_numbers_go_in_bands_in_their_own_order():
    assert cells(USERS, "age:40:20") == [
        ("under 20", 10),
        ("20 to under 40", 40),
        ("40 or more", 50),
    ]
    bands = cells(USERS, "age")
    assert (len(bands), bands[0][0][:5], bands[-1][0][-4:]) == (5, "under", "more")


@given(st.lists(st.integers(-5, 10**7) | st.floats(0, 1, width=16), min_size=13, max_size=60))
def test_a_larger_number_is_never_in_an_earlier_band(numbers):
    found = cells_by(api.Corpus(pl.DataFrame({"n": sorted(map(float, numbers))})), "n")
    places = [found.order.index(value) for value in found.values]
    assert places == sorted(places)


def test_a_user_is_in_the_cell_of_most_of_their_posts():
    rows = [
        (user, f"post {n}", datetime(2024, month, 1, tzinfo=UTC), {1: "es", 3: "en"}[month])
        for user in range(100)
        for n, month in enumerate([3, 3, 1] if user < 60 else [1, 1, 3])
    ]
    posts = pl.DataFrame(rows, ["user", "text", "created_at", "lang"], orient="row")
    corpus = api.read({"users": USERS, "posts": posts})
    assert cells(corpus, "month") == [("2024-01", 40), ("2024-03", 60)]
    assert cells(corpus, "language") == [("en", 60), ("es", 40)]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("county", "no column 'county'.*town.*month"),
        ("month", "needs posts with dates"),
        ("age:young", "numbers for their edges"),
        ("town:3", "a column of numbers"),
    ],
)
def test_a_breakdown_that_cannot_be_made_says_why(by, message):
    with pytest.raises(api.InputError, match=message):
        api.audience(USERS, by=by)
