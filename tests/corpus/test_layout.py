"""Which table a file is, whose it is, and how files join."""

from pathlib import Path

import pytest

from entourage.core.errors import InputError
from entourage.corpus.options import ReadOptions
from entourage.corpus.reading import read_corpus
from tests.support.files import lines, read, refusal, rows, skipped, write, zipped


@pytest.mark.parametrize(
    ("name", "content", "for_enrich", "for_others"),
    [
        ("a.csv", "handle,followers\nada,5", "accounts", "users"),
        ("users.csv", "id,username\n1,ada", "accounts", "users"),
        ("a.csv", "user\nada", "accounts", "users"),
        ("a.csv", "user_id,screen_name,following\n1,ada,50\n2,bo,7", "accounts", "users"),
        ("a.csv", "name,wikidata\nAda,Q7259", "accounts", "accounts"),
        ("a.csv", "user,gender\nada,f", "users", "users"),
        ("a.csv", "user,screen_name\n1,ada", "users", "users"),
        ("followers.csv", "handle\nada", "users", "users"),
        ("a.csv", "user,handle\n1,ada", "follows", "follows"),
        ("a.csv", "Source,Target\nada,bo", "follows", "follows"),
        ("a.csv", "username,follows\nada,bo", "follows", "follows"),
        ("follows.csv", "user_id,screen_name\n1,ada", "follows", "follows"),
        ("a.csv", "user,artist\n1,Blur", "follows", "follows"),
        ("a.csv", "follower_id,followee_id\n1,2", "follows", "follows"),
        ("ada_following.csv", "id,screen_name,following\n1,bo,true", "follows", "follows"),
        ("a.csv", "username,tweet\nada,hi", "posts", "posts"),
    ],
)
def test_a_lone_table(name, content, for_enrich, for_others):
    for lone, expected in (("accounts", for_enrich), ("users", for_others)):
        assert [table.table for table in read(content, name, lone).report.tables] == [expected]


def test_columns_named_by_the_user():
    table = "Who,Said,text\nada,hello,other\n"
    assert "columns={'user': 'Who'" in refusal(table)
    corpus = read(table, columns={"user": "who", "text": "Said"})
    assert rows(corpus.posts, "user", "text") == [("ada", "hello")]
    assert "'Nope'" in refusal("user,text\na,b", columns={"gender": "Nope"})
    assert "our name comes first" in refusal(table, columns={"Who": "user"})


def test_posts_fill_users_with_what_does_not_change():
    table = "id,user_id,user_screen_name,user_name,user_followers,text,party,likes\n"
    corpus = read(table + "1,9,ada,Ada B,5,hi,Green,1\n2,9,ada,Ada B,5,yo,Green,2\n")
    assert rows(corpus.users, "user", "screen_name", "name", "followers", "party") == [
        ("9", "ada", "Ada B", 5, "Green")
    ]
    assert "likes" not in corpus.users


def test_other_columns_of_posts_are_kept(monkeypatch):
    monkeypatch.setattr("entourage.core.spool.MEMORY_BYTES", 10)
    write("c/a.csv", "user,text,topic,key\nada,hi,rain,1\nbo,yo,sun,2\nada,oh,sun,3")
    write("c/b.csv", "user,text,wave\nbo,again,2")
    assert rows(read_corpus("c").posts, "user", "topic", "key", "wave") == [
        ("ada", "rain", "1", None),
        ("ada", "sun", "3", None),
        ("bo", "sun", "2", None),
        ("bo", None, None, "2"),
    ]


def test_a_name_in_two_columns_and_a_location():
    table = "twitter,First name,Surname,Location\na1,Ada,King,she/her\nb2,Bo,,\nc3,,Ross,Leeds"
    assert rows(read(table).users, "name", "location") == [
        ("Ada King", "she/her"),
        ("Bo", None),
        (None, "Leeds"),
    ]


def test_a_table_from_twarc_csv():
    corpus = read(
        "id,text,author_id,author.username,retweeted_username,edit_history_tweet_ids,__twarc.version\n"
        '1,a\\nb &amp; c,9,ada,,"[""1""]",2\n2,theirs,9,ada,bo,,2\n'
        '3,typo,9,ada,,"[""3""]",2\n4,fixed,9,ada,,"[""3"", ""4""]",2\n'
    )
    assert rows(corpus.posts, "text", "is_repost") == [
        ("a\nb & c", False),
        ("RT @bo: theirs", True),
        ("fixed", False),
    ]


