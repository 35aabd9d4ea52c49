"""What browser tools and streams capture: Zeeschuimer, 4CAT, X's web JSON and Jetstream."""

import json

import pandas as pd
import pytest

from entourage.corpus.reading import read_corpus
from entourage.corpus.report import DELETED, OPTED_OUT, PRIVATE, UNKNOWN_KIND
from tests.support.files import contents, followed, lines, read, refusal, rows, skipped, write

ADA = {
    "rest_id": "70",
    "id": "VXNlcjo3MA==",
    "core": {"screen_name": "ada", "name": "Ada King"},
    "location": {"location": "she/her"},
    "relationship_counts": {"followers": 31},
}
STAR = {"rest_id": "5", "legacy": {"screen_name": "Star", "followers_count": 50_000}}


def web_post(id_, text, user=ADA, **legacy):
    time = "Wed Jan 31 21:30:00 +0000 2024"
    return {
        "rest_id": id_,
        "core": {"user_results": {"result": user}},
        "legacy": {"full_text": text, "created_at": time, "lang": "en", **legacy},
    }


def zeeschuimer(site, *items):
    return lines(
        *({"id": n, "source_platform": site, "data": each} for n, each in enumerate(items))
    )


def fourcat(site, *items):
    return lines(*(each | {"__import_meta": {"source_platform": site}} for each in items))


@pytest.fixture(params=[zeeschuimer, fourcat])
def capture(request):
    return lambda site, *items: read(request.param(site, *items), "a.ndjson")


def test_x(capture):
    note = {"note_tweet": {"note_tweet_results": {"result": {"text": "all of it"}}}}
    source = {"result": {"tweet": web_post("9", "all…", STAR) | note}}
    corpus = capture(
        "twitter.com",
        web_post("1", "tea &amp; toast") | {"quoted_status_result": source},
        web_post("2", "RT @Star: a…", retweeted_status_result=source),
        {"__typename": "TweetWithVisibilityResults", "tweet": web_post("3", "limited")},
        web_post("4", "locked", ADA | {"rest_id": "71", "privacy": {"protected": True}}),
    )
    assert rows(corpus.users, "user", "screen_name", "name", "location", "followers") == [
        ("70", "ada", "Ada King", "she/her", 31)
    ]
    assert rows(corpus.posts, "text") == ["tea & toast", "RT @Star: all of it", "limited"]
    assert rows(corpus.posts, "lang") == ["en"] * 3
    assert rows(followed(corpus), "handle", "followers") == [("Star", 50_000)]
    assert skipped(corpus) == {PRIVATE: 1}


@pytest.mark.parametrize(
    "hidden",
    [
        web_post("2", "psst", limited_actions="limit_trusted_friends_tweet"),
        web_post(
            "2",
            "RT @bo: psst",
            retweeted_status_result={"result": web_post("9", "psst", STAR | {"protected": True})},
        ),
    ],
)
def test_xs_posts_for_a_circle_and_reposts_of_protected_ones(capture, hidden):
    corpus = capture("twitter.com", web_post("1", "hi"), hidden)
    assert (rows(corpus.posts, "text"), skipped(corpus)) == (["hi"], {PRIVATE: 1})


def test_tiktok(capture):
    video = {"id": "1", "desc": "with @star.one", "createTime": 1706736600}
    author = {"id": "70", "uniqueId": "ada.k", "nickname": "Ada", "signature": "Hi"}
    comment = {"cid": "4", "aweme_id": "1", "text": "ha", "user": {"uid": "71", "unique_id": "bo"}}
    corpus = capture(
        "tiktok.com",
        video | {"author": author, "authorStats": {"followerCount": 8}},
        video | {"id": "2", "desc": "", "author": "ada.k", "authorId": "70"},
        video | {"id": "3", "author": author, "forFriend": True},
        video
        | {"id": "5", "author": author | {"id": "72", "privateAccount": False, "secret": True}},
        comment,
    )
    assert rows(corpus.users, "platform", "screen_name", "name", "bio", "followers") == [
        ("tiktok", "ada.k", "Ada", "Hi", 8),
        ("tiktok", "bo", None, None, None),
    ]
    assert rows(corpus.posts, "id") == ["1", "2", "4"]
    assert rows(corpus.posts, "created_at")[0].year == 2024
    assert rows(followed(corpus), "platform", "handle") == [("tiktok", "star.one")]


