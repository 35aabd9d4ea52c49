"""Matching and reading facts, through each source that can carry the case."""

import gc
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage import api
from entourage.core.identity import AccountKey
from entourage.core.records import Listing
from entourage.db.write.handle_index import IndexHits
from entourage.enrich.matching import candidates_in_index
from tests.support.views import celebrities, matches, rows
from tests.support.wikidata import (
    BAND,
    BUSINESS,
    FEMALE,
    MALE,
    UNKNOWN,
    as_xml,
    claim,
    date,
    entity,
    person,
    prose,
)

ENDED = date("+2020-01-01T00:00:00Z")


def test_handles_match_in_any_case_and_never_by_look_or_name(world):
    world.holds(
        person("Q1", "River Stone", "RiverStone"),
        person("Q2", "Lake", "lakeside"),
        person("Q3", "Landers", "landers"),
        person("Q4", "namesake", "other"),
    )
    world.enrich("handle\nriverstone\n@LakeSide\nIanders\nnamesake\n")
    assert matches(world.db) == {
        "riverstone": "Q1",
        "LakeSide": "Q2",
        "Ianders": "not_found",
        "namesake": "not_found",
    }


def test_ended_statements_match_only_by_id_and_deprecated_ones_never(world):
    world.holds(
        person("Q1", "A", None, claim("P2002", "old", P582=ENDED, P6552="11")),
        person("Q2", "B", None, claim("P2002", "older", P582=UNKNOWN, P6552="22")),
        person("Q3", "C", None, claim("P2002", "bad", "deprecated", P6552="33")),
        person("Q4", "D", None, claim("P2002", "worse", "deprecated")),
    )
    world.enrich("handle,id\nold,11\nolder,\nbad,33\nworse,\n")
    assert matches(world.db) == {"old": "Q1"} | dict.fromkeys(
        ("older", "bad", "worse"), "not_found"
    )


def test_the_id_wins_over_the_handle(world):
    world.holds(
        person("Q1", "Renamed", None, claim("P2002", "before", P6552="1294030472427835393")),
        person("Q3", "First owner", None, claim("P2002", "resold", P6552="33")),
        person("Q4", "Counted", None, claim("P8687", "5000", P6552="44")),
        person("Q5000", "Id unknown", None, claim("P2002", "vague", P6552=UNKNOWN)),
        person("Q6", "Handle unknown", None, claim("P2002", UNKNOWN)),
    )
    world.enrich("handle,id\nafter,1294030472427835393\nresold,34\ncounted,44\nvague,55\n")
    assert matches(world.db) == {
        "after": "Q1",
        "resold": "not_found",
        "counted": "Q4",
        "vague": "Q5000",
    }


def test_an_id_in_a_handle_column_matches_unless_it_is_a_handle(world):
    world.holds(
        person("Q1", "A", None, claim("P2002", "first", P6552="11")),
        person("Q2", "B", None, claim("P2002", "second", P6552="22")),
        person("Q3", "Named in digits", "22"),
    )
    world.enrich("handle\n11\n22\n33\nother\n")
    expected = {"first": "Q1", "22": "Q3", "33": "not_found", "other": "not_found"}
    assert matches(world.db) == expected


def test_a_handle_of_one_celebrity_with_the_id_of_another_is_put_up_for_review(world):
    world.holds(
        person("Q1", "Has the id", None, claim("P2002", "mine", P6552="11")),
        person("Q2", "Has the handle", "hers"),
        person("Q3", "Moved on", None, claim("P2002", "handed_on", P6552="33", P582=ENDED)),
        person("Q4", "Took it over", "handed_on"),
    )
    world.enrich("handle,id\nhers,11\nhanded_on,33\n")
    assert matches(world.db) == {"hers": "ambiguous", "handed_on": "Q3"}
    (row,) = api.celebrities(db=world.db, needs_review=True).to_dicts()
    assert re.findall(r"Q\d+", row["candidates"]) == ["Q1", "Q2"]


