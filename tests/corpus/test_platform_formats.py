"""The platforms' own JSON, and X's archive."""

import json

import pytest

from entourage.corpus.follows import candidate_accounts
from entourage.corpus.options import ReadOptions
from entourage.corpus.reading import read_corpus
from tests.support.files import (
    contents,
    followed,
    lines,
    read,
    refusal,
    rows,
    skipped,
    write,
    zipped,
)

ADA = {"id_str": "1294030472427835393", "id": 1.294030472427835e18, "screen_name": "Ada"}
STAR = {"id_str": "5", "screen_name": "Star", "followers_count": 50_000}


def tweet(id_, **fields):
    return {
        "id_str": str(id_),
        "created_at": "Wed Jan 31 21:30:00 +0000 2024",
        "user": ADA,
        **fields,
    }


def test_v1_texts_and_retweets():
    long = {"text": "cut…", "extended_tweet": {"full_text": "fish &amp; chips &amp;lt;3"}}
    corpus = read(
        lines(
            tweet(1, **long, quoted_status=tweet(8, text="quoted", user=STAR)),
            tweet(2, text="RT @Star: cu…", retweeted_status=tweet(9, **long, user=STAR)),
            tweet(3, text="half an emoji \ud83d"),
        ),
        "a.jsonl",
    )
    assert rows(corpus.users, "user", "screen_name") == [("1294030472427835393", "Ada")]
    assert rows(corpus.posts, "text", "is_repost") == [
        ("fish & chips &lt;3", False),
        ("RT @Star: fish & chips &lt;3", True),
        ("half an emoji", False),
    ]
    assert rows(followed(corpus), "handle", "id", "followers") == [("Star", "5", 50_000)]


def test_a_v2_page_and_its_flattened_form_agree():
    ada, star = {"id": "1", "username": "ada"}, {"id": "5", "username": "Star"}
    source = {"id": "9", "author_id": "5", "text": "cut…", "note_tweet": {"text": "all of it"}}
    retweet = {"id": "10", "author_id": "1", "text": "RT @Star: c…"}
    link = {"type": "retweeted", "id": "9"}
    page = {
        "data": [retweet | {"referenced_tweets": [link]}],
        "includes": {"users": [ada, star], "tweets": [source]},
    }
    flat = retweet | {"author": ada, "referenced_tweets": [link | source | {"author": star}]}
    corpus = read(lines(page), "a.jsonl")
    assert rows(corpus.posts, "user", "text") == [("1", "RT @Star: all of it")]
    assert contents(corpus) == contents(read(lines(flat), "a.jsonl"))


def test_an_edited_post_counts_once_in_its_last_version():
    def version(id_, *history):
        return {"id": id_, "author_id": "1", "text": id_, "edit_history_tweet_ids": history}

    capture = lines(version("11", "10", "11"), version("10", "10"), version("20", "20", "21"))
    assert rows(read(capture, "a.jsonl").posts, "id") == ["11", "20"]


def test_badges():
    badges = [(False, "Business"), (True, "blue"), (True, "none"), (False, "none")]
    users = [
        {"id": str(n), "username": f"u{n}", "verified": verified, "verified_type": kind}
        for n, (verified, kind) in enumerate(badges)
    ]
    corpus = read(json.dumps({"data": users}), "a.json", "accounts")
    assert rows(corpus.accounts, "verified") == [True, False, True, False]


def test_broken_and_error_lines_are_skipped_and_counted(caplog):
    good = lines(*(tweet(n, text="hi") for n in range(6)))
    notices = lines({"errors": [{"code": 88}]}, {"delete": {}}, {"meta": {"result_count": 0}})
    corpus = read(f'xt": "cut"}}\n{good}{notices}\n{{"id_str": "7", "te', "a.jsonl")
    assert corpus.posts.collect().height == 6
    assert skipped(corpus) == {"broken lines": 2, "error and notice lines": 2}
    assert "a.jsonl, line 1: this is not valid JSON" in caplog.text


