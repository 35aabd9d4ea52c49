import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.platforms import PLATFORMS, parse_address
from entourage.corpus.follows import candidate_accounts, followed
from entourage.corpus.reading import read_corpus
from entourage.corpus.values.handles import with_handle_key
from tests.support.files import rows, write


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
