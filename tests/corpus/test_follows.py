import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import InputError
from entourage.core.platforms import PLATFORMS, parse_address
from entourage.corpus.follows import candidate_accounts
from entourage.corpus.options import ReadOptions
from entourage.corpus.reading import read_corpus
from entourage.corpus.tables import Corpus
from entourage.corpus.values.handles import with_handle_key
from tests.support.files import followed, rows, write


def corpus_of(**tables):
    return read_corpus({name: write(f"{name}.csv", text) for name, text in tables.items()})


@pytest.mark.parametrize(
    ("text", "handles"),
    [
        (".@Star's and (@bo), @star again", ["Star", "bo"]),
        ("write to me@example.com or josé@example.com", []),
        ("see https://medium.com/@writer or @far@example.social", []),
        ("@username @ADA", []),
        ("RT @Star: thanks @bo", ["Star"]),
        ("こんにちは@bo and @cutsho…", ["bo"]),
    ],
)
def test_mentions_stand_in(text, handles):
    corpus = read_corpus(pl.DataFrame({"screen_name": ["ada"], "text": [text]}))
    assert rows(followed(corpus), "handle", "stand_in") == [(each, True) for each in handles]


def test_a_follow_list_wins_over_mentions_and_is_completed():
    corpus = corpus_of(
        posts="user,text\na,@other\nb,@star",
        follows="user,id,handle\na,5,\na,,STAR\na,6,star",
        accounts="id,handle,followers\n5,Star,50000",
    )
    assert rows(followed(corpus), "user", "id", "handle_key", "followers", "stand_in") == [
        ("a", "5", "star", 50000, False),
        ("a", "6", "star", None, False),
        ("b", "5", "star", 50000, True),
    ]


def test_an_account_by_handle_by_id_and_by_id_among_handles_counts_once():
    corpus = corpus_of(
        follows="user,handle,id\na,1294030472427835393,\na,STAR,\na,,1294030472427835393\na,77,",
        accounts="handle,id\nStar,1294030472427835393",
    )
    expected = [("Star", "1294030472427835393"), ("77", None)]
    assert rows(followed(corpus), "handle", "id") == expected
    assert rows(candidate_accounts(corpus), "handle", "id") == expected
    assert corpus.follows.height == 2


def test_one_name_on_two_platforms_is_two_people():
    corpus = corpus_of(
        users="user,platform,gender\n1,x,f\n1,instagram,m\n2,x,f",
        posts="user,platform,text\n1,instagram,pic\n1,x,tweet\n2,,other",
        follows="user,platform,handle\n1,x,a\n1,instagram,b\n2,,a\n2,lastfm,c",
    )
    assert rows(corpus.users, "user") == ["x:1", "instagram:1", "2"]
    assert rows(corpus.users, "gender") == ["female", "male", "female"]
    assert rows(corpus.posts, "text") == ["tweet", "pic", "other"]
    assert sorted(rows(corpus.follows, "user", "platform", "handle")) == [
        *(("2", "lastfm", "c"), ("2", "x", "a")),
        *(("instagram:1", "instagram", "b"), ("x:1", "x", "a")),
    ]
    assert any("x:1 and instagram:1" in note for note in corpus.report.assumed)


def test_their_names_tell_their_platforms_when_an_export_is_read_back():
    corpus = corpus_of(users="user,screen_name\nx:1,ada\ninstagram:1,ada\ninstagram:2,")
    assert rows(corpus.users, "platform") == ["x", "instagram", "instagram"]


def test_follows_that_name_no_user_at_all_are_refused():
    with pytest.raises(InputError, match=r"follows.csv, line 2: '' in column 'user' names no user"):
        corpus_of(follows="user,handle\n,star\n,band")


@pytest.mark.parametrize(("table", "column"), [("posts", "text"), ("follows", "handle")])
def test_a_row_that_could_be_either_persons_is_refused(table, column):
    files = [
        write("users.csv", "user,platform\n1,x\n1,instagram"),
        write(f"{table}.csv", f"user,{column}\n2,a\n1,b"),
    ]
    with pytest.raises(InputError, match=f"{table}.csv, line 3: user '1' is on x and on instagram"):
        read_corpus(files)
    corpus = read_corpus(files, ReadOptions(platform="instagram"))
    assert ("instagram:1", "b") in rows(getattr(corpus, table), "user", column)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 20)), min_size=1, max_size=60))
def test_follows_survive_any_order_repeats_and_cuts(pairs):
    pairs = [(f"u{user}", f"a{account}") for user, account in pairs]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("entourage.corpus.io.files.PIECE_BYTES", 50)
        corpus = corpus_of(follows="\n".join(map(",".join, [("user", "handle"), *pairs])))
    assert sorted(rows(corpus.follows, "user", "handle")) == sorted(set(pairs))
    fewer = Corpus(corpus.users[1:].reverse(), follows=corpus.follows)
    theirs = {pair for pair in pairs if pair[0] != pairs[0][0]}
    assert sorted(rows(followed(fewer), "user", "handle")) == sorted(theirs)


def test_candidates():
    corpus = corpus_of(
        users="user,screen_name,followers\na,ada,99999",
        follows="user,handle\na,star\na,friend",
        accounts="handle,wikidata\nStar,\n,Q42\n,Q7\n,Q42",
    )
    assert rows(candidate_accounts(corpus), "handle", "wikidata", "from_users") == [
        ("Star", None, False),
        (None, "Q42", False),
        (None, "Q7", False),
        ("friend", None, True),
    ]


@given(st.lists(st.text("aZ9_.-+%@ßİ ", min_size=1)), st.sampled_from(list(PLATFORMS)))
def test_keys_in_bulk_are_the_platforms_own(handles, platform):
    frame = pl.DataFrame({"handle": handles}, {"handle": pl.String})
    keys = rows(with_handle_key(frame.with_columns(platform=pl.lit(platform))), "handle_key")
    assert keys == [PLATFORMS[platform].key(handle) for handle in handles]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" @RiverStone ", (None, "RiverStone", None)),
        ("https://mobile.twitter.com/RiverStone/status/1?s=20", ("x", "RiverStone", None)),
        ("X.com/@RiverStone", ("x", "RiverStone", None)),
        ("https://twitter.com/intent/user?user_id=12", ("x", None, "12")),
        ("https://x.com/i/lists/12", (None, "https://x.com/i/lists/12", None)),
        ("https://notx.com/ada", (None, "https://notx.com/ada", None)),
        ("https://bsky.app/profile/did:plc:abc", ("bluesky", None, "did:plc:abc")),
        ("ada.bsky.social", ("bluesky", "ada.bsky.social", None)),
        ("https://a.example/@Ada", ("mastodon", "Ada@a.example", None)),
        ("https://a.example/@ada@b.example", ("mastodon", "ada@b.example", None)),
        ("ada@example.com", (None, "ada@example.com", None)),
        ("https://www.instagram.com/a.b/", ("instagram", "a.b", None)),
        ("https://www.tiktok.com/@a.b?lang=en", ("tiktok", "a.b", None)),
        ("https://youtube.com/@Caf%C3%A9/videos", ("youtube", "Café", None)),
        ("https://www.last.fm/music/AC%2FDC", ("lastfm", "AC/DC", None)),
    ],
)
def test_addresses(text, address):
    assert parse_address(text) == address
