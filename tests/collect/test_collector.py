"""Collecting unattended: the folder, faults, and accounts that change meanwhile."""

import json
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from entourage import api
from entourage.collect.folder import Folder
from entourage.core.errors import ServiceError
from entourage.corpus.follows import follow_graph
from tests.support.bluesky.fixtures import QUICK, collect, rows, tables
from tests.support.bluesky.network import FANS, OPTED_OUT
from tests.support.bluesky.stand_in import Multitude, serving
from tests.support.proxy import instead

BROKEN = instead(500, b'{"error": "InternalServerError"}')


def at(stage, action):
    """A progress callback that acts whenever this stage reports."""
    return lambda name, done, total: name.startswith(stage) and action()


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["users.csv", "collection.json", ".hidden"])
def test_a_folder_that_it_did_not_make_is_left_alone(stand_in, name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    with pytest.raises(api.InputError, match=r"not a (collection|record)"):
        collect(stand_in.url)
    with pytest.raises(api.InputError, match="not a collection"):
        collect(stand_in.url, output=Path("out", name))
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {name: "{}"}
    assert not stand_in.requests


def test_a_finished_collection_is_neither_fetched_again_nor_replaced(stand_in):
    Path("out").mkdir()
    record, before = collect(stand_in.url, sample=3), tables("out")
    stand_in.requests.clear()
    assert collect(stand_in.url, "@Star.test", sample=3) == record
    for change, cause in (
        ({"sample": 4}, "with `sample=3`"),
        ({"sample": 3, "newest": 9}, "without `newest`"),
        ({"sample": 3, "handles": "band.test"}, "for other accounts"),
    ):
        with pytest.raises(api.InputError, match=cause):
            collect(stand_in.url, **change)
    assert (tables("out"), stand_in.requests) == (before, {})


def test_two_runs_cannot_share_a_folder(stand_in):
    with Folder("out").held(), pytest.raises(api.InputError, match="Another run"):
        collect(stand_in.url)


@pytest.mark.parametrize("stage", ["Listing", "Reading profiles", "Reading follows", "Counting"])
def test_an_interrupted_run_carries_on_from_any_stage(stage):
    with serving(Multitude(2500, follows=20)) as server:
        collect(server.url, output="whole", sample=30)
        whole = server.requests.total()
        with pytest.raises(KeyboardInterrupt):
            collect(server.url, sample=30, progress=at(stage, interrupt))
        assert [each for each in Path("out").rglob("*") if each.stat().st_mode & 0o077] == []
        server.requests.clear()
        collect(server.url, sample=30)
    assert tables("out") == tables("whole")
    assert server.requests.total() <= whole - 10


def test_only_public_methods_are_asked_once_a_user_and_never_of_one_who_opted_out(
    stand_in, flaky, monkeypatch
):
    Path("netrc").write_text("default login ada password secret")
    monkeypatch.setenv("NETRC", "netrc")
    collect(flaky.url, ["star.test", "band.test"], contact="you@example.org")
    paths = Counter(request.path for request in flaky.requests)
    assert max(paths.values()) == 1
    assert [path for path in paths if stand_in.find("shy.test").did[8:] in path] == []
    assert [each for each in flaky.requests if "Authorization" in each.headers] == []
    assert all("(you@example.org)" in each.headers["User-Agent"] for each in flaky.requests)


@pytest.mark.parametrize("stage", ["Listing", "Reading profiles"])
def test_users_who_leave_or_opt_out_midway_are_counted_and_skipped(stand_in, stage):
    def change():
        stand_in.find("fan0.test").active = False
        stand_in.find("fan4.test").labels = [OPTED_OUT]

    def progress(name, done, total):
        if name.startswith(stage) and done == total:
            change()

    (sample,) = collect(stand_in.url, "band.test", progress=progress).samples
    assert (sample.listed, sample.gone, sample.opted_out, sample.users) == (26, 1, 1, 24)
    assert not {"fan0.test", "fan4.test"} & {user["screen_name"] for user in rows("users")}


@pytest.mark.parametrize("own_posts", [[], ["Hello"]])
def test_an_opt_out_that_only_the_feed_shows_is_honoured(stand_in, own_posts):
    fan = stand_in.find("fan0.test")
    fan.posts, fan.reposts = own_posts, [] if own_posts else ["star.test"]

    def progress(name, done, total):
        if name == "Reading profiles" and done == total:
            fan.labels = [OPTED_OUT]

    (sample,) = collect(stand_in.url, "band.test", follows=0, progress=progress).samples
    assert (sample.opted_out, sample.users) == (1, 25)
    assert fan.did.encode() not in b"".join(tables("out").values())


def test_reposts_that_were_read_before_their_author_opted_out_are_dropped(stand_in):
    stand_in.find("fan0.test").reposts = ["singer.test", "star.test"]
    singer = stand_in.find("singer.test")
    singer.posts = ["La la"]

    def progress(name, done, total):
        if name == "Reading follows and posts" and done == total:
            singer.labels = [OPTED_OUT]

    collect(stand_in.url, "fan0.test,fan1.test,fan3.test", whom="users", progress=progress)
    assert [each["text"] for each in rows("posts") if "RT" in each["text"]] == ["RT @star.test:"]
    assert b"singer" not in b"".join(tables("out").values())


def test_a_named_account_that_leaves_midway_is_counted_and_skipped(stand_in):
    def leave():
        stand_in.find("star.test").active = False

    record = collect(stand_in.url, "band.test,star.test", progress=at("Listing", leave))
    assert ([each.audience for each in record.samples], record.audiences_gone) == (["band.test"], 1)
    assert "whose followers are left out: 1." in record.notes()[-1]


def test_a_list_that_ends_far_short_of_the_count_is_pointed_out(stand_in, flaky):
    assert "list ended" not in " ".join(collect(flaky.url, output="whole", sample=1).notes())
    last = instead(200, b'{"followers": []}')
    flaky.fault = lambda request: "cursor" in request.form and last
    for number in range(50, 80):
        stand_in.find(f"fan{number}.test").active = False
    notes = collect(flaky.url, sample=1, posts=0, follows=0).notes()
    assert notes[1].startswith("The list ended at 70 of the 110 followers of star.test.")


def test_a_list_that_cannot_be_read_is_unknown_and_not_empty(stand_in, flaky):
    """Mentions stand in for an unknown list, but not for one that is known to be empty."""
    bob = stand_in.find("bob.test")
    bob.posts = ["Hello, @singer.test"]
    stand_in.find("heckler.test").follows = []
    flaky.fault = lambda request: "cursor" in request.form and BROKEN
    record = collect(flaky.url, ["bob.test", "heckler.test"], whom="users")
    assert (record.follows, record.follows_unknown, record.posts_unknown) == (0, 1, 0)
    corpus = api.read("out")
    users = corpus.users.with_columns(stand_in=follow_graph(corpus).stand_in)
    assert set(users.select("screen_name", "follow_list", "stand_in").rows()) == {
        ("bob.test", "unknown", True),
        ("heckler.test", "whole", False),
    }


def test_a_page_of_followers_that_cannot_be_read_stops_the_run(flaky):
    flaky.fault = lambda request: "cursor" in request.form and BROKEN
    with pytest.raises(ServiceError, match="HTTP 500"):
        collect(flaky.url)
    assert tables("out") == {}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(instead(502), "not answering"), (instead(403, b"<html>Forbidden</html>"), "refused")],
)
def test_an_outage_stops_the_run_and_makes_no_list_unknown(flaky, fault, cause):
    flaky.fault = lambda request: request.number > 20 and fault
    with pytest.raises(ServiceError, match=cause):
        collect(flaky.url, "band.test")
    flaky.fault = lambda request: None
    record = collect(flaky.url, "band.test")
    assert (record.users, record.follows_unknown, record.posts_unknown) == (26, 0, 0)


