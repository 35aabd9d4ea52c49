import pytest

from entourage import api
from entourage.db import schema
from tests.support.wikidata import BAND, FEMALE, claim, entity, person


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
    assert "too few to tell" in evidence(cast, "Q2")["pronoun_gender"]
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
    assert profile.accounts[0].candidates[1].command == "entourage correct x:twins --wikidata Q77"


@pytest.mark.parametrize("target", ["stranger", "Q999", "tiktok:robin", ""])
def test_a_stranger_is_an_error_that_says_how_to_search(cast, target):
    with pytest.raises(api.InputError, match="`celebrities` with `name`"):
        api.show(target, db=cast)


def facts(db, target):
    (profile,) = api.show(target, db=db)
    return {fact.attribute: (fact.value, fact.evidence) for fact in profile.facts}


def change(db, table, **values):
    with api.Store(db) as store, store.write() as connection:
        connection.execute(table.update().values(values))


def with_article(item, title):
    return item | {"sitelinks": {"enwiki": {"site": "enwiki", "title": title}}}


def test_the_rules_for_persons_apply_to_whoever_is_corrected_into_one(dump):
    dump.holds(
        with_article(entity("Q1", "Solo", claim("P31", BAND), claim("P2002", "solo")), "Solo")
    )
    dump.enrich("handle\nsolo\n")
    change(dump.db, schema.article, state="read", he_count=130, she_count=5)
    api.correct("Q1", kind="person", db=dump.db)
    corrected = facts(dump.db, "Q1")
    assert corrected["pronoun_gender"] == (
        "male",
        "130 he/him/his and 5 she/her/hers in the article",
    )
    assert corrected["gender"] == ("male", "Counted from pronouns, as none is stated")
    dump.enrich(refresh_after="0")
    assert facts(dump.db, "Q1") == corrected


@pytest.mark.parametrize(
    ("genders", "counts", "attribute", "words"),
    [
        ([], (20, 18), "pronoun_gender", "too close to tell"),
        ([], (20, 18), "gender", "None is stated"),
        ([], (20, 1), "stated_gender", "states no sex or gender"),
        (["Q999999"], (20, 1), "stated_gender", "does not read as just one of"),
        (["Q999999"], (20, 1), "gender", "the pronouns do not decide"),
    ],
)
def test_a_blank_has_the_reason_of_the_rule_that_left_it(dump, genders, counts, attribute, words):
    stated = (claim("P21", each) for each in genders)
    dump.holds(with_article(person("Q1", "Kim", "kim", *stated), "Kim"))
    dump.enrich("handle\nkim\n")
    change(dump.db, schema.article, state="read", he_count=counts[0], she_count=counts[1])
    api.correct("Q1", name="Kim Lee", db=dump.db)  # Any correction applies the rules again.
    value, reason = facts(dump.db, "Q1")[attribute]
    assert value is None
    assert words in reason


def test_a_value_that_the_rules_no_longer_give_is_not_explained_by_them(dump):
    dump.holds(person("Q1", "Kim", "kim", claim("P21", FEMALE)))
    dump.enrich("handle\nkim\n")
    change(dump.db, schema.celebrity, gender=None)
    assert "earlier rules" in facts(dump.db, "Q1")["gender"][1]


def test_a_pinned_candidates_article_is_unread_and_not_absent(dump):
    dump.holds(with_article(person("Q1", "Twin", "twins"), "Twin"), person("Q2", "Other", "twins"))
    dump.enrich("handle\ntwins\n")
    api.correct("twins", wikidata="Q1", db=dump.db)
    assert facts(dump.db, "twins")["pronoun_gender"][1] == "The article has not been read yet"


def test_a_pin_that_leads_nowhere_is_told_from_a_pin_to_nobody(live):
    live.holds(person("Q1", "Kim", "kim"), person("Q2", "Lee", "lee"))
    live.enrich("handle,wikidata\nkim,Q404\nlee,\n")
    api.correct("lee", wikidata="none", db=live.db)
    reasons = [api.show(each, db=live.db)[0].accounts[0].evidence for each in ("kim", "lee")]
    assert reasons == [
        "Pinned to Q404, which the source did not have",
        "Pinned to nobody with `entourage correct`",
    ]
