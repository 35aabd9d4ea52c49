"""What must hold on the stand-in and on the real AppView alike. test_appview.py runs the latter."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import requests

from entourage import api
from tests.support.bluesky.fixtures import collect, rows, tables
from tests.support.bluesky.network import FANS, OPTED_OUT
from tests.support.proxy import OUTAGES, TIMEOUTS, instead, proxy_to
from tests.support.wikidata import BAND, FEMALE, SINGER, as_json, claim, entity, person


def get(bluesky, method, **query):
    return requests.get(f"{bluesky.url}/xrpc/app.bsky.{method}", query)


def test_a_list_comes_newest_first_and_is_filtered_after_it_is_cut(bluesky):
    def page(**query):
        reply = get(bluesky, "graph.getFollowers", actor="star.test", **query).json()
        return {each["handle"]: each for each in reply["followers"]}, reply.get("cursor")

    first, cursor = page(limit=100)
    assert list(first) == [f"fan{n}.test" for n in range(FANS - 1, 3, -1)]
    short, cursor = page(limit=9, cursor=cursor)
    assert list(short)[3:] == ["fan0.test", "shy.test", "robot.test", "bob.test"]
    assert [label["val"] for label in short["shy.test"]["labels"]] == [OPTED_OUT]
    assert "followersCount" not in short["bob.test"]
    last, cursor = page(limit=9, cursor=cursor)
    assert (list(last), cursor) == (["ann.test"], None)


@pytest.mark.parametrize("actor", ["left.test", "nobody.test"])
def test_an_absent_actor_is_a_400_or_is_left_out(bluesky, actor):
    for method, message in (("graph.getFollows", "Actor"), ("feed.getAuthorFeed", "Profile")):
        reply = get(bluesky, method, actor=actor)
        assert (reply.status_code, reply.json()["error"]) == (400, "InvalidRequest")
        assert reply.json()["message"].startswith(f"{message} not found")
    profiles = get(bluesky, "actor.getProfiles", actors=[actor, "star.test"]).json()["profiles"]
    assert [(each["handle"], each["followersCount"]) for each in profiles] == [("star.test", 110)]


def test_requests_past_the_limits_are_refused(bluesky):
    assert get(bluesky, "graph.getFollows", actor="ann.test", limit=101).status_code == 400
    assert get(bluesky, "actor.getProfiles", actors=["ann.test", "ann"]).status_code == 400
    too_many = [f"fan{n}.test" for n in range(26)]
    assert get(bluesky, "actor.getProfiles", actors=too_many).status_code == 400


@pytest.fixture(scope="module")
def collected(bluesky, tmp_path_factory):
    folder = tmp_path_factory.mktemp("collected") / "star"
    return folder, collect(bluesky.url, ["star.test", "band.test"], folder)


def test_the_corpus_holds_the_followers_who_can_be_seen(bluesky, collected):
    folder, record = collected
    corpus = api.read(folder)
    users = {user["screen_name"]: user for user in corpus.users.to_dicts()}
    assert set(users) == {"ann.test", "bob.test", "robot.test"} | {
        f"fan{n}.test" for n in range(FANS)
    }
    assert {name: value for name, value in users["ann.test"].items() if value is not None} == {
        "user": bluesky.did("ann.test"),
        "platform": "bluesky",
        "screen_name": "ann.test",
        "name": "Ann Lee",
        "bio": 'Says "hello",\non two lines 🌻',
        "pronouns": "she/her",
        "followers": 0,
        "following": 5,
        "is_bot": False,
        "audience": "star.test",
        "follow_list": "whole",
    }
    assert users["robot.test"]["is_bot"]
    assert users["fan0.test"]["audience"] == "band.test + star.test"
    assert corpus.report.skipped == ()
    assert corpus.report.assumed == ()
    assert corpus.collections == (record,)
    star = record.samples[1]
    assert (star.followers, star.listed, star.opted_out, star.users) == (110, 108, 1, 107)


def test_follows_posts_and_counts(bluesky, collected):
    corpus = api.read(collected[0])
    ann, bob = bluesky.did("ann.test"), bluesky.did("bob.test")
    assert set(corpus.follows.filter(user=ann)["handle"]) == {
        "star.test",
        "singer.test",
        "bob.test",
    }
    assert corpus.follows.filter(user=bob).height == FANS + 1
    posts = corpus.posts.collect()
    assert posts.filter(user=ann).select("text", "is_repost").rows() == [
        ("RT @ann.test:", True),
        ("RT @star.test:", True),
        ("@star.test fish &amp; chips", False),
        ("=1+1", False),
    ]
    assert list(posts.filter(user=bob)["text"]) == [f"Post {n}" for n in range(119, 19, -1)]
    assert not posts["created_at"].has_nulls()
    assert set(corpus.accounts.select("handle", "followers", "verified").rows()) == {
        ("star.test", 110, False),
        ("singer.test", 53, True),
        ("band.test", 26, False),
    }


def test_files_are_private_and_hold_nothing_of_one_who_opted_out(bluesky, collected):
    folder, _ = collected
    files = sorted(folder.iterdir())
    assert [file.stem for file in files] == ["accounts", "collection", "follows", "posts", "users"]
    assert [path for path in (folder, *files) if path.stat().st_mode & 0o077] == []
    text = "".join(file.read_text("utf-8") for file in files)
    assert [each for each in ("shy.test", bluesky.did("shy.test"), "Secret") if each in text] == []


def test_named_users_are_collected_themselves(bluesky):
    named = ["@Ann.test", bluesky.did("ann.test"), "https://bsky.app/profile/bob.test", "shy.test"]
    record = collect(bluesky.url, named, whom="users", posts=110, follows=3)
    lists = {user["screen_name"]: user["follow_list"] for user in rows("users")}
    assert lists == {"ann.test": "whole", "bob.test": "newest"}
    assert (record.posts, record.follows, record.samples[0].opted_out) == (114, 6, 1)


@pytest.mark.parametrize(
    ("handle", "cause"),
    [
        ("nobody.test", "Found no account called nobody.test"),
        ("left.test", "Found no account called left.test"),
        ("shy.test", "shy.test opted out"),
        ("star", "'star' is not a Bluesky account"),
        ("https://x.com/star", "is not a Bluesky account"),
    ],
)
def test_a_handle_that_cannot_be_collected_is_an_error(bluesky, entourage, handle, cause):
    ran = entourage("collect", "band.test", handle, "--output", "out", "--bluesky-api", bluesky.url)
    assert (ran.status, cause in ran.err, Path("out").exists()) == (2, True, False)


def test_from_a_handle_to_a_report(bluesky, entourage, monkeypatch):
    monkeypatch.setenv("ENTOURAGE_BLUESKY_API", bluesky.url)
    facts = claim("P12361", "singer.test"), claim("P21", FEMALE), claim("P106", SINGER)
    world = [
        person("Q1001", "Dolores Vane", None, *facts),
        entity("Q1002", "The Lamplighters", claim("P31", BAND), claim("P12361", "band.test")),
        entity(SINGER, "singer"),
    ]
    Path("wikidata.json").write_text(as_json(world))

    ran = entourage("collect", "star.test", "--output", "star", "--contact", "you@example.org")
    assert "listing 110 followers and reading 110 of them takes about" in ran.err
    assert "Collected: 107 of the 108 listed followers of star.test." in ran.out
    ran = entourage(
        "enrich", "star", "--wikidata-dump", "wikidata.json", "--min-followers", 20, "--json"
    )
    counts = json.loads(ran.out)["counts"]
    assert (counts["added"], counts["matched"]) == (3, 2)
    ran = entourage("audience", "star", "--report", "star.html", "--json")
    assert ran.status == 0, ran.err
    result, page = json.loads(ran.out), Path("star.html").read_text("utf-8")
    followed = {row["value"]: row["users"] for row in result["interests"]}
    assert (followed["Dolores Vane"], followed["The Lamplighters"]) == (53, 26)
    assert result["shares"]["female"]["low"] < 53 / 106 < result["shares"]["female"]["high"]
    assert "Dolores Vane" in page
    assert "opted out of being shown: 1 of the 108 followers of star.test" in page


KILLED = """
import sys
from tests.support.bluesky.fixtures import collect
collect(sys.argv[1], ["star.test", "band.test"], sys.argv[2])
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_every_fifth_reply_broken_and_a_kill_give_the_same_corpus(bluesky, collected, stop):
    faults = [
        *OUTAGES.values(),
        TIMEOUTS["short body"],
        TIMEOUTS["gateway timeout"],
        instead(500, b'{"error": "InternalServerError"}'),
        instead(200, b'{"feed": [{}], "follows": 1}'),
        instead(429, b'{"error": "RateLimitExceeded"}', ratelimit_reset=1_700_000_000),
    ]

    def fault(request):
        if request.number == 150:
            first.send_signal(stop)
        return request.number % 5 == 0 and faults[request.number // 5 % len(faults)]

    with proxy_to(bluesky.url) as proxy:
        proxy.fault = fault
        command = [sys.executable, "-c", KILLED, proxy.url, Path("out").resolve()]
        first = subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL)
        assert first.wait(60) == -stop
        with pytest.raises(api.InputError, match="not finished"):
            api.read("out")
        record = collect(proxy.url, ["band.test", "star.test"])

    folder, unbroken = collected
    assert tables("out") == tables(folder)
    when_and_where = {"source": "", "started_at": "", "finished_at": ""}
    assert replace(record, **when_and_where) == replace(unbroken, **when_and_where)
    assert len(proxy.requests) < 330, "a whole run takes about 280, so little was asked twice"