def test_repeats_count_once():
    write(
        "c/posts.csv",
        "user,text,date\na,hi,2024-01-01\na,hi,2024-01-01\na,hi,2024-01-02\nb,hi,2024-01-01",
    )
    write("c/follows.csv", "user,handle,followers\na,RiverStone,\na,@riverstone,5\nb,riverstone,")
    corpus = read_corpus("c")
    assert rows(corpus.posts, "user") == ["a", "a", "b"]
    assert rows(corpus.follows, "user", "handle", "followers") == [
        ("a", "RiverStone", 5),
        ("b", "RiverStone", 5),
    ]
    assert skipped(corpus) == {"repeated posts": 1, "repeated follows": 1}


def test_an_id_column_that_is_the_authors_loses_no_posts():
    assert rows(read("id,screen_name,text\n9,ada,one\n9,ada,two").posts, "text") == ["one", "two"]


def test_labels_by_handle_join_posts_by_id():
    tweet = {"id": "1", "text": "hi", "author_id": "9", "author": {"id": "9", "username": "Ada"}}
    paths = [write("t.jsonl", lines(tweet)), write("coded.csv", "screen_name,gender\n@ada,F")]
    corpus = read_corpus(paths, lone_table="accounts")
    assert rows(corpus.users, "user", "gender") == [("ada", "female")]
    assert rows(corpus.posts, "user") == ["ada"]
    assert corpus.accounts.is_empty()


def test_an_accent_written_apart_from_its_letter_names_the_same_user():
    labels = write("users.csv", "user,gender\nzo\u00eb,female")
    corpus = read_corpus([labels, write("posts.csv", "user,text\nzoe\u0308,hi")])
    assert rows(corpus.users, "user", "gender") == [("zo\u00eb", "female")]
    assert rows(corpus.posts, "user") == ["zo\u00eb"]


def test_two_ids_with_one_handle_stay_two_users():
    assert read("user,screen_name\n1,ada\n2,ada").users.height == 2


def test_a_plain_list(caplog):
    entries = [
        "# mine",
        "twitter",
        "@RiverStone",
        "",
        "https://bsky.app/profile/a.example",
        "Ada Lovelace",
    ]
    corpus = read("\n".join(entries), "a.txt", "accounts")
    assert rows(corpus.accounts, "platform", "handle") == [
        ("x", "twitter"),
        ("x", "RiverStone"),
        ("bluesky", "a.example"),
    ]
    assert "a.txt, line 6: 'Ada Lovelace'" in caplog.text
    assert read("\n".join(entries), "a.txt").users.height == 3


@pytest.mark.parametrize(
    "content",
    [
        "Name,Country\nAda Lovelace,UK",
        "name\nAdele",
        "id,name\n1,Adele\n2,Cher",
        "Ada Lovelace\nGrace Hopper",
    ],
)
def test_display_names_alone_are_refused(content):
    assert "column called wikidata" in refusal(content, lone="accounts")


def test_a_list_for_another_platform_says_so():
    assert "`platform`" in refusal("ada@example.social\nbo@example.social", lone="accounts")
    assert "only one platform" in refusal("ada", platform="x,bluesky")
    corpus = read(
        "AC/DC\nSimon & Garfunkel\nEarth, Wind & Fire", "a.txt", "accounts", platform="Last.fm"
    )
    assert rows(corpus.accounts, "handle") == ["AC/DC", "Simon & Garfunkel", "Earth, Wind & Fire"]


def test_the_platform_is_shared_by_users_and_their_follows():
    write("c/users.csv", "user,platform\na,instagram\nb,")
    write("c/follows.csv", "user,handle,platform\na,dotted.name,\nb,Björk,lastfm")
    corpus = read_corpus("c")
    assert (
        rows(corpus.users, "platform")
        == rows(corpus.follows, "platform")
        == ["instagram", "lastfm"]
    )
    assert corpus.report.assumed == ()
    assert "platform is x" in read("ada").report.assumed[0]