ON_INSTAGRAM = {"code": "Ab", "pk": "1", "user": {"pk": "70", "username": "ada", "full_name": "A"}}


def test_instagram(capture):
    caption = {"edge_media_to_caption": {"edges": [{"node": {"text": "older"}}]}}
    corpus = capture(
        "instagram.com",
        ON_INSTAGRAM | {"caption": {"text": "newer"}, "taken_at": 1706736600},
        {"shortcode": "Cd", "taken_at_timestamp": 1506736600, "owner": {"id": "70"}} | caption,
        ON_INSTAGRAM | {"code": "Ef", "user": {"pk": "71", "is_private": True}},
        ON_INSTAGRAM | {"code": "Gh", "user": {"pk": "72"}, "owner": {"is_private": True}},
        {"code": "Ij", "pk": "5", "id": "5_70", "user": None, "caption": {"text": "in a grid"}},
    )
    assert rows(corpus.users, "platform", "user", "name") == [("instagram", "70", "A")]
    assert rows(corpus.posts, "text") == ["newer", "older", "in a grid"]


@pytest.mark.parametrize("saved", [zeeschuimer, fourcat])
def test_another_platforms_capture_is_refused(saved):
    assert "no kind that can be read" in refusal(saved("threads.net", ON_INSTAGRAM), "a.ndjson")


def test_a_record_of_an_unknown_shape_in_a_capture():
    known, unknown = web_post("1", "hi"), {"id": "8", "words": "hello"}
    assert "no kind that can be read" in refusal(zeeschuimer("x.com", unknown), "a.ndjson")
    corpus = read(zeeschuimer("x.com", known, unknown), "a.ndjson")
    assert (corpus.users.height, skipped(corpus)) == (1, {UNKNOWN_KIND: 1})


def test_a_page_as_xs_site_receives_it():
    def page(kind, result):
        entries = [{"content": {"itemContent": {kind: {"result": result}}}}, {"content": {}}]
        timeline = {"timeline": {"instructions": [{"entries": entries}]}}
        return json.dumps({"data": {"user": {"result": timeline}}})

    assert rows(read(page("user_results", ADA), "a.json").users, "name") == ["Ada King"]
    posts = read(page("tweet_results", web_post("1", "hi")), "a.json").posts
    assert rows(posts, "user", "text") == [("70", "hi")]


def test_xs_renamed_fields():
    retweet = {"id": "3", "author_id": "1", "text": "RT @star: c…"}
    old = json.dumps(
        {
            "data": [
                retweet | {"referenced_tweets": [{"type": "retweeted", "id": "2"}]},
                {"id": "4", "author_id": "1", "text": "tpyo"},
                {"id": "5", "author_id": "1", "text": "typo", "edit_history_tweet_ids": ["4", "5"]},
            ],
            "includes": {
                "users": [{"id": "8", "username": "star"}],
                "tweets": [{"id": "2", "author_id": "8", "note_tweet": {"text": "whole"}}],
            },
        }
    )
    new = read(old.replace("tweets", "posts").replace("_tweet", "_post"), "a.json")
    assert rows(new.posts, "text") == ["RT @star: whole", "typo"]
    assert contents(new) == contents(read(old, "a.json"))


TOOT = {"uri": "u", "account": {"acct": "ada@a.example"}, "content": "psst", "visibility": "direct"}


@pytest.mark.parametrize(
    "record",
    [
        {"data": [{"id": "1", "text": "psst", "event_type": "MessageCreate", "sender_id": "70"}]},
        {"thread_path": "inbox/bo", "messages": [{"sender_name": "Ada", "content": "psst"}]},
        {"id": "1", "last_status": TOOT},
        {"id": "1", "type": "mention", "status": TOOT},
        TOOT | {"visibility": "public", "reblog": TOOT | {"visibility": "private"}},
    ],
)
def test_private_messages_are_never_read(record):
    assert PRIVATE in refusal(json.dumps(record), "a.json")


def version_1(did, **change):
    kind = "account" if "active" in change else "commit"
    return {"did": did, "kind": kind, kind: change}


def version_2(did, **change):
    kind = "account" if "active" in change else "commit"
    inner = {"account": change} if "active" in change else change
    name = f"network.bsky.jetstream.subscribeEvents#{kind}"
    return {"$type": "message", "payload": {"$type": name, "did": did, "seq": 0, **inner}}


