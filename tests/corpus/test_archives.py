"""One person's data, as X, Mastodon, Instagram and Google hand it out."""

import json

import pytest

from entourage.corpus.reading import read_corpus
from entourage.corpus.report import PRIVATE
from tests.support.files import contents, read, rows, skipped, write, zipped

UNOPENED = "\0"
"""Opening a file with this in it would end the read with an error, or be reported."""


def test_xs_monthly_archive():
    user = {"id_str": "70", "screen_name": "ada"}
    post = {"id_str": "1", "text": "hi", "created_at": "2012-03-04 05:06:07 +0000", "user": user}
    details = {"id": "70", "screen_name": "ada", "full_name": "Ada King", "bio": "Sums"}
    files = {
        "data/js/tweets/2012_03.js": f"Grailbird.data.tweets_2012_03 = \n{json.dumps([post])}",
        "data/js/user_details.js": f"var user_details =  {json.dumps(details, indent=1)}",
        **dict.fromkeys(["tweets.csv", "data/js/tweet_index.js", "js/application.js"], UNOPENED),
    }
    corpus = read(zipped(files), "tweets.zip")
    assert rows(corpus.users, "user", "name", "bio") == [("70", "Ada King", "Sums")]
    assert rows(corpus.posts, "user", "text") == [("70", "hi")]


@pytest.mark.parametrize("actor", ["https://a.example/users/ada", "https://a.example/ap/users/70"])
def test_mastodons_archive(actor):
    public, followers = ["https://www.w3.org/ns/activitystreams#Public"], [f"{actor}/followers"]

    def note(text, to, cc=()):
        inner = {"id": f"{actor}/statuses/{text}", "content": f"<p>{text}</p>"}
        return {"type": "Create", "actor": actor, "to": to, "cc": cc, "object": inner}

    boost = note("", public) | {"type": "Announce", "object": "https://b.example/users/star/1"}
    items = [note("open", public), note("quiet", followers, public), boost]
    items += [note("locked", followers), note("direct", ["https://b.example/users/bo"])]
    fields = [{"type": "PropertyValue", "name": "Pronouns", "value": "she/her"}]
    person = {"id": actor, "type": "Person", "preferredUsername": "ada", "attachment": fields}
    files = {
        "actor.json": json.dumps(person),
        "outbox.json": json.dumps({"orderedItems": items}),
        **dict.fromkeys(["likes.json", "bookmarks.json"], UNOPENED),
    }
    corpus = read(zipped(files), "archive.zip")
    assert rows(corpus.users, "user", "pronouns") == [("ada@a.example", "she/her")]
    assert rows(corpus.posts, "text") == ["open", "quiet", "RT @star@b.example: "]
    assert skipped(corpus) == {PRIVATE: 2}


def link(path):
    return {"title": "", "string_list_data": [{"href": f"https://www.instagram.com/{path}"}]}


FOLLOWING = json.dumps({"relationships_following": [link("star.one"), link("_u/moon")]})
FOLLOWERS = json.dumps([link("bo"), link("cy")])


def test_instagrams_download():
    fields = {"Username": "ada.k", "Name": "Zoë".encode().decode("latin-1"), "Email": "a@b.example"}
    profile = {"string_map_data": {key: {"value": value} for key, value in fields.items()}}
    files = {
        "connections/followers_and_following/following.json": FOLLOWING,
        "connections/followers_and_following/followers_1.json": FOLLOWERS,
        "connections/followers_and_following/close_friends.json": UNOPENED,
        "your_instagram_activity/messages/inbox/bo_1/message_1.json": UNOPENED,
        "personal_information/personal_information.json": json.dumps({"profile_user": [profile]}),
    }
    corpus = read(zipped(files), "ig.zip")
    assert rows(corpus.users, "platform", "user", "name") == [("instagram", "ada.k", "Zoë")]
    assert rows(corpus.follows, "user", "handle") == [("ada.k", "star.one"), ("ada.k", "moon")]
    assert (skipped(corpus), "b.example" in str(contents(corpus))) == ({}, False)
    assert rows(read(zipped(files), "ig.zip", table="users").users, "user") == ["bo", "cy"]
    del files["personal_information/personal_information.json"]
    assert rows(read(zipped(files), "p1.zip").users, "user") == ["p1"]


def test_instagrams_download_in_another_language_is_one_user():
    owner = {"string_map_data": {"Benutzername": {"value": "ada.k"}, "Name": {"value": "Ada"}}}
    follows = {"relationships_following": [{"title": "star"}]}
    folder = "ada/personal_information/personal_information"
    write(f"{folder}/personal_information.json", json.dumps({"profile_user": [owner]}))
    write("ada/connections/followers_and_following/following.json", json.dumps(follows))
    corpus = read_corpus("ada")
    assert rows(corpus.users, "user", "name") == [("ada", "Ada")]
    assert rows(corpus.follows, "user", "handle") == [("ada", "star")]


def test_instagrams_files_alone():
    assert rows(read(FOLLOWING, "ada/following.json").follows, "user") == ["ada", "ada"]
    users = read(FOLLOWERS, "followers_1.json").users
    assert rows(users, "platform", "user") == [("instagram", "bo"), ("instagram", "cy")]


CHANNEL = "UC" + "x" * 22
ROW = f"{CHANNEL},http://www.youtube.com/channel/{CHANNEL},A Star"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("subscriptions/subscriptions.csv", f"Channel Id,Channel Url,Channel Title\n{ROW}\n\n"),
        ("Abos/Abos.csv", f"Kanal-ID,Kanal-URL,Kanaltitel\r\n{ROW}\r\n"),
        (
            "subscriptions/subscriptions.json",
            json.dumps(
                [
                    {
                        "kind": "youtube#subscription",
                        "snippet": {"resourceId": {"channelId": CHANNEL}},
                    }
                ]
            ),
        ),
    ],
)
def test_youtube_takeout(name, content):
    files = {
        f"Takeout/YouTube and YouTube Music/{name}": content,
        "Takeout/YouTube and YouTube Music/comments/comments.csv": UNOPENED,
        "Takeout/Google Chat/Groups/1/messages.json": UNOPENED,
    }
    corpus = read(zipped(files), "ada.zip")
    assert rows(corpus.follows, "user", "platform", "id") == [("ada", "youtube", CHANNEL)]
    assert skipped(corpus) == {}
