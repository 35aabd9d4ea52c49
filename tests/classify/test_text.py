import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage import api
from entourage.classify.data import builder
from entourage.classify.data.text import Text
from entourage.classify.features.terms import packed_ngrams, unpacked
from entourage.classify.language.tokens import TOKEN_PATTERN
from tests.support.people import even, posts_of


def tokens_by_post(text):
    tokens = text.vocabulary.tokens.gather(text.tokens).to_list()
    ends = np.cumsum(text.posts["size"].to_numpy())
    return [tokens[end - size : end] for end, size in zip(ends, text.posts["size"], strict=True)]


@given(st.lists(st.text("abD3@#:)!.'_ \t😂é", max_size=20), max_size=5))
def test_tokens_are_those_of_the_pattern_on_each_chunk(texts):
    posts = pl.DataFrame({"text": pl.Series(texts, dtype=pl.String)})
    posts = posts.select("text", is_repost=pl.col("text").is_null(), created_at=pl.col("text"))
    text = Text.read(posts, np.array([len(texts)]))
    chunks = [pl.Series(each.strip().split(" ")).str.extract_all(TOKEN_PATTERN) for each in texts]
    assert tokens_by_post(text) == [
        [t for chunk in each.to_list() for t in chunk] for each in chunks
    ]


@given(st.lists(st.text("abé語", min_size=1, max_size=6), max_size=5))
def test_packed_ngrams_are_the_plain_ones(tokens):
    grams, lengths = packed_ngrams(pl.Series(tokens, dtype=pl.String))
    ends = np.cumsum(lengths)
    for token, end, length in zip(tokens, ends, lengths, strict=True):
        padded = f"␣{token}␣"
        plain = [f"[{padded[i : i + n]}]" for n in (2, 4) for i in range(len(padded) - n + 1)]
        assert sorted(map(unpacked, grams[end - length : end])) == sorted(plain)


def test_reposted_text_is_not_the_users_own():
    X = api.evidence(posts_of(ada=["RT @bo: borrowed words", "mine"]))
    assert tokens_by_post(X.text) == [[], ["mine"]]


@pytest.mark.parametrize(
    "declaration",
    ["she/her", "she-her", "he_him", "SheHer", "ela/dela", "sie/ihr", "er/ihm", "xe/xem", "𝗵𝗲/𝗵𝗶𝗺"],
)
def test_pronouns_declared_in_a_post_are_not_features(declaration):
    X = api.evidence(posts_of(ada=[f"hello {declaration}", "she left Sheherazade"]))
    assert tokens_by_post(X.text) == [["hello"], ["she", "left", "Sheherazade"]]


def test_last_posts_go_by_date_and_else_by_order():
    posts = posts_of(dated=["new", "old", "middle"], undated=["a", "b", "c"])
    dates = ["2020-03-01", "2020-01-01", "2020-02-01", None, None, None]
    posts = posts.with_columns(created_at=pl.Series(dates))
    expected = [["middle"], ["new"], ["b"], ["c"]]
    assert tokens_by_post(api.evidence(posts, last_posts=2).text) == expected
    assert tokens_by_post(api.evidence(posts).with_last_posts(2).text) == expected


@pytest.mark.parametrize(("limit", "size"), [("BATCH_POSTS", 30), ("BATCH_USERS", 3)])
def test_evidence_is_the_same_in_one_batch_or_many(monkeypatch, limit, size):
    tables = even(20)
    whole = api.evidence(tables)
    monkeypatch.setattr(builder, limit, size)
    assert tokens_by_post(api.evidence(tables).text) == tokens_by_post(whole.text)


def test_only_a_users_own_name_is_struck():
    users = pl.DataFrame(
        {"user": ["a", "b"], "name": ["Ada Obi", "Tom"], "screen_name": ["ao1", None]}
    )
    posts = posts_of(a=["ADA here @ao1 hi Tom"], b=["hi Ada from tom"])
    X = api.evidence({"users": users, "posts": posts}).without_own_names()
    assert tokens_by_post(X.text) == [["here", "hi", "Tom"], ["hi", "Ada", "from"]]


def test_a_name_is_struck_however_it_is_written():
    users = pl.DataFrame(
        {"user": ["a", "b"], "name": [None, "Zoë Obi"], "screen_name": ["jessicaxq", None]}
    )
    posts = posts_of(a=["Jessica here #Jessica"], b=["Zoe's cat #ZoeObi Zoë’s"])
    X = api.evidence({"users": users, "posts": posts}).without_own_names()
    assert tokens_by_post(X.text) == [["here"], ["cat"]]
