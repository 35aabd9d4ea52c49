import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.language.cleanup import CleanUp
from entourage.classify.language.lexicon import Lexicon


def cleaned(token):
    return " ".join(CleanUp.default()([token])[0])


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("idk", "i don't know"),
        ("IDK", "i don't know"),
        ("2moro", "tomorrow"),
        ("dont", "don't"),
        ("Don’t", "don't"),
        ("plzzzz", "please"),
    ],
)
def test_expands_slang(token, words):
    assert cleaned(token) == words


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("#BestDayEver", "best day ever"),
        ("#bestdayever", "best day ever"),
        ("#BESTDAYEVER", "best day ever"),
        ("#NASARocks", "nasa rocks"),
        ("#best_day", "best day"),
        ("#summer2019", "summer 2019"),
        ("#tbt", "throwback thursday"),
        ("#therapist", "therapist"),
        ("#xqzvkw", "xqzvkw"),
        ("#東京", "東京"),
    ],
)
def test_splits_hashtags(token, words):
    assert cleaned(token) == words


@pytest.mark.parametrize(
    ("token", "word"),
    [
        ("recieve", "receive"),
        ("definately", "definitely"),
        ("tommorow", "tomorrow"),
        ("neccessary", "necessary"),
        ("peice", "piece"),
        ("wich", "which"),
        ("goin", "going"),
        ("Soooo", "so"),
        ("toooo", "too"),
        ("goooood", "good"),
    ],
)
def test_corrects_spelling(token, word):
    assert cleaned(token) == word


@pytest.mark.parametrize(
    "token",
    [
        *["Freind", "Smyth", "kaitlyn", "@freind", "https://example.org/freind"],
        *["form", "quiet", "favorite", "labor", "traveling", "centered", "selfies", "knighting"],
        *["hte", "crypto", "lol", "xxxx", "mañana", ":-)", "😂"],
    ],
)
def test_leaves_names_real_words_and_short_words_alone(token):
    assert cleaned(token) == token.lower()


def test_spares_the_words_of_a_users_lexicon():
    german = Lexicon(("courtesy",), {"bitte": [0]})
    assert cleaned("bitte") == "bite"
    assert CleanUp.default().sparing(german)(["bitte", "recieve"]).to_list() == [
        ["bitte"],
        ["receive"],
    ]


TOKENS = st.lists(st.text("#@aeonstAS2_'é😂", min_size=1, max_size=12), max_size=6)


@given(TOKENS)
def test_a_token_gives_words_whatever_else_is_in_the_batch(tokens):
    together = CleanUp.default()(tokens).to_list()
    assert together == [CleanUp.default()([token])[0].to_list() for token in tokens]
    assert all(words and all(words) for words in together)


def test_an_empty_vocabulary_respells_nothing():
    assert CleanUp([], {})(["Freind", "idk"]).to_list() == [["freind"], ["idk"]]


def test_a_huge_token_is_passed_over():
    token = "#" + "ha" * 100_000
    assert cleaned(token) == token


def test_a_copy_holds_its_own_vocabulary():
    original = CleanUp(["hello", "world"], {"hw": "hello world"})
    saved = json.dumps(original.to_json())
    for copy in (CleanUp.from_json(json.loads(saved)), pickle.loads(pickle.dumps(original))):
        assert copy(["hw", "#helloworld", "wurld", "idk"]).to_list() == [
            ["hello", "world"],
            ["hello", "world"],
            ["world"],
            ["idk"],
        ]