def test_a_youtube_channel_matches_by_its_id(world):
    own, qualifier, deprecated = (f"UC{letter * 22}" for letter in "aBc")
    world.holds(
        person("Q1", "A", None, claim("P2397", own), claim("P2397", deprecated, "deprecated")),
        person("Q2", "B", None, claim("P11245", "bee", P2397=qualifier)),
    )
    world.enrich(f"platform,id\nyoutube,{own}\nyoutube,{qualifier}\nyoutube,{deprecated}\n")
    found = rows(world.db, "SELECT platform_id, wikidata FROM accounts")
    assert dict(map(dict.values, found)) == {own: "Q1", qualifier: "Q2", deprecated: None}


def test_pronouns_decide_only_where_no_gender_was_ever_stated(world):
    former = claim("P21", MALE, P582=ENDED)
    cases = [
        ([], "male"),
        ([claim("P21", "Q1097630")], None),
        ([claim("P21", MALE), claim("P21", FEMALE)], None),
        ([former], None),
        ([former, claim("P21", "Q1052281")], "female"),
        ([claim("P21", FEMALE, P582=ENDED), former, claim("P21", FEMALE)], "female"),
    ]
    world.holds(
        *(person(f"Q1{n}", "P", f"p{n}", *case, title="P") for n, (case, _) in enumerate(cases))
    )
    Path("pages.xml").write_text(as_xml({"P": prose("he")}))
    world.enrich(all_wikidata=True, wikipedia_dump="pages.xml")
    found = [row["gender"] for _, row in sorted(celebrities(world.db).items())]
    assert found == [gender for _, gender in cases]
    assert "pronouns do not decide" in str(api.show("p1", db=world.db))


def test_of_several_items_the_only_person_wins(world):
    world.holds(
        person("Q1", "Singer", "shared"),
        entity("Q2", "Her band", claim("P31", BAND), claim("P2002", "Shared")),
        person("Q3", "Twin", "twins"),
        person("Q4", "Other twin", "twins"),
        entity("Q6", "Shop", claim("P31", BUSINESS), claim("P2002", "shop")),
        entity("Q7", "Chain", claim("P31", BUSINESS), claim("P2002", "shop")),
    )
    world.enrich("handle\nshared\ntwins\nshop\n")
    assert matches(world.db) == {"shared": "Q1", "twins": "ambiguous", "shop": "ambiguous"}
    assert list(celebrities(world.db)) == ["Q1"]


def test_every_platform_matches_on_its_own_property(world):
    world.holds(
        person("Q1", "A", None, claim("P12361", "a.example.org", P12409="did:plc:abc")),
        person("Q2", "B", None, claim("P4033", "Bee@example.social")),
        person("Q3", "C", None, claim("P2003", "same")),
        person("Q4", "D", None, claim("P7085", "same")),
        person("Q6", "E", None, claim("P11245", "SaMe")),
        person("Q7", "F", None, claim("P3192", "Sigur+R%C3%B3s+%2B+Friends")),
    )
    world.enrich(
        "handle,platform,id\nmoved.example.org,bluesky,did:plc:abc\n@bee@example.social,mastodon,\n"
        "same,instagram,\nsame,tiktok,\n@same,youtube,\nsigur rós + friends,lastfm,\n"
        "same,twitter,\n"
    )
    found = rows(world.db, "SELECT platform, wikidata FROM accounts")
    assert {row["platform"]: row["wikidata"] for row in found} == {
        "bluesky": "Q1",
        "mastodon": "Q2",
        "instagram": "Q3",
        "tiktok": "Q4",
        "youtube": "Q6",
        "lastfm": "Q7",
        "x": None,
    }


def test_birth_years(world):
    def born(time, precision=11, rank="normal"):
        return claim("P569", date(f"{time}T00:00:00Z", precision), rank)

    cases = [
        ([born("+1880-05-01", rank="deprecated"), born("+1980-05-01")], 1980),
        ([born("+2000-00-00", 7)], None),
        ([born("+1974-00-00", 9)], 1974),
        ([born("+1975-02-30")], 1975),
        ([born("-0500-00-00", 9)], -500),
        ([claim("P569", UNKNOWN)], None),
        ([claim("P569", UNKNOWN, "preferred"), born("+1960-01-01")], None),
        ([born("+1961-01-01"), born("+1962-01-01")], None),
        ([born("+1961-01-01"), born("+1962-01-01", rank="preferred")], 1962),
    ]
    world.holds(*(person(f"Q1{n}", "P", f"p{n}", *case) for n, (case, _) in enumerate(cases)))
    world.enrich(all_wikidata=True)
    found = celebrities(world.db)
    assert [found[f"Q1{n}"]["birth_year"] for n in range(len(cases))] == [year for _, year in cases]


