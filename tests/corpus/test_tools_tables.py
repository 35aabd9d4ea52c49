"""Tables as collecting tools write them, and columns whose values say what they are."""

import json

import pytest

from entourage.corpus.follows import candidate_accounts
from entourage.corpus.report import PRIVATE
from tests.support.files import followed, read, refusal, rows, skipped


@pytest.mark.parametrize(
    ("table", "platform", "screen_name"),
    [
        ("author,text\nada_k,hi", "x", "ada_k"),
        (f"author,body\n{'0a' * 24},hi", "x", None),
        ("author,text\nada.example,hi\nbo.bsky.social,yo", "bluesky", "ada.example"),
        ("user,text\nada.bsky.social,hi", "bluesky", "ada.bsky.social"),
        (
            "uri,author,text\nat://did:plc:a/app.bsky.feed.post/1,a.example,hi",
            "bluesky",
            "a.example",
        ),
        ("user_name,video_desc\nada.k,hi", "tiktok", "ada.k"),
        ("id,username,video_description,music_id\n1,ada,hi,5", "tiktok", "ada"),
        ("author,body,tiktok_url\nada,hi,https://tiktok.com/@ada/video/1", "tiktok", "ada"),
        ("author,body,is_liked_by_post_author\nada,hi,no", "tiktok", "ada"),
        ("id,createTime,desc,author.uniqueId\n1,,hi,ada", "tiktok", "ada"),
        ("caption,ownerUsername,ownerFullName\nhi,ada,Ada", "instagram", "ada"),
        ("from_user_name,from_user_id,text\nada,70,hi", "x", "ada"),
        ("text,authorMeta/name,diggCount\nhi,ada,5", "tiktok", "ada"),
        ("id,author,body,url\nAb1,ada,hi,https://www.instagram.com/p/Ab1", "instagram", "ada"),
        ("id,author,text,url\n99,ada,hi,https://www.tiktok.com/@bo/video/1", "x", "ada"),
        (
            "uri,content,text,account\nhttps://a.example/users/ada/statuses/1,<p>hi</p>,NA,",
            "mastodon",
            "ada@a.example",
        ),
    ],
)
def test_an_authors_platform_and_handle(table, platform, screen_name):
    corpus = read(table)
    assert rows(corpus.users, "platform", "screen_name")[0] == (platform, screen_name)
    assert rows(corpus.posts, "text")[0] == "hi"


def test_a_reply_of_tiktoks_research_api():
    video = {"id": 1, "username": "ada", "video_description": "hi", "music_id": 3}
    corpus = read(json.dumps({"data": {"videos": [video]}, "error": {"code": "ok"}}), "a.json")
    assert rows(corpus.users, "platform", "user") == [("tiktok", "ada")]
    assert rows(corpus.posts, "text") == ["hi"]


def test_a_follow_list_of_tiktoks_research_api():
    reply = {"data": {"user_following": [{"username": "star.one", "display_name": "Star"}]}}
    follows = read(json.dumps(reply), "ada.json").follows
    assert rows(follows, "user", "platform", "handle") == [("ada", "tiktok", "star.one")]


def test_4cats_comments_have_their_own_ids_and_a_time_in_utc():
    corpus = read(
        "id,thread_id,post_id,author,body,timestamp,unix_timestamp\n"
        "1,9,9,ada,hi,2024-01-31 10:30:00,1706693400\n2,9,9,ada,yo,,0"
    )
    assert rows(corpus.posts, "id") == ["1", "2"]
    assert (rows(corpus.posts, "created_at")[0].hour, skipped(corpus)) == (9, {})


def test_4cats_anonymous_authors():
    table = "author,author_followers,body,link\n{0},{0},hi,https://x.com/{0}/status/1"
    assert rows(read(table.format("0a" * 24)).users, "user", "followers") == [("0a" * 24, None)]
    assert "no column for the author" in refusal(table.format("REDACTED"))


def test_a_mention_in_a_table_from_bluesky():
    corpus = read("author,text\nada.bsky.social,hi @star.example")
    assert rows(followed(corpus), "platform", "handle") == [("bluesky", "star.example")]


@pytest.mark.parametrize("column", ["user_name", "author"])
def test_values_that_cannot_be_handles_are_names(column):
    corpus = read(f"{column},followers,text\nAda King,5,a\nAdele,9000000,b\nDaily Post,7,c")
    assert rows(corpus.users, "name") == ["Ada King", "Adele", "Daily Post"]
    assert rows(corpus.users, "screen_name") == [None] * 3
    assert candidate_accounts(corpus).is_empty()


def test_names_need_no_space_to_be_told_from_handles():
    table = "user_name,text\n山田太郎,a\n🌸Zoë,b\nAdele,c"
    assert rows(read(table).users, "screen_name", "name")[2] == (None, "Adele")
    assert rows(read(table, platform="youtube").users, "screen_name")[0] == "山田太郎"


def test_names_give_way_to_another_column_of_handles():
    table = "account,profile_url\nAda King,https://x.com/ada"
    assert rows(read(table, lone="accounts").accounts, "handle") == ["ada"]


