import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.language.tokens import TOKEN_PATTERN, tokens_of


def tokens(chunk):
    return pl.Series([chunk]).str.extract_all(TOKEN_PATTERN)[0].to_list()


@pytest.mark.parametrize(
    "token",
    [
        *["https://example.org/a?b=1&c=2", "www.example.org/", "#BestDayEver", "#été"],
        *["@ada_obi", "@ada.bsky.social", "@ada@mastodon.example"],
        *["don't", "don’t", "l'été", "м'ята", "नमस्ते", "3.5", "1,000", "10:30", "2nd"],
        *[":-)", ":'(", ";P", ":DDD", "(:", "<33", "</3", "^_^", "-_-", "...", "?!?"],
        *["👩🏽‍💻", "❤️", "🇳🇿", "1️⃣"],
    ],
)
def test_keeps_whole(token):
    assert tokens(token) == [token]


@pytest.mark.parametrize(
    ("chunk", "expected"),
    [
        ("wow!!!:)", ["wow", "!!!", ":)"]),
        ("love❤️😂😂", ["love", "❤️", "😂", "😂"]),
        ("🇳🇿🇮🇪", ["🇳🇿", "🇮🇪"]),
        ('"@ada:', ['"', "@ada", ":"]),
        ("@ada.Hello", ["@ada", ".", "Hello"]),
        ("(https://example.org/a).", ["(", "https://example.org/a", ")", "."]),
        ("Note:Do", ["Note", ":", "Do"]),
        ("<30", ["<", "30"]),
        ("'quoted'", ["'", "quoted", "'"]),
    ],
)
def test_splits(chunk, expected):
    assert tokens(chunk) == expected


@given(st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1))
def test_loses_no_character(chunk):
    assert "".join(tokens(chunk)) == chunk


@given(st.lists(st.text(st.sampled_from("@#w.'’_:)1") | st.characters(codec="utf-8"))))
def test_narrowing_the_pattern_changes_no_token(chunks):
    texts = pl.Series(chunks, dtype=pl.String)
    assert tokens_of(texts).to_list() == texts.str.extract_all(TOKEN_PATTERN).to_list()