def test_names_stand_in_for_the_owners_of_follow_lists():
    export = "Account address,Show boosts\nstar@example.social,true\n"
    for name in (
        "ada.csv",
        "bo/following_accounts.csv",
        "cy/export/following.csv",
        "di/export/following.csv",
    ):
        write(f"donated/{name}", export)
    write("donated/eve.zip", zipped({"following_accounts.csv": export}))
    write("donated/following/fay.txt", "@star@example.social")
    users = rows(read_corpus("donated").follows, "user")
    assert len(set(users)) == 6
    assert {"ada", "bo", "eve", "fay"} < set(users)


def test_a_follow_list_as_an_audience():
    corpus = read("Account address,Show boosts\nada@example.social,true\n", table="users")
    assert rows(corpus.users, "user", "platform") == [("ada@example.social", "mastodon")]
    assert corpus.follows.is_empty()


def test_a_folder_may_hold_other_things():
    write("c/users.csv", "user,gender\na,f\nb,")
    write("c/notes.txt", "We collected these in March.")
    write("c/old.xls", b"\xd0\xcf\x11\xe0")
    write("c/settings.json", '{"seed": 1}')
    write("c/out.csv", "user,gender,p_female,p_male,basis\nb,male,0.1,0.9,model")
    corpus = read_corpus("c")
    assert rows(corpus.users, "gender") == ["female", None]
    assert skipped(corpus) == {"files that hold no table of a corpus": 4}


def test_a_table_of_the_corpus_that_cannot_be_read_is_never_passed_over():
    write("c/users.csv", "user\na")
    write("c/posts.csv", "who,said\na,hi")
    with pytest.raises(InputError, match=r"posts\.csv"):
        read_corpus("c")
    assert read_corpus("c", ReadOptions(columns={"user": "who", "text": "said"})).users.height == 1


def test_a_column_can_be_turned_off():
    table = "user,text,time\na,hi,teatime"
    assert "'teatime'" in refusal(table)
    assert rows(read(table, columns={"created_at": ""}).posts, "created_at") == [None]


def test_files_of_one_users_posts_are_named_after_them_only_on_request():
    assert "`table='posts'`" in refusal("id,text\n1,hi", "ada_tweets.csv")
    assert rows(read("id,text\n1,hi", "ada_tweets.csv", table="posts").posts, "user") == ["ada"]


def test_mastodons_html_in_a_table():
    corpus = read("acct,content\nada@a.example,<p>fish &amp; chips</p>")
    assert rows(corpus.posts, "text") == ["fish & chips"]
    assert rows(corpus.users, "platform") == ["mastodon"]


def test_a_columns_name_tells_its_platform():
    corpus = read("Name,Instagram handle\nAda,@ada.l", lone="accounts")
    assert rows(corpus.accounts, "platform", "handle") == [("instagram", "ada.l")]


def test_a_title_above_one_column():
    assert rows(read("Stars\nHandle\nada", lone="accounts").accounts, "handle") == ["ada"]


def test_a_date_and_a_time_in_two_columns():
    corpus = read("user,text,date,time\na,hi,2020-01-01,10:00\na,hi,2020-01-01,11:00")
    assert [time.hour for time in rows(corpus.posts, "created_at")] == [10, 11]


def test_json_with_one_record_a_user():
    ada = {"user": "ada", "sex": "F", "posts": ["hi", {"text": "yo"}], "following": ["@star"]}
    corpus = read(lines(ada), "a.jsonl")
    assert rows(corpus.users, "user", "gender") == [("ada", "female")]
    assert rows(corpus.posts, "user", "text") == [("ada", "hi"), ("ada", "yo")]
    assert rows(corpus.follows, "user", "handle") == [("ada", "star")]


@pytest.mark.parametrize("blank", ['""', " ", "N/A"])
def test_blank_ids_do_not_make_a_list_one_users_follows(blank):
    Path("list.csv").write_text(f"handle,id\nada,{blank}\nbo,{blank}\ncy,{blank}\n")
    corpus = read_corpus("list.csv", lone_table="accounts")
    assert corpus.accounts.select("handle", "id").rows() == [(h, None) for h in ("ada", "bo", "cy")]
