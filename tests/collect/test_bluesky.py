"""Replies as strangers' apps leave them, and the text that comes back from the files."""

import csv
import json
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from entourage import api
from entourage.collect.bluesky import Bluesky
from entourage.collect.client import Absence
from entourage.services.budget import Budget
from entourage.services.clock import Clock
from tests.support.bluesky.fixtures import QUICK, collect, rows
from tests.support.proxy import instead


@pytest.fixture
def client(flaky):
    return Bluesky(flaky.url, None, Budget(QUICK, Clock()))


def replying(proxy, reply):
    proxy.fault = lambda request: instead(200, json.dumps(reply).encode())


def test_badges_and_invalid_handles(client, flaky):
    follows = [
        {"did": "did:plc:a", "handle": "a.test", "verification": {"verifiedStatus": "valid"}},
        {
            "did": "did:plc:b",
            "handle": "handle.invalid",
            "verification": {"verifiedStatus": "none"},
        },
    ]
    replying(flaky, {"follows": follows})
    assert list(client.follows("did:plc:c", None).items.values()) == [
        {"id": "did:plc:a", "handle": "a.test", "verified": True},
        {"id": "did:plc:b", "handle": None, "verified": False},
    ]


@pytest.mark.parametrize(
    ("claimed", "expected"),
    [
        ("2012-03-04T05:06:07+02:00", "2012-03-04T03:06:07Z"),
        ("2012-03-04T05:06:07.123456789", "2012-03-04T05:06:07Z"),
        *((odd, "2026-01-01T00:00:00Z") for odd in ("0001-01-01T00:00:00+01:00", "2999-01-01", 5)),
    ],
)
def test_a_pinned_post_is_no_repost_and_its_time_is_possible(client, flaky, claimed, expected):
    post = {
        "uri": "at://did:plc:a/app.bsky.feed.post/1",
        "author": {"did": "did:plc:a", "handle": "a.test"},
        "record": {"text": "Hi", "createdAt": claimed},
        "indexedAt": "2026-01-01T00:00:00.000Z",
    }
    pin = {"$type": "app.bsky.feed.defs#reasonPin"}
    replying(flaky, {"feed": [{"post": post, "reason": pin}, {"post": post}]})
    assert list(client.posts("did:plc:a", None).items.values()) == [
        {"id": post["uri"], "text": "Hi", "created_at": expected, "is_repost": False}
        | {"author": "did:plc:a"}
    ]


def test_two_reposts_of_one_post_never_share_an_id(client, flaky):
    post = {"uri": "at://did:plc:a/post/1", "author": {"did": "did:plc:a", "handle": "a.test"}}
    replying(flaky, {"feed": [{"post": post, "reason": {"$type": "defs#reasonRepost"}}]})
    assert len({id_ for user in "bc" for id_ in client.posts(f"did:plc:{user}", None).items}) == 2


def test_one_profile_that_breaks_the_service_does_not_lose_its_batch(client, flaky, stand_in):
    ids = [stand_in.find(f"fan{n}.test").did for n in range(25)]
    flaky.fault = lambda request: ids[7][8:] in request.path and instead(500)
    assert [n for n, each in enumerate(client.profiles(ids)) if each == Absence.GONE] == [7]


def test_a_run_of_bad_luck_does_not_make_a_profile_gone(client, flaky, stand_in):
    flaky.fault = lambda request: request.number <= 3 and instead(500)
    (profile,) = client.profiles([stand_in.find("ann.test").did])
    assert profile != Absence.GONE
    assert profile["handle"] == "ann.test"


def test_blueskys_own_service_cannot_be_pressed_harder():
    """Making a client sends nothing."""
    with pytest.raises(api.InputError, match="from 1 to 600"):
        Bluesky("https://public.api.bsky.app", None, Budget(QUICK, Clock()))


def test_half_an_emoji_costs_one_character(stand_in):
    stand_in.find("ann.test").bio = "Sun \ud83c"
    collect(stand_in.url, "ann.test", whom="users")
    assert rows("users")[0]["bio"] == "Sun ?"


PIECES = ["'", "=", "@", "-", "+", '"', ",", ";", "\n", "\t", " ", "\0", "&amp;", "é", "1", "a"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1))
@example(["'=1", "''@a", "'tis", "NA", "<p>a</p>"])
def test_text_is_never_a_formula_and_reads_back_as_it_was(stand_in, tmp_path_factory, texts):
    ann, folder = stand_in.find("ann.test"), tmp_path_factory.mktemp("text")
    ann.posts, ann.reposts, ann.bio = texts, [], f"{texts[0]}."
    collect(stand_in.url, "ann.test", folder, whom="users")
    for table in ("users", "posts"):
        with Path(folder, f"{table}.csv").open(encoding="utf-8", newline="") as file:
            assert not [c for row in csv.reader(file) for c in row if re.match(r"\s*[=+@-]", c)]
    corpus = api.read(folder)
    expected = [text.replace("\0", "").strip() for text in [ann.bio, *reversed(texts)]]
    assert [*corpus.users["bio"], *corpus.posts.collect()["text"]] == expected
