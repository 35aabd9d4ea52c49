import polars as pl
import pytest

from entourage.classify.names.heuristics import HEURISTICS

NAMES = pl.Series(["Fashion_99", "xxjessica", "xxrobertxx", "zzgirlzz", "zzz", None])


@pytest.mark.parametrize(
    ("title", "found_female", "found_male"),
    [
        ("Topic words", [0], []),
        ("Female and male names", [1], [2]),
        ("Female names", [1], []),
        ("Female names and terms", [1, 3], []),
    ],
)
def test_what_each_finds_whatever_the_prior(title, found_female, found_male):
    heuristic = HEURISTICS[title]
    assert (heuristic(NAMES, 0.0, 0) == "female").arg_true().to_list() == found_female
    assert (heuristic(NAMES, 1.0, 0) == "male").arg_true().to_list() == found_male


def test_the_fallback_follows_the_prior_and_the_seed():
    heuristic, names = HEURISTICS["Female names"], pl.Series(["zzz"] * 5_000)
    labels = heuristic(names, 0.7, 1)
    assert (labels == "female").mean() == pytest.approx(0.7, abs=0.02)
    assert labels.equals(heuristic(names, 0.7, 1))
    assert not labels.equals(heuristic(names, 0.7, 2))
