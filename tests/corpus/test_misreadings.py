"""Files that could pass for something else, and be read wrongly without a word."""

import json
from datetime import date, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from entourage.corpus.follows import candidate_accounts
from entourage.corpus.options import ReadOptions
from entourage.corpus.reading import read_corpus
from tests.support.files import lines, read, refusal, rows, write

POSTS = "user,text\nada,hi\n"


def vouched_for(source, **options):
    """The handles that are stored even if Wikidata does not list them."""
    corpus = read_corpus(source, ReadOptions(**options), lone_table="accounts")
    return rows(candidate_accounts(corpus).filter(from_users=False), "handle")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("users.csv", "screen_name,name\nada,Ada"),
        ("participants.txt", "ada"),
        ("nasa_followers.csv", "username\nada"),
        ("survey.csv", "handle,gender\nada,f"),
        ("survey.csv", "handle,day\nada,1\nada,2"),
        ("survey.csv", "handle,said\nada,I went to the shop today"),
    ],
)
def test_a_table_of_people_vouches_for_nobody(name, content):
    assert vouched_for(write(name, content)) == []
    assert vouched_for(name, table="accounts") == ["ada"]


def test_lists_found_in_a_folder_vouch_only_if_they_are_called_accounts():
    write("c/ada.txt", "mum")
    write("c/accounts.csv", "handle\nstar")
    assert vouched_for("c") == ["star"]


def test_a_named_list_vouches_for_all_but_the_corpuss_own_users():
    assert vouched_for([write("a.txt", "Ada\nstar"), write("posts.csv", POSTS)]) == ["star"]


def test_mastodons_other_exports_are_left_unread():
    write("ada/following_accounts.csv", "Account address,Show boosts\nstar@a.example,true")
    write("ada/bookmarks.csv", "https://a.example/@friend/123")
    assert rows(read_corpus("ada").users, "user") == ["ada"]


@pytest.mark.parametrize("numbers", [(1, 2, 3), (4, 1, 3)])
def test_row_numbers_are_not_a_platforms_ids(numbers):
    table = "id,handle\n" + "".join(f"{n},star{n}\n" for n in numbers)
    write("c/accounts.csv", table)
    write("c/follows.csv", "user,id\nada,3\nada,783214")
    corpus = read_corpus("c")
    assert rows(corpus.accounts, "id") == [None] * 3
    assert rows(corpus.follows, "handle", "id") == [("star3", None), (None, "783214")]
    assert rows(read(table, "ada_following.csv").follows, "id") == [None] * 3
    assert rows(read(table, lone="accounts", columns={"id": "id"}).accounts, "id")[2] == "3"


@pytest.mark.parametrize("spelling", ["Ada", "https://x.com/ada"])
def test_labels_join_posts_however_the_handle_is_written(spelling):
    corpus = read_corpus([write("users.csv", f"user,gender\n{spelling},f"), write("p.csv", POSTS)])
    assert rows(corpus.users, "user", "gender") == [(spelling, "female")]
    assert rows(corpus.posts, "user") == [spelling]


def test_listed_users_that_differ_in_case_stay_apart():
    assert read("user,gender\naB,f\nAb,m").users.height == 2


def test_tables_that_share_no_user_are_pointed_out():
    tables = [write("users.csv", "user,gender\n1,f"), write("p.csv", "user,text\n001,hi")]
    assert any("'001'" in note for note in read_corpus(tables).report.assumed)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("tiktok_username\nada", [("tiktok", "ada")]),
        ("Name,Twitter account\nAda,@ada", [("x", "ada")]),
        ("Instagram\n@ada", [("instagram", "ada")]),
        ("instagram\nada", [("x", "instagram"), ("x", "ada")]),
        ("TIME\nada", [("x", "TIME"), ("x", "ada")]),
        ("\u202a@ada\u202c\n\u200bbo", [("x", "ada"), ("x", "bo")]),
        ("handle,platform\nada,X (Twitter)", [("x", "ada")]),
    ],
)
def test_headers_and_handles_are_told_apart(content, expected):
    assert rows(read(content, lone="accounts").accounts, "platform", "handle") == expected


def test_a_second_platforms_column_is_pointed_out():
    corpus = read("name,twitter,instagram\nAda,ada,ada.l", lone="accounts")
    assert any("{'handle': 'instagram'}" in note for note in corpus.report.assumed)


def test_an_artists_name_is_no_comment():
    corpus = read("# mine\nRelease #9", "a.txt", "accounts", platform="lastfm")
    assert rows(corpus.accounts, "handle") == ["Release #9"]


@pytest.mark.parametrize(
    "table",
    [
        "follower,following\n12,13",
        "user,follower_id\n13,12",
        "source_user_id,target_user_id\n12,13",
        "user,follower_id,followed_id\nada,12,13",
    ],
)
def test_the_two_parties_of_a_follow(table):
    assert rows(read(table).follows, "user", "id") == [("12", "13")]


