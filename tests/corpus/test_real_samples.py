"""Real exports. Each count is worked out from the file itself, without the readers."""

import csv
import json
import zipfile

import pytest

from entourage.corpus.reading import read_corpus
from tests.support.files import contents, rows


def load(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".csv":
        return list(csv.DictReader(text.splitlines(keepends=True)))
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.split("\n") if line]
    return json.loads(text.partition("=")[2] if path.suffix == ".js" else text)


def pages(data):
    return [item for page in data for item in page["data"]]


def v1_posts(data):
    return {(tweet["user"]["id_str"], tweet["id_str"]) for tweet in data}


def v2_posts(tweets):
    return {(tweet["author_id"], tweet["id"]) for tweet in tweets}


def bluesky_post(item):
    view = item.get("post", item)
    return item.get("reason", {}).get("by", view["author"])["did"], view["uri"]


def has_opted_out(item):
    people = item.get("post", item)["author"], item.get("reason", {}).get("by", {})
    return "!no-unauthenticated" in str([each.get("labels") for each in people])


POSTS = {
    "twitter_v1/tweets.json": v1_posts,
    "twitter_v1/get_user_timeline.json": v1_posts,
    "twitter_v2_twarc/flat.jsonl": v2_posts,
    **dict.fromkeys(
        [f"twitter_v2_twarc/{name}.jsonl" for name in ("noflat", "two_tweets", "mentions_tweet")],
        lambda data: v2_posts(pages(data)),
    ),
    "twitter_v2_api/test_client_get_users_tweets.json": lambda data: {
        ("test_client_get_users", t["id"]) for t in data["data"]
    },
    "twitter_archive_real/tweet.js": lambda data: {
        ("twitter_archive_real", t["tweet"]["id"]) for t in data
    },
    "minet/tweet-export.csv": lambda data: {(row["user_id"], row["id"]) for row in data},
    "bluesky/bluesky-posts.json": lambda data: {
        bluesky_post(item) for item in data if not has_opted_out(item)
    },
    "mastodon/get_account_statuses_default.json": lambda data: {
        ("schochastics@fosstodon.org", s["uri"]) for s in data
    },
}
FOLLOWS = {
    "twitter_v1/get_friends_4.json": lambda data: [user["id_str"] for user in data["users"]],
    "twitter_v1/get_friend_ids_1.json": lambda data: list(map(str, data["ids"])),
    "twitter_v2_api/test_client_get_users_following.json": lambda data: [
        user["id"] for user in data["data"]
    ],
    **dict.fromkeys(
        ["twitter_archive_real/following.js", "twitter_archive_fixture/following.js"],
        lambda data: [each["following"]["accountId"] for each in data],
    ),
    "bluesky/get_follows.json": lambda data: [actor["did"] for actor in data["follows"]],
    "mastodon/get_account_following_default.json": lambda data: [
        "{2}@{0}".format(*each["url"].removeprefix("https://").partition("/@")) for each in data
    ],
    "mastodon/following_accounts_official_fixture.csv": lambda data: [
        row["Account address"] for row in data
    ],
}
USERS = {
    "twitter_v1/get_user.json": lambda data: {data["id_str"]},
    "twitter_v2_api/test_client_get_user.json": lambda data: {data["data"]["id"]},
    "twitter_v2_twarc/users.jsonl": lambda data: {user["id"] for user in pages(data)},
    "twitter_archive_fixture/account.js": lambda data: {data[0]["account"]["accountId"]},
    "twitter_archive_fixture/follower.js": lambda data: {
        each["follower"]["accountId"] for each in data
    },
    "twitter_archive_real/profile.js": lambda _: {"twitter_archive_real"},
    **dict.fromkeys(
        ["bluesky/bluesky-profiles.json", "minet/bluesky-profiles-export.csv"],
        lambda data: {actor["did"] for actor in data},
    ),
    "mastodon/get_account_default.json": lambda data: {f"{data['acct']}@fosstodon.org"},
}


@pytest.fixture
def formats(reference_data):
    return reference_data / "formats"


def test_every_sample_is_checked(formats):
    samples = {f"{path.parent.name}/{path.name}" for path in formats.glob("*/*")}
    assert {name for name in samples if "LICENSE" not in name} == {*POSTS, *FOLLOWS, *USERS}


@pytest.mark.parametrize("name", POSTS)
def test_posts(formats, name):
    corpus, expected = read_corpus(formats / name), POSTS[name](load(formats / name))
    assert sorted(rows(corpus.posts, "user", "id")) == sorted(expected)
    assert set(corpus.users["user"]) == {user for user, _ in expected}
    assert not [text for text in rows(corpus.posts, "text") if "&amp;" in text or "<p>" in text]


@pytest.mark.parametrize("name", FOLLOWS)
def test_follows(formats, name):
    corpus = read_corpus(formats / name)
    found = corpus.follows["id"].fill_null(corpus.follows["handle"])
    assert found.to_list() == FOLLOWS[name](load(formats / name))
    assert corpus.users.height == 1


@pytest.mark.parametrize("name", USERS)
def test_users(formats, name):
    assert sorted(read_corpus(formats / name).users["user"]) == sorted(
        USERS[name](load(formats / name))
    )


def test_twarcs_two_forms_agree(formats):
    flat, raw = (
        read_corpus(formats / f"twitter_v2_twarc/{name}.jsonl") for name in ("flat", "noflat")
    )
    assert contents(flat) == contents(raw)


def test_a_real_archives_ids_gain_handles(formats):
    folder = formats / "twitter_archive_real"
    mentioned = {
        mention["id_str"]
        for each in load(folder / "tweet.js")
        for mention in each["tweet"]["entities"]["user_mentions"]
    }
    follows = read_corpus(folder).follows
    assert set(follows.drop_nulls("handle")["id"]) == mentioned & set(follows["id"]) != set()


@pytest.mark.parametrize("name", ["pan15/es-test.zip", "pan18/test.zip"])
def test_pan(reference_data, name):
    with zipfile.ZipFile(reference_data / name) as archive:
        authors = [archive.read(each) for each in archive.namelist() if each.endswith(".xml")]
    corpus = read_corpus(reference_data / name)
    assert corpus.users["gender"].count() == corpus.users.height == len(authors)
    assert corpus.posts.collect().height == sum(each.count(b"<document>") for each in authors)