def test_rtoots_posts():
    table = (
        "uri,url,content\n"
        "https://a.example/users/ada/statuses/1,https://a.example/@ada/1,hi\n"
        "https://a.example/users/ada/statuses/2,NA,hi\n"
        "https://a.example/ap/users/1155/statuses/3,https://a.example/@bo/3,hi"
    )
    assert rows(read(table).users, "user") == ["ada@a.example", "bo@a.example"]
    as_json = [{"content": "hi", "account": [{"acct": "ada@a.example"}], "reblog": []}]
    assert rows(read(json.dumps(as_json), "a.json").posts, "user") == ["ada@a.example"]


def test_rtoots_accounts():
    fields = (
        'list(name = c(""Site"", ""Pronoms""), value = c(""a, b"", ""elle""), verified_at = NA)'
    )
    corpus = read(
        "id,username,acct,display_name,note,url,fields\n"
        f'9,ada,ada,Ada :wave:,<p>Hi</p>,https://a.example/@ada,"{fields}"\n'
        "8,bo,bo@b.example,,,https://web.b.example/@bo,list()"
    )
    assert rows(corpus.users, "platform", "user", "name", "bio", "pronouns") == [
        ("mastodon", "ada@a.example", "Ada", "Hi", "elle"),
        ("mastodon", "bo@b.example", None, None, None),
    ]


@pytest.mark.parametrize(
    ("name", "value", "pronouns"),
    [
        ("Pronomen", "er", "er"),
        ("My pronombres", "<b>ella</b>", "ella"),
        ("amateur nouns", "he / him", "he / him"),
        ("they/them", "https://a.example", "they/them"),
        ("Languages", "es/en", None),
        ("Cat", "Tom (he/him)", None),
    ],
)
def test_mastodons_profile_fields(name, value, pronouns):
    account = {"acct": "ada@a.example", "fields": [{"name": name, "value": value}]}
    assert rows(read(json.dumps(account), "a.json").users, "pronouns") == [pronouns]


@pytest.mark.parametrize(
    "table",
    [
        "acct,content,visibility\na@b.c,hi,unlisted\na@b.c,no,private\nd@b.c,no,direct",
        "screen_name,text,protected\na,hi,FALSE\nb,no,TRUE\nb,never,TRUE",
        "username,caption,is_private\na,hi,False\nb,no,True\nb,never,True",
        "user,text,recipient_id\na,hi,\na,no,71\nb,never,70",
    ],
)
def test_private_posts_in_a_table(table):
    corpus = read(table)
    assert (corpus.users.height, rows(corpus.posts, "text")) == (1, ["hi"])
    assert skipped(corpus) == {PRIVATE: 2}


@pytest.mark.parametrize(
    ("time", "offset"),
    [
        ("2024-01-31 15:00:00 India Standard Time", "+0530"),
        ("2024-01-31 03:30:00 CST", "-600"),
        ("2024-01-31 09:30:00 UTC", "+0100"),
        ("1706693400000", "+0100"),
    ],
)
def test_twints_times(time, offset):
    corpus = read(f"created_at,time,timezone,username,tweet\n{time},15:00:00,{offset},ada,hi")
    assert rows(corpus.posts, "created_at")[0].isoformat() == "2024-01-31T09:30:00+00:00"


def test_what_r_writes_for_no_value_and_for_an_emoji():
    corpus = read(
        "user,name,description,text\na,Zo<U+00EB>,NA,<U+0001F602> <U+D83D>\nb,NA,,hi\nc,Nan,,hi"
    )
    assert rows(corpus.users, "name", "bio") == [("Zoë", None), (None, None), ("Nan", None)]
    assert rows(corpus.posts, "text")[0] == "😂 <U+D83D>"


def test_rtweets_ids():
    corpus = read("user_id,status_id,screen_name,text\nx70,x901,x1,hi")
    assert rows(corpus.users, "user", "screen_name") == [("70", "x1")]
    assert rows(corpus.posts, "id") == ["901"]
    assert rows(read("user_id,screen_name\nx70,ada", lone="accounts").accounts, "id") == ["70"]


@pytest.mark.parametrize(
    ("text", "account"),
    [
        ("https://a.example/web/@ada", ("mastodon", "ada@a.example", None)),
        ("https://a.example/deck/@ada@b.example", ("mastodon", "ada@b.example", None)),
        (f"https://youtube.com/channel/UC{'x' * 22}", ("youtube", None, f"UC{'x' * 22}")),
        ("instagram:ada.k", ("instagram", "ada.k", None)),
        ("bluesky:did:plc:ada", ("bluesky", None, "did:plc:ada")),
        ("lastfm:Blur: Live", ("lastfm", "Blur: Live", None)),
    ],
)
def test_ways_to_write_an_account(text, account):
    accounts = read(f"handle\n{text}", lone="accounts").accounts
    assert rows(accounts, "platform", "handle", "id") == [account]


def test_an_export_of_celebrities_names_each_of_their_accounts():
    table = "wikidata,name,handles\nQ1,Ada King,instagram:ada.k; lastfm:Ada; Live; x:ada"
    assert rows(read(table, lone="accounts").accounts, "platform", "handle", "wikidata") == [
        ("instagram", "ada.k", "Q1"),
        ("lastfm", "Ada; Live", "Q1"),
        ("x", "ada", "Q1"),
    ]


def test_the_formula_guard_is_taken_off_a_key():
    assert rows(read("user,gender\n'-Ab_1,f").users, "user") == ["-Ab_1"]