def test_a_broken_line_is_told_with_its_cause():
    good = lines(*({"user": "ada", "text": text} for text in "ab"))
    (skip,) = read(good + '{"user": "bo", "text": "c",}', "a.jsonl").report.skipped
    assert skip.first.startswith("a.jsonl, line 3: this is not valid JSON")
    assert "trailing comma" in skip.first


def test_json_that_is_not_a_capture_must_be_whole():
    assert "line 3" in refusal('[\n{"user": "a"},\n{"user" "b"}\n]', "a.json")
    assert "ends too soon" in refusal('[{"user": "a"}, ', "a.json")
    assert "line 1" in refusal("oops\n", "a.jsonl")


def test_a_label_added_to_a_platforms_record_is_kept():
    corpus = read(lines(tweet(1, text="hi", gender="F")), "a.jsonl")
    assert rows(corpus.users, "user", "screen_name", "gender") == [(ADA["id_str"], "Ada", "female")]


@pytest.mark.parametrize(
    ("ending", "users", "follows"), [("following", ["77"], ["5"]), ("followers", ["5"], [])]
)
def test_twarc_tells_whose_list_a_page_is(ending, users, follows):
    url = f"https://api.twitter.com/2/users/77/{ending}?max_results=1000"
    page = {"data": [{"id": "5", "username": "star"}], "__twarc": {"url": url}}
    corpus = read(lines(page), "a.jsonl", "accounts")
    assert (rows(corpus.users, "user"), rows(corpus.follows, "id")) == (users, follows)


def test_a_list_of_ids_is_named_after_its_file_or_read_as_an_audience():
    reply = json.dumps({"ids": [1294030472427835393, 5], "next_cursor": 0})
    assert rows(read(reply, "ada.json").follows, "user", "id") == [
        ("ada", ADA["id_str"]),
        ("ada", "5"),
    ]
    assert rows(read(reply, "ada.json", table="users").users, "user") == [ADA["id_str"], "5"]
    assert read(reply, "ada_followers.json").users.height == 2


def script(name, *records):
    return f"window.YTD.{name}.part0 = {json.dumps([{name: each} for each in records], indent=2)}"


def archive(account=True):
    mention = {"user_mentions": [{"id_str": "5", "screen_name": "Star"}]}
    edits = {"initial": {"editTweetIds": ["1", "2"]}}
    files = {
        "data/tweets.js": script(
            "tweet",
            *(tweet(n, full_text=f"@Star {n}", entities=mention, edit_info=edits) for n in (1, 2)),
        ),
        "data/tweets-part1.js": script(
            "tweet",
            tweet(
                3, full_text="A long… https://t.co/a", created_at="Thu Feb 01 10:00:00 +0000 2024"
            ),
        ),
        "data/note-tweet.js": script(
            "noteTweet", {"createdAt": "2024-02-01T10:00:00.000Z", "core": {"text": "A long post"}}
        ),
        "data/following.js": script("following", {"accountId": "5"}, {"accountId": "6"}),
        "data/follower.js": script("follower", {"accountId": "7"}),
        # Opening any of these would end the read with an error.
        "data/direct-messages.js": "\0",
        "data/phone-number.js": "\0",
        "data/direct_messages_media/a.json": "\0",
        "assets/js/account.json": "\0",
    }
    if account:
        owner = {
            "accountId": "9",
            "username": "ada",
            "email": "ada@example.com",
            "phoneNumber": "+1555",
        }
        files["data/account.js"] = script("account", owner)
    return files


def test_an_archive_as_zip_or_folder():
    corpus = read(zipped(archive()), "twitter-2024.zip")
    assert rows(corpus.users, "user", "screen_name") == [("9", "ada")]
    assert rows(corpus.posts, "text") == ["@Star 2", "A long post"]
    assert rows(corpus.follows, "user", "id", "handle") == [("9", "5", "Star"), ("9", "6", None)]
    assert rows(candidate_accounts(corpus), "from_users") == [True, True]
    assert "example.com" not in str(contents(corpus))
    assert "1555" not in str(contents(corpus))
    for name, content in archive().items():
        write(f"unpacked/{name}", content)
    assert contents(read_corpus("unpacked")) == contents(corpus)
    assert rows(read_corpus("unpacked", ReadOptions(table="users")).users, "user") == ["7"]


