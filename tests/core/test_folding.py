import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.folding import name_key, search_words


def finds(typed, name):
    return all(word in name_key(name) for word in search_words(typed))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("J. K. Rowling", ["JK Rowling", "J.K. Rowling", "j k rowling"]),
        ("Uffe Elbæk", ["Uffe Elbaek", "UFFE ELBÆK"]),
        ("Dylan O\u2019Brien", ["Dylan OBrien", "dylan o'brien", "Dylan O\u00b4Brien"]),
        ("Jay-Z", ["JayZ", "jay\u2011z"]),
        ("AC/DC", ["ACDC"]),
        ("Þórdís Weiß", ["Thordis Weiss"]),
        ("Олег Ляшко", ["Oleg Lyashko"]),
        ("宇多田 ヒカル", ["宇多田　ﾋｶﾙ"]),
    ],
)
def test_spellings_of_one_name_share_a_key_and_find_each_other(name, spellings):
    for typed in spellings:
        assert name_key(typed) == name_key(name)
        assert finds(typed, name)
        assert finds(name, typed)


@pytest.mark.parametrize(
    ("typed", "name"), [("ann", "Ryan Nolan"), ("!!!", "Pink"), ("-", "Jay-Z")]
)
def test_a_search_does_not_find_what_it_does_not_spell(typed, name):
    assert not finds(typed, name)


@given(
    st.text(st.sampled_from("aBéÆßж光 .,'-!/\u2019\u0301")).filter(
        lambda name: name_key(name).strip()
    )
)
def test_every_name_finds_itself(name):
    assert finds(name, name)