def test_a_long_wait_stops_the_run_and_holds_for_the_next(flaky):
    flaky.fault = lambda request: request.number == 2 and instead(429, retry_after=7200)
    for _ in range(2):
        with pytest.raises(ServiceError, match="another 120 minutes"):
            collect(flaky.url)
    assert len(flaky.requests) == 2


def test_no_request_outlives_an_interrupted_run(stand_in, flaky):
    first = min(stand_in.find(f"fan{n}.test").did for n in range(0, FANS, 4))
    lucky = first, stand_in.find("band.test").did
    flaky.fault = lambda request: request.form.get("actor", first) not in lucky and instead(502)
    pace = replace(QUICK, after_error=0.02)
    with pytest.raises(KeyboardInterrupt):
        collect(flaky.url, "band.test", pace=pace, progress=at("Reading follows", interrupt))
    asked = len(flaky.requests)
    time.sleep(1)
    assert len(flaky.requests) <= asked + 4, "at most those that were under way"


def test_a_folder_that_was_emptied_starts_afresh(stand_in):
    with pytest.raises(KeyboardInterrupt):
        collect(stand_in.url, progress=at("Reading follows", interrupt))
    Path("out/collection.json").unlink()
    for folder in ("out", "fresh"):
        collect(stand_in.url, "band.test", folder)
    assert tables("out") == tables("fresh")


def test_all_connections_share_one_budget(stand_in, fast_time):
    collect(stand_in.url, "band.test", pace=replace(QUICK, requests_per_minute=20))
    assert stand_in.requests.total() > 40
    assert fast_time.skipped > 110


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sample", "0"], "--sample must be at least 1"),
        (["--as", "users", "--newest", "5"], "--newest bounds a list of followers"),
        (["--contact", "me"], "not an e-mail address"),
        (["--bluesky-api", "localhost"], "--bluesky-api must be an http or https URL"),
        (["--requests-per-minute", "0"], "--requests-per-minute must be from 1 to 600"),
    ],
)
def test_bad_options(entourage, options, cause):
    ran = entourage("collect", "star.test", "--output", "out", *options)
    assert (ran.status, cause in ran.err, Path("out").exists()) == (2, True, False)


def test_json_is_the_record(stand_in, entourage):
    ran = entourage(
        *("collect", "band.test", "-o", "out", "--sample", 2, "--posts", 0, "--follows", 0),
        *("--json", "--bluesky-api", stand_in.url),
    )
    saved = json.loads(Path("out/collection.json").read_text())
    assert json.loads(ran.out) | {"collected_by": "entourage"} == saved
    assert (saved["users"], saved["follows_unknown"], stand_in.requests.total()) == (2, 2, 3)
    assert api.read("out").users.height == 2


def test_doctor_checks_the_endpoint(stand_in):
    def verdicts(**options):
        checks = api.doctor(**options)
        return [(each.ok, each.required) for each in checks if each.name == "Bluesky"]

    assert verdicts(bluesky_api=stand_in.url) == [(True, True)]
    assert stand_in.requests.total() == 1
    assert verdicts(bluesky_api="http://127.0.0.1:9") == [(False, True)]
    assert verdicts() == [(False, False)]


def test_two_collections_read_together_keep_both_audiences(stand_in):
    records = [collect(stand_in.url, f"{name}.test", name, follows=0) for name in ("star", "band")]
    corpus = api.read(["star", "band"])
    assert list(corpus.collections) == records
    assert Counter(corpus.users["audience"]) == {"band.test + star.test": 26, "star.test": 81}