def test_stated_genders_have_no_binary_default(world):
    cases = {"Q1052281": "female", "Q2449503": "male", "Q48270": "non-binary", "Q999": None}
    world.holds(*(person(f"{id_}0", "P", id_ + "_", claim("P21", id_)) for id_ in cases))
    world.enrich(all_wikidata=True)
    assert {id_[:-1]: row["gender"] for id_, row in celebrities(world.db).items()} == cases
    stored = str(rows(world.db, "SELECT genders FROM item"))
    assert set(re.findall(r"Q\d+", stored)) == {"Q6581072", "Q6581097", "Q48270"}, "nothing finer"


def test_a_name_comes_from_mul_the_article_or_the_handle(world):
    world.holds(
        person("Q1", "Multi Lingual", "multi", language="mul"),
        person("Q2", None, "titled", title="Tïtled & Co? (singer)"),
        entity("Q3", "Nur deutsch", claim("P2002", "nameless"), language="de"),
    )
    world.enrich("handle\nmulti\ntitled\nNameLess\n")
    names = {id_: row["name"] for id_, row in celebrities(world.db).items()}
    assert names == {"Q1": "Multi Lingual", "Q2": "Tïtled & Co?", "Q3": "NameLess"}


def test_a_pin_beats_the_handle_and_needs_none(world):
    world.holds(person("Q1", "Listed", "star"), person("Q2", "Pinned", None))
    world.enrich("handle,wikidata\nstar,Q2\ntypo,Q404\n")
    assert matches(world.db) == {"star": "Q2", "typo": "not_found"}


@pytest.mark.parametrize("world", ["live", "nt"], indirect=True)
def test_a_pin_on_a_merged_item_gives_the_successor(world):
    world.holds(person("Q3", "Successor", None), merges=[("Q1", "Q2"), ("Q2", "Q3"), ("Q8", "Q8")])
    world.enrich("handle,wikidata\nstar,Q1\nloop,Q8\n")
    assert matches(world.db) == {"star": "Q3", "loop": "not_found"}
    assert celebrities(world.db)["Q3"]["name"] == "Successor"


@pytest.mark.parametrize("world", ["entity API"], indirect=True)
def test_the_entity_api_follows_a_merge_and_survives_an_impossible_id(world):
    world.holds(person("Q3", "Successor", None), merges=[("Q1", "Q3")])
    world.enrich("handle,wikidata\nstar,Q1\ntypo,Q99999999999\n")
    assert matches(world.db) == {"star": "Q3", "typo": "not_found"}


def test_the_category_comes_through_a_hierarchy_with_cycles_in_any_order(world):
    def subclass(id_, *parents):
        return entity(id_, None, claim("P31", "Q9"), *(claim("P279", each) for each in parents))

    world.holds(
        subclass("Q103", "Q104", "Q101"),
        entity("Q104", "athlete", claim("P31", "Q28640")),
        person("Q1", "Player", "player", claim("P106", "Q101")),
        subclass("Q102", "Q103"),
        subclass("Q101", "Q102"),
    )
    world.enrich("handle\nplayer\n")
    assert celebrities(world.db)["Q1"]["famous_for"] == "Sports"


@pytest.mark.parametrize("switch", [gc.enable, gc.disable])
def test_a_run_leaves_the_garbage_collector_as_it_was(world, switch):
    world.holds(person("Q1", "Star", "star"))
    switch()
    try:
        world.enrich("handle\nstar\n")
        assert gc.isenabled() == (switch is gc.enable)
    finally:
        gc.enable()


listings = st.builds(
    Listing,
    st.sampled_from(["Q1", "Q2"]),
    st.just("a"),
    st.sampled_from([None, "7"]),
    st.booleans(),
)


@given(st.lists(listings), st.sampled_from([None, "8"]))
def test_no_handle_match_is_ended_or_under_another_id(by_handle, own_id):
    chosen = candidates_in_index(AccountKey("x", "a", own_id), IndexHits((), by_handle)).listings
    assert not any(each.ended or (own_id and each.platform_id) for each in chosen)
    if not any(each.ended or each.platform_id for each in by_handle):
        assert chosen == by_handle
