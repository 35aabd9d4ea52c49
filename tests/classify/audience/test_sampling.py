"""Intervals and notes for a corpus that `collect` drew."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from entourage import api
from entourage.classify.audience.cells import without_small_overlaps
from entourage.classify.audience.sampling import Sampling
from entourage.classify.statistics import Estimate
from tests.support.bluesky.fixtures import collect
from tests.support.bluesky.stand_in import Multitude, serving

PROFILES_ONLY = {"posts": 0, "follows": 0}


@pytest.fixture(scope="module")
def multitude():
    """Everybody declares pronouns, so sampling is the only source of error."""
    with serving(Multitude(2000)) as server:
        yield server.url


@pytest.mark.parametrize("truth", [0.02, 0.1, 0.5])
@pytest.mark.parametrize(("size", "population"), [(50, 100_000), (1000, 100_000), (1000, 1500)])
def test_the_interval_covers_all_the_followers(truth, size, population):
    sampling = Sampling((), {"a": np.ones(size, bool)}, {"a": 1 - size / population})
    shares = np.arange(size + 1) / size
    chances = hypergeom.pmf(np.arange(size + 1), population, round(truth * population), size)
    found = sampling.widened(Estimate(shares, shares, shares), np.arange(size))
    covered = chances[(found.low <= truth) & (truth <= found.high)].sum()
    assert covered == pytest.approx(0.95, abs=0.01 if size * truth > 50 else 0.03)


def test_a_sample_is_widened_and_a_whole_list_is_not(multitude):
    collect(multitude, output="some", sample=200, **PROFILES_ONLY)
    some = api.audience("some").shares["female"]
    assert some.low < 0.5 < some.high
    assert some.high - some.low == pytest.approx(2 * 1.96 * (0.25 / 200 * 0.89) ** 0.5, rel=0.02)
    bare = api.audience("some/users.csv").shares["female"]
    assert bare.low == bare.high == some.estimate

    collect(multitude, output="all", newest=100, **PROFILES_ONLY)
    assert api.audience("all").shares["female"].low == 1


def test_a_difference_counts_the_error_of_sampling_once(multitude):
    for seed in (1, 2):
        collect(multitude, output=f"s{seed}", sample=200, seed=seed, **PROFILES_ONLY)
    result = api.compare("s1", "s2")
    assert result.difference == api.compare("s1/users.csv", "s2/users.csv").difference
    assert result.b.shares["female"].low < result.b.shares["female"].estimate
    assert "overlap is that of the samples" in " ".join(result.notices)


@pytest.mark.parametrize("command", [["audience", "out"], ["compare", "out", "out"]])
def test_every_output_says_newest_only_and_who_opted_out(multitude, entourage, command):
    collect(multitude, sample=40, newest=490, **PROFILES_ONLY)
    printed = entourage("--quiet", *command, "--report", "page.html").out
    as_json = entourage(*command, "--json").out
    for text in (printed, as_json, Path("page.html").read_text("utf-8")):
        assert "Only the newest 490 followers of star.test were listed" in text
        assert "opted out of being shown: 25 of the 490" in text
    result = json.loads(as_json)
    (sample,) = result.get("a", result)["collections"][0]["samples"]
    assert (sample["newest_only"], sample["opted_out"]) == (True, 25)


def test_a_user_who_was_drawn_twice_is_in_both_cells(stand_in):
    for number in range(11):
        stand_in.find(f"fan{number}.test").pronouns = "they/them"
    collect(stand_in.url, ["star.test", "band.test"], **PROFILES_ONLY)
    result = api.audience("out", by="audience")
    cells = dict(result.breakdown.select("value", "users").rows())
    assert cells == {"star.test": 107 - result.counts.left_out, "band.test": 26}
    band, star = result.breakdown.filter(**{"class": "female"}).sort("value").to_dicts()
    assert band["difference"] == pytest.approx(band["estimate"] - star["estimate"], abs=1e-3)
    assert "non-binary" in result.shares
    assert "non-binary" not in result.breakdown["class"]


@pytest.mark.parametrize(("star", "band"), [(range(30), range(29, 60)), (range(41), range(40))])
def test_subtraction_does_not_isolate_one_follower(stand_in, star, band):
    """The first pair shares one follower, and in the second only one is not shared."""
    for actor in stand_in.actors.values():
        actor.follows, actor.pronouns = [], "she/her"
    for name, numbers in (("star.test", star), ("band.test", band)):
        for number in numbers:
            stand_in.find(f"fan{number}.test").follows.append(name)
    collect(stand_in.url, ["star.test", "band.test"], **PROFILES_ONLY)
    result = api.audience("out", by="audience")
    cells, whole = dict(result.breakdown.select("value", "users").rows()), result.counts.read
    isolated = sum(cells.values()) - whole, *(whole - users for users in cells.values())
    assert len(cells) == 2
    assert [users for users in isolated if 0 < users < 10] == []
    assert "or for only one where subtraction" in " ".join(result.notices)


@given(
    st.dictionaries(st.frozensets(st.sampled_from("abcd")), st.integers(1, 25)), st.integers(2, 30)
)
def test_no_few_users_are_in_exactly_the_same_overlapping_cells(sizes, uncounted):
    before = [sorted(names) or None for names, size in sizes.items() for _ in range(size)]
    counted = np.arange(1, len(before) + 1) % uncounted > 0
    after = without_small_overlaps(pl.Series(before, dtype=pl.List(pl.String)), counted).to_list()
    groups = Counter()
    for old, new, counts in zip(before, after, counted, strict=True):
        assert new == old or (len(new) == 1 and new[0] in old)
        groups[frozenset(new or ())] += int(counts)
    overlapping = {name for names in groups if len(names) > 1 for name in names}
    assert all(size >= 10 for names, size in groups.items() if names & overlapping)
    if min(sizes.values(), default=0) >= 20:
        assert after == before
