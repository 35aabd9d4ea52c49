import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entourage.classify.language.wordlists import installed_file
from entourage.classify.names.first_names import p_female_from_names
from entourage.classify.names.name_list import first_names
from entourage.classify.names.organisations import is_organisation_or_bot
from tests.support.profiles import profile, profiles


def guess(**values):
    p_female = p_female_from_names(profile(**values))[0]
    return None if p_female is None else "female" if p_female > 0.5 else "male"


@pytest.mark.parametrize(
    ("name", "gender"),
    [
        ("Sarah James", "female"),
        ("Dr. Priya Nair", "female"),
        ("J. Robert Smith", "male"),
        ("Mrs Taylor", "female"),
        ("Smith, Sarah", "female"),
        ("Jean-Pierre Roux", "male"),
        ("Will Smith", "male"),
        ("✨ 𝓔𝓶𝓶𝓪 ✨", "female"),
        ("Søren Holm", "male"),
        ("Ольга Иванова", "female"),
        ("Charlotte Church", "female"),
        ("Ada Obi | Harbour News", "female"),
        ("Robert (she/her)", "male"),
        ("Casey Smith", None),
        ("London Calling", None),
        ("東京", None),
        ("", None),
    ],
)
def test_display_names(name, gender):
    assert guess(name=name) == gender


@pytest.mark.parametrize(
    ("screen_name", "gender"),
    [
        ("xXjessicaXx", "female"),
        ("hannahb1017", "female"),
        ("sarahjames", "female"),
        ("marksmith", "male"),
        ("MrPotato", "male"),
        ("country_girl", "female"),
        ("robert", "male"),
        ("roberta", "female"),
        ("daniel88", "male"),
        ("danielle88", "female"),
        ("zzqx@anna.example", None),
        ("manchester", None),
        ("8675309", None),
    ],
)
def test_screen_names(screen_name, gender):
    assert guess(screen_name=screen_name) == gender


@pytest.mark.parametrize("column", ["name", "screen_name"])
def test_accents_and_case_change_nothing(column):
    answers = p_female_from_names(profiles(**{column: ["anais", "Anaïs", "ANAI\u0308S"]}))
    assert answers.n_unique() == 1
    assert answers[0] > 0.8


@pytest.mark.parametrize("screen_name", ["johnsmith", "davidsmith", "markstone"])
def test_a_surname_in_s_does_not_make_a_plural_of_the_name(screen_name):
    assert p_female_from_names(profile(screen_name=screen_name))[0] < 0.2


def test_the_display_name_comes_first():
    assert guess(name="Sarah Obi", screen_name="robert_fan") == "female"
    assert guess(name="Casey Obi", screen_name="robert_fan") is None
    assert guess(name="🌙", screen_name="robert_o") == "male"


@pytest.mark.parametrize(
    "values",
    [
        {"name": "Harbour Town Council"},
        {"name": "Ada Quote Bot"},
        {"name": "Mary Baldwin University", "screen_name": "mary_b"},
        {"name": "Ada Lovelace", "screen_name": "ada_bot"},
        {"name": "Ada Lovelace", "is_bot": True},
    ],
)
def test_organisations_and_bots_are_flagged_and_get_no_gender(values):
    assert is_organisation_or_bot(profile(**values))[0]
    assert guess(**values) is None


@pytest.mark.parametrize(
    "values",
    [
        {"name": "Maria's Kitchen"},
        {"name": "Laura & Daniel"},
        {"name": "Victoria Park Hall"},
        {"name": "emma hates school"},
        {"screen_name": "charlottenews"},
    ],
)
def test_a_doubtful_name_gives_no_gender_but_overrules_nothing(values):
    assert not is_organisation_or_bot(profile(**values))[0]
    assert guess(**values) is None


def test_a_surname_is_not_a_bot():
    assert guess(name="Sarah Talbot", screen_name="sarahtalbot") == "female"


NAMES = st.none() | st.text(max_size=20) | st.sampled_from(["robert", "Anna B", "xxlauraxx"])


@settings(max_examples=25)
@given(st.lists(st.tuples(NAMES, NAMES), max_size=3))
def test_an_answer_is_a_probability_that_ignores_the_other_users(pairs):
    users = profiles(name=[name for name, _ in pairs], screen_name=[screen for _, screen in pairs])
    together = p_female_from_names(users).to_list()
    assert together == [p_female_from_names(users[row])[0] for row in range(len(users))]
    assert all(p is None or 0 < p < 1 for p in together)


def test_the_quick_reading_of_the_name_list_agrees_with_json():
    listed = json.loads(installed_file("nomquamgender", "name_data.json").read_bytes())
    assert first_names().height > 100_000
    assert all(listed[name][1:3] == [people, p] for name, people, p in first_names().iter_rows())


def test_real_screen_names(reference_data):
    table = pl.read_csv(reference_data / "screen-names" / "users.csv", infer_schema=False)
    p_female = p_female_from_names(profiles(screen_name=table["screen_name"]))
    right = (p_female > 0.5) == (table["gender"] == "female")
    assert right.cast(pl.Float64).fill_null(0.5).mean() >= 0.71
