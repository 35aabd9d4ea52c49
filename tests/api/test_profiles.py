import pytest

from entourage import api


def evidence(cast, target):
    (profile,) = api.show(target, db=cast)
    return {fact.attribute: fact.evidence for fact in profile.facts}


@pytest.mark.parametrize(
    "target",
    [
        "@zoemarsh",
        "x:ZoeMarsh",
        "zoe.m",
        "q1",
        "https://www.wikidata.org/wiki/Q1",
        "https://twitter.com/ZoeMarsh?s=20",
        "ZOE MARSH",
    ],
)
def test_a_celebrity_is_found_however_it_is_named(cast, target):
    assert [profile.name for profile in api.show(target, db=cast)] == ["Zoë Marsh"]


def test_a_handle_on_two_platforms_gives_both_unless_one_is_named(cast):
    assert [profile.wikidata for profile in api.show("robin", db=cast)] == ["Q3", "Q5"]
    assert [each.wikidata for each in api.show("robin", platform="instagram", db=cast)] == ["Q5"]


def test_values_come_with_their_evidence(cast):
    (zoe,) = api.show("zoemarsh", db=cast)
    reasons = evidence(cast, "zoemarsh")
    assert reasons["kind"] == "Instance of human (P31)"
    assert reasons["pronoun_gender"].startswith("3 he/him/his and 41 she/her/hers")
    assert reasons["famous_for"] == "The description says singer"
    assert [link.label for link in zoe.occupations] == ["singer-songwriter", "film actor"]
    assert [link.url for link in zoe.sources] == [
        "https://www.wikidata.org/w/index.php?title=Q1&oldid=1001",
        "https://en.wikipedia.org/w/index.php?title=Zo%C3%AB_Marsh&oldid=2002",
    ]


def test_blanks_and_corrections_are_explained(cast):
    assert "too few, or too close" in evidence(cast, "Q2")["pronoun_gender"]
    assert evidence(cast, "Q3")["gender"].endswith("disagree")
    assert "coarser than a year" in evidence(cast, "Q4")["birth_year"]
    assert evidence(cast, "Q4")["gender"] == "Corrected on 2025-03-01: asked us"
    assert "gender" not in evidence(cast, "Q5")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("606", "lists this account's id"),
        ("nobody", "No Wikidata item"),
        ("waiting", "Waiting"),
        ("unlucky", "the service timed out"),
        ("twins", "Several items"),
    ],
)
def test_each_account_says_what_became_of_it(cast, target, words):
    (profile,) = api.show(target, db=cast)
    assert words in profile.accounts[0].evidence


def test_an_ambiguous_account_lists_its_candidates(cast):
    (profile,) = api.show("twins", db=cast)
    labels = [link.label for link in profile.accounts[0].candidates]
    assert labels == ["Q1 Zoë Marsh, Welsh singer", "Q77"]


@pytest.mark.parametrize("target", ["stranger", "Q999", "tiktok:robin", ""])
def test_a_stranger_is_an_error_that_says_how_to_search(cast, target):
    with pytest.raises(api.InputError, match="`celebrities` with `name`"):
        api.show(target, db=cast)