def test_follows_with_an_unknown_column_are_not_one_users_list():
    table = "screen_name,idol\nada,star\nada,moon"
    assert "who follows whom" in refusal(table, "follows.csv")
    corpus = read(table, "follows.csv", columns={"user": "screen_name", "handle": "idol"})
    assert rows(corpus.follows, "user", "handle") == [("ada", "star"), ("ada", "moon")]


def test_choosing_another_key_does_not_make_users_follows():
    corpus = read("code,user,gender\np1,ada,f", columns={"user": "code"})
    assert rows(corpus.users, "user", "gender") == [("p1", "female")]


def test_the_followers_own_count_is_not_the_followed_accounts():
    corpus = read("username,followers,followed_username,followed_followers\nada,50000,mum,9")
    assert rows(corpus.follows, "user", "handle", "followers") == [("ada", "mum", 9)]


def test_a_sheets_name_tells_its_platform():
    with xlsxwriter.Workbook("a.xlsx") as book:
        for name in ("Twitter", "Instagram"):
            book.add_worksheet(name).write_column(0, 0, ["Handle", "star"])
    accounts = read_corpus("a.xlsx", lone_table="accounts").accounts
    assert rows(accounts, "platform") == ["x", "instagram"]


def test_a_workbooks_date_and_time_in_two_columns():
    row = {"user": "a", "text": "hi", "date": date(2024, 1, 31), "time": time(9, 30)}
    pl.DataFrame([row]).write_excel("a.xlsx")
    assert rows(read_corpus("a.xlsx").posts, "created_at")[0].time() == time(9, 30)


def test_a_count_of_retweets_is_no_flag():
    assert rows(read("user,text,retweet\na,hi,1\na,yo,14").posts, "is_repost") == [False, False]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31 04:30:00 EST",
        "Wed Jan 31 01:30:00 PST 2024",
        "Wed Jan 31 2024 10:30:00 GMT+0100 (Central European Standard Time)",
        "31-01-24 09:30",
    ],
)
def test_times_with_named_zones_and_short_years(text):
    (found,) = rows(read(f"user,text,date\na,hi,{text}").posts, "created_at")
    assert found.isoformat() == "2024-01-31T09:30:00+00:00"


def test_a_short_year_that_may_come_first_is_asked_about():
    table = "user,text,date\na,hi,21-03-15"
    assert "year first or last" in refusal(table)
    assert rows(read(table, day_first=True).posts, "created_at")[0].year == 2015


@pytest.mark.parametrize("orient", ["columns", "split", "table", "list"])
def test_json_as_pandas_saves_it(orient):
    frame = pd.DataFrame({"user": ["ada", "bo"], "text": ["hi", "yo"]})
    text = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    assert rows(read(text, "a.json").posts, "user", "text") == [("ada", "hi"), ("bo", "yo")]


def test_another_tools_posts_are_not_taken_for_xs():
    post = {"type": "tweet", "id": "5", "text": "hi", "user_id": "7", "createdAt": "2024-01-31"}
    for content in (lines(post), lines({"data": [post]})):
        ((user, time),) = rows(read(content, "a.jsonl").posts, "user", "created_at")
        assert (user, time.year) == ("7", 2024)


def test_a_post_with_xs_ids_and_other_names_keeps_its_text():
    post = {"id_str": "5", "rawContent": "hi", "user": {"id_str": "7", "username": "ada"}}
    corpus = read(lines(post), "a.jsonl")
    assert (rows(corpus.posts, "text"), rows(corpus.users, "screen_name")) == (["hi"], ["ada"])


def test_a_post_with_a_list_of_videos_is_no_envelope():
    posts = lines({"author": "ada", "body": "hi"}, {"author": "bo", "body": "yo", "videos": []})
    assert rows(read(posts, "a.jsonl").posts, "text") == ["hi", "yo"]


@pytest.mark.parametrize(
    "listed",
    [
        [{"string_list_data": [{"href": "https://instagram.com/_u/star"}]}],
        {"relationships_following": [{"title": "star", "string_list_data": [{}]}]},
    ],
)
def test_instagrams_follows_in_their_other_forms(listed):
    assert rows(read(json.dumps(listed), "ada/following.json").follows, "handle") == ["star"]


def test_bluesky_as_its_python_client_saves_it():
    author = {"did": "did:plc:a", "handle": "a.example", "followers_count": 50_000}
    record = {"text": "hi", "created_at": "2024-01-31T09:30:00Z"}
    corpus = read(lines({"uri": "at://a/b/c", "author": author, "record": record}), "a.jsonl")
    assert rows(corpus.users, "followers") == [50_000]
    assert rows(corpus.posts, "created_at")[0].year == 2024
