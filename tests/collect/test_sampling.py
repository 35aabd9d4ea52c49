import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from entourage.collect.client import ListPage, pages
from entourage.collect.sampling import Draw, draw, draws
from entourage.collect.settings import Settings, Whom
from tests.support.bluesky.fixtures import collect, rows
from tests.support.bluesky.stand_in import Multitude, serving


def list_of(sizes):
    """Pages of these sizes. Every seventh follower has opted out."""

    def read(cursor):
        page = int(cursor or 0)
        numbers = range(sum(sizes[:page]), sum(sizes[: page + 1]))
        items = {str(n): {"id": str(n)} if n % 7 else None for n in numbers}
        return ListPage(items, str(page + 1) if page + 1 < len(sizes) else None)

    return read


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60), st.none() | st.integers(1, 80))
def test_a_draw_depends_on_neither_pages_nor_interruptions(sizes, newest):
    settings = Settings(Whom.FOLLOWERS, sample=8, seed=3, newest=newest, posts=0, follows=0)
    so_far = Draw()
    while not so_far.finished:
        so_far = next(draws(list_of(sizes), so_far, settings))
    listed = min(sum(sizes), newest or math.inf)
    assert so_far.ids == draw([str(n) for n in range(listed) if n % 7], 8, 3)
    assert (so_far.listed, so_far.opted_out) == (listed, math.ceil(listed / 7))
    assert so_far.newest_only == (listed < sum(sizes))


@pytest.mark.parametrize("length", [9, 10, 11, 20])
def test_a_repeated_last_page_counts_once_wherever_a_run_resumes(length):
    def read(cursor):
        page = min(int(cursor or 0), length - 1)
        return ListPage({str(page): {"id": str(page)}, f"shy {page}": None}, str(page + 1))

    settings = Settings(Whom.FOLLOWERS, sample=3, seed=0, newest=None, posts=0, follows=0)
    so_far = Draw()
    while not so_far.finished:
        so_far = next(draws(read, so_far, settings))
    assert (so_far.listed, so_far.opted_out) == (2 * length, length)


def test_every_follower_is_as_likely_to_be_drawn():
    ids = [f"did:plc:{n}" for n in range(50)]
    times = Counter(id_ for seed in range(2000) for id_ in draw(ids, 5, seed))
    assert chisquare([times[id_] for id_ in ids]).pvalue > 0.01


@pytest.mark.parametrize("last_cursor", ["b", "a", None])
def test_a_list_ends_when_its_cursor_is_absent_or_repeats(last_cursor):
    served = {None: ("12", "a"), "a": ("23", "b"), "b": ("34", last_cursor)}
    found = pages(lambda cursor: ListPage(dict.fromkeys(served[cursor][0]), served[cursor][1]))
    assert "".join(id_ for page in found for id_ in page.items) == "1234"


def share_of_newest_half():
    return sum(user["pronouns"] == "she/her" for user in rows("users")) / len(rows("users"))


def test_a_long_list_gives_a_fair_sample_in_few_requests():
    """benchmarks/collect.py does this with a million followers."""
    with serving(Multitude(20_000)) as server:
        record = collect(server.url, sample=200)
    (sample,) = record.samples
    assert (sample.users, sample.listed, sample.opted_out) == (200, 19_600, 1000)
    assert abs(share_of_newest_half() - 0.5) < 2.58 * math.sqrt(0.25 / 200)
    assert server.requests.total() <= 1.1 * (20_000 / 100 + 2 * 200)


def test_a_bounded_listing_is_recorded_as_only_the_newest():
    with serving(Multitude(20_000)) as server:
        (sample,) = collect(server.url, sample=20, newest=250).samples
    assert (sample.listed, sample.newest_only, share_of_newest_half()) == (250, True, 1)
    assert server.requests["app.bsky.graph.getFollowers"] == 3
    assert "Only the newest 250 followers of star.test" in sample.notes()[1]


def test_the_seed_decides_the_sample(stand_in):
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        collect(stand_in.url, output=folder, sample=5, seed=seed)
    assert rows("users", "a") == rows("users", "b") != rows("users", "c")
