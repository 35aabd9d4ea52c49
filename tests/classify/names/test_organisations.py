import pytest

from entourage.classify.names.gender import p_female_from_names
from entourage.classify.names.organisations import is_organisation_or_bot
from tests.support.profiles import profile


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
    assert p_female_from_names(profile(**values))[0] is None


@pytest.mark.parametrize(
    "name", ["Maria's Kitchen", "Laura & Daniel", "Victoria Park Hall", "emma hates school"]
)
def test_a_doubtful_name_gives_no_gender_but_overrules_nothing(name):
    assert not is_organisation_or_bot(profile(name=name))[0]
    assert p_female_from_names(profile(name=name))[0] is None


def test_a_surname_is_not_a_bot():
    assert p_female_from_names(profile(name="Sarah Talbot", screen_name="sarahtalbot"))[0] > 0.8
