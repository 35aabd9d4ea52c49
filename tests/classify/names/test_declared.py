import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.names.declared import declared_gender, without_pronouns
from tests.support.profiles import profile

DECLARATIONS = {
    "female": [
        "she/her",
        "She / Her / Hers",
        "she|her",
        "she, her, hers",
        "𝓼𝓱𝓮/𝓱𝓮𝓻",
        "ella/she",
        "sie/ihr",
        "pronouns: she",
    ],
    "male": ["he/him", "HE/HIM/HIS", "he-him", "he him his", "he/él", "ele/dele", "il/lui"],
    "non-binary": [
        "they/them",
        "she/they",
        "he/they",
        "she/he",
        "xe/xem",
        "it/its",
        "any pronouns",
        "she/her or they/them",
        "he/him, she/her",
    ],
}
CASES = [(text, gender) for gender, texts in DECLARATIONS.items() for text in texts]


@pytest.mark.parametrize(("text", "gender"), CASES)
def test_reads_a_declaration_wherever_it_stands(text, gender):
    for user in (
        profile(pronouns=text),
        profile(name=f"Ada Obi ({text})"),
        profile(bio=f"Cats, love them | Chicago, IL | {text} | views my own"),
    ):
        assert declared_gender(user).to_list() == [gender]


@pytest.mark.parametrize(
    ("text", "gender"),
    [
        ("She", "female"),
        ("him", "male"),
        ("he, they", "non-binary"),
        ("any", "non-binary"),
        ("ask me about it", None),
        ("", None),
    ],
)
def test_the_pronouns_column_needs_no_slash(text, gender):
    assert declared_gender(profile(pronouns=text)).to_list() == [gender]


@pytest.mark.parametrize(
    "bio",
    [
        "She believed she could",
        "He is risen",
        "If a reader writes, he/she gets an answer",
        "To each his/her own",
        "Gifts for him/her",
        "ER/IL nurse",
        "cache/hit ratio",
        None,
    ],
)
def test_prose_declares_nothing(bio):
    assert declared_gender(profile(bio=bio)).to_list() == [None]


def test_another_persons_pronouns_do_not_make_a_mix():
    assert declared_gender(profile(bio="she/her. Married to @sam (he/him)"))[0] == "female"


def test_the_column_wins_over_the_bio():
    assert declared_gender(profile(pronouns="he/him", bio="she/her"))[0] == "male"


def test_removal_leaves_the_rest():
    texts = pl.Series(["Ada (she/her)", "𝓐da said she would", None])
    assert without_pronouns(texts).to_list() == ["Ada  ", "𝓐da said she would", None]
    assert texts[0] == "Ada (she/her)"


@pytest.mark.parametrize(
    "name", ["AdaSheHer", "Ada_she_her", "Ada_he/him/his", "Adatheythem", "Ada (she)"]
)
def test_removal_takes_pronouns_that_are_run_into_a_name(name):
    assert without_pronouns(pl.Series([name]))[0].strip("_ ") == "Ada"


@given(st.lists(st.sampled_from([*dict(CASES), "cats", "|", "(", ")", "🌈"]), max_size=5))
def test_nothing_is_declared_after_removal(parts):
    bio = without_pronouns(pl.Series([" ".join(parts)]))[0]
    assert declared_gender(profile(bio=bio))[0] is None