@pytest.mark.parametrize("event", [version_1, version_2])
def test_jetstream_and_what_it_takes_back_in_a_later_file(event):
    def change(name, kind, key, **record):
        said = {"operation": "create", "record": record} if record else {"operation": "delete"}
        return event(f"did:plc:{name}", collection=f"app.bsky.{kind}", rkey=key, **said)

    posts = [change(name, "feed.post", "1", text=name) for name in ("ada", "shy", "gone")]
    follows = [change("ada", "graph.follow", n, subject=f"did:plc:{n}") for n in "ab"]
    follows += [change("shy", "graph.follow", "c", subject="did:plc:c")]
    write("c/1.jsonl", lines(*posts, change("ada", "feed.post", "2", text="oops"), *follows))
    later = [
        change("ada", "feed.post", "2"),
        change("ada", "graph.follow", "a"),
        change("ada", "feed.like", "1", subject={}),
        change("ada", "actor.profile", "self", displayName="Ada"),
        change("shy", "actor.profile", "self", labels={"values": [{"val": "!no-unauthenticated"}]}),
        *(event(f"did:plc:{name}", active=False, status="deleted") for name in ("gone", "other")),
        event("did:plc:ada", active=True),
    ]
    write("c/2.jsonl", lines(*later))
    corpus = read_corpus("c")
    assert rows(corpus.users, "user", "name") == [("did:plc:ada", "Ada")]
    assert (rows(corpus.posts, "text"), rows(corpus.follows, "id")) == (["ada"], ["did:plc:b"])
    assert skipped(corpus) == {DELETED: 2, OPTED_OUT: 1, "users whose account is closed": 1}


@pytest.mark.parametrize("event", [version_1, version_2])
def test_jetstreams_last_word_on_a_user_holds(event):
    def profile(**record):
        where = {"collection": "app.bsky.actor.profile", "rkey": "self"}
        return event("did:plc:ada", operation="update", record=record, **where)

    closed = event("did:plc:ada", active=False, status="deactivated")
    write("c/1.jsonl", lines(profile(displayName="First", pronouns="he/him"), closed))
    later = profile(displayName="Second"), profile(displayName="Third")
    write("c/2.jsonl", lines(event("did:plc:ada", active=True), *later))
    assert rows(read_corpus("c").users, "name", "pronouns") == [("Third", None)]


def test_an_impossible_date_in_a_stream_is_counted():
    def post(year):
        record = {"text": "hi", "createdAt": f"{year}-01-01T00:00:00Z"}
        return version_1("did:plc:a", collection="app.bsky.feed.post", rkey=year, record=record)

    corpus = read(lines(*map(post, ["2024", "0001", "2025"])), "a.jsonl")
    assert skipped(corpus) == {"unreadable values of 'created_at'": 1}


OPEN = {"did": "did:plc:ada", "handle": "ada.example", "labels": []}
SHY = {"did": "did:plc:shy", "handle": "shy.example", "labels": [{"val": "!no-unauthenticated"}]}


def view(author):
    return {"uri": f"at://{author['did']}/p/1", "author": author, "record": {"text": "hi"}}


@pytest.mark.parametrize(
    "values",
    [
        [OPEN, SHY, SHY],
        [{"subject": OPEN, "followers": [SHY, OPEN]}],
        [{"subject": OPEN, "follows": [SHY]}, {"subject": SHY, "follows": [OPEN]}],
        [view(OPEN), view(SHY), {"post": view(SHY), "reason": {"by": OPEN}}],
        [view(OPEN), view(SHY | {"labels": []}), SHY],
        [view(OPEN) | {"gender": "f"}, view(SHY) | {"gender": "m"}],
    ],
)
def test_a_bluesky_user_who_opted_out_is_only_counted(values):
    corpus = read(lines(*values), "a.jsonl")
    assert rows(corpus.users, "user") == ["did:plc:ada"]
    assert "shy" not in str(contents(corpus))
    assert skipped(corpus) == {OPTED_OUT: 1}


def test_opting_out_holds_in_a_frame():
    assert rows(read_corpus(pd.DataFrame([OPEN, SHY])).users, "user") == ["did:plc:ada"]