def test_donated_archives_give_a_user_each():
    donated = zipped({f"{name}.zip": zipped(archive(account=False)) for name in ("p1", "p2")})
    corpus = read(donated, "donated.zip")
    assert rows(corpus.posts, "user") == rows(corpus.follows, "user") == ["p1", "p1", "p2", "p2"]


def test_an_archives_messages_are_refused_even_by_name():
    assert "not one of the files" in refusal(script("dm", {"text": "x"}), "direct-messages.js")


def actor(name, **fields):
    return {"did": f"did:plc:{name}", "handle": f"{name}.example", **fields}


def test_a_bluesky_feed():
    def view(name, text, when="2024-01-31T21:30:00Z"):
        record = {"text": text, "createdAt": when}
        return {
            "uri": text,
            "author": actor(name),
            "record": record,
            "indexedAt": "2024-02-01T00:00:00Z",
        }

    repost = {"by": actor("ada"), "indexedAt": "2024-03-01T00:00:00Z"}
    feed = [
        {"post": view("ada", "&amp; @bo.example.", "0001-01-01T00:00:00Z")},
        {"post": view("star", "hi"), "reason": repost},
    ]
    corpus = read(json.dumps({"feed": feed, "cursor": "c"}), "a.json")
    assert rows(corpus.users, "user", "platform") == [("did:plc:ada", "bluesky")]
    assert rows(corpus.posts, "text") == ["&amp; @bo.example.", "RT @star.example: hi"]
    assert [time.month for time in rows(corpus.posts, "created_at")] == [2, 3]
    assert rows(followed(corpus), "handle") == ["bo.example", "star.example"]


def test_bluesky_follows():
    star = actor("star", verification={"verifiedStatus": "valid"})
    reply = json.dumps({"subject": actor("ada", labels=[{"val": "bot"}]), "follows": [star]})
    corpus = read(reply, "a.json")
    assert rows(corpus.users, "user", "is_bot") == [("did:plc:ada", True)]
    assert rows(corpus.follows, "id", "handle", "verified") == [
        ("did:plc:star", "star.example", True)
    ]
    assert rows(read(reply, "a.json", table="users").users, "user") == ["did:plc:star"]


def test_bluesky_jetstream():
    def event(kind, **record):
        commit = {"collection": kind, "rkey": "1", "record": {"$type": kind, **record}}
        return {"did": "did:plc:ada", "kind": "commit", "commit": commit}

    events = [event("app.bsky.feed.post", text="hi"), event("app.bsky.feed.like")]
    corpus = read(lines(*events, event("app.bsky.graph.follow", subject="did:plc:star")), "a.jsonl")
    assert rows(corpus.posts, "user", "text") == [("did:plc:ada", "hi")]
    assert rows(corpus.follows, "id") == ["did:plc:star"]


def test_mastodon_statuses():
    fields = [{"name": "Pronouns", "value": "she/her"}]
    ada = {
        "acct": "ada",
        "url": "https://a.example/@ada",
        "note": "<p>Hi</p>",
        "fields": fields,
        "bot": False,
    }
    link = '<a href="https://web.b.example/@bo" class="u-url mention">@<span>bo</span></a>'
    own = {
        "id": "1",
        "account": ada,
        "content": f"<p>{link} it&#39;s<br />&lt;b&gt;</p><p>two</p>",
        "mentions": [{"acct": "bo@b.example", "url": "https://web.b.example/@bo"}],
    }
    boosted = {"account": {"acct": "star@c.example"}, "content": "<p>hi</p>"}
    boost = {"id": "2", "account": ada, "content": "", "reblog": boosted}
    corpus = read(json.dumps([own, boost, own | {"id": "3", "visibility": "direct"}]), "a.json")
    assert rows(corpus.users, "user", "bio", "pronouns", "is_bot") == [
        ("ada@a.example", "Hi", "she/her", False)
    ]
    assert rows(corpus.posts, "text") == [
        "@bo@b.example it's\n<b>\n\ntwo",
        "RT @star@c.example: hi",
    ]
    assert rows(followed(corpus), "handle") == ["bo@b.example", "star@c.example"]
