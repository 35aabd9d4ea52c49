from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from entourage.core.attributes import Gender, Kind
from entourage.core.records import Concept, Item, PronounCounts, Year
from entourage.enrich.rules.categories import default_text, parse_categories
from entourage.enrich.rules.derive import Deriver
from entourage.enrich.rules.terms import MAX_DEPTH

CATEGORIES = parse_categories(default_text(), "shipped")
FEMALE, MALE, NON_BINARY = "Q6581072", "Q6581097", "Q48270"
ACTOR, SINGER, ATHLETE, ORGANISATION = "Q33999", "Q177220", "Q2066131", "Q43229"
MOSTLY_HE = PronounCounts(he=30, she=1)


def derive(*concepts, pronouns=None, classes=("Q5",), **facts):
    deriver = Deriver(CATEGORIES, {concept.id: concept for concept in concepts})
    return deriver(Item("Q1", classes=classes, **facts), pronouns)


def labelled(*labels):
    """Concepts that the mapping can know only by their labels, and their ids."""
    concepts = [Concept(f"Q{9_000_000_000 + n}", label) for n, label in enumerate(labels)]
    return concepts, tuple(concept.id for concept in concepts)


@pytest.mark.parametrize(
    ("label", "title", "name"),
    [
        ("Sting", "Gordon Sumner", "Sting"),
        (None, "Sting (musician)", "Sting"),
        (None, "(G)I-dle", "(G)I-dle"),
        (None, None, None),
    ],
)
def test_name(label, title, name):
    assert derive(label=label, wikipedia_title=title).name == name


@pytest.mark.parametrize(
    ("dates", "year"),
    [
        ([(1980, 11)], 1980),
        ([(1974, 9)], 1974),
        ([(-44, 11)], -44),
        ([(2000, 7)], None),
        ([(1970, 8)], None),
        ([], None),
        ([(1980, 9), (1980, 11)], 1980),
        ([(1980, 11), (1981, 11)], None),
        ([(1974, 11), (2000, 7)], 1974),
        ([(1880, 8), (1974, 11)], None),
        ([(19_800_000_000, 9)], None),
    ],
)
def test_years(dates, year):
    years = tuple(Year(*date) for date in dates)
    assert derive(births=years).birth_year == year
    assert derive(deaths=years).death_year == year


@pytest.mark.parametrize(
    ("values", "gender"),
    [
        ([FEMALE], "female"),
        (["Q1052281"], "female"),
        (["Q2449503"], "male"),
        ([NON_BINARY], "non-binary"),
        (["Q18116794"], "non-binary"),
        (["Q999999"], None),
        ([], None),
        ([FEMALE, "Q1052281"], "female"),
        ([FEMALE, NON_BINARY], "non-binary"),
        ([FEMALE, MALE], None),
    ],
)
def test_stated_gender(values, gender):
    celebrity = derive(genders=tuple(values))
    assert (celebrity.stated_gender, celebrity.gender) == (gender, gender)


def test_stated_gender_wins_over_counted():
    celebrity = derive(genders=(NON_BINARY,), pronouns=MOSTLY_HE)
    assert (celebrity.gender, celebrity.pronoun_gender) == (Gender.NON_BINARY, Gender.MALE)


def test_counted_gender_stands_in():
    celebrity = derive(pronouns=MOSTLY_HE)
    assert (celebrity.gender, celebrity.stated_gender) == (Gender.MALE, None)


@pytest.mark.parametrize("classes", [("Q15632617",), ("Q5", "Q95074"), ("Q2",), ("Q215380",), ()])
def test_only_real_persons_have_a_gender_or_years(classes):
    years = (Year(1980, 9),)
    celebrity = derive(
        Concept("Q2", "legendary figure", ("Q5",)),
        classes=classes,
        genders=(MALE,),
        births=years,
        deaths=years,
        pronouns=MOSTLY_HE,
    )
    assert celebrity.kind is not Kind.PERSON
    assert celebrity.gender is celebrity.stated_gender is celebrity.pronoun_gender is None
    assert celebrity.birth_year is celebrity.death_year is None


@pytest.mark.parametrize(
    ("types", "kind", "category"),
    [
        (["punk band"], "group", "Music"),
        (["comedy duo", "business"], "group", "Entertainment"),
        (["women's handball club"], "organisation", "Sports"),
        (["political party in Chile"], "organisation", "Politics"),
        (["weekly newspaper", "business"], "organisation", "Writing"),
        (["software company"], "organisation", "Entrepreneur"),
        (["record label", "business"], "organisation", "Music"),
        (["public university"], "organisation", "Science & Technology"),
        (["territorial police force"], "organisation", "Security"),
        (["animal charity"], "organisation", "Social"),
        (["anime television series"], "other", "Entertainment"),
        (["fictional detective"], "other", "Entertainment"),
        (["market town"], "other", "Miscellaneous"),
    ],
)
def test_others_go_by_their_type(types, kind, category):
    concepts, ids = labelled(*types)
    celebrity = derive(*concepts, classes=ids)
    assert (celebrity.kind, celebrity.famous_for) == (kind, category)


def test_a_place_that_is_also_a_legal_body_is_a_place():
    assert derive(classes=("Q515", ORGANISATION)).kind is Kind.OTHER


def test_the_description_refines_a_vague_type():
    assert derive(classes=("Q163740",), description="British think tank").famous_for == "Politics"


@pytest.mark.parametrize(
    ("description", "category"),
    [
        ("Japanese voice actress and singer", "Acting"),
        ("American film and television actor", "Acting"),
        ("French fashion designer", "Art"),
        ("Swedish YouTuber (born 1989)", "Entertainment"),
        ("Canadian Twitch streamer", "Entertainment"),
        ("Nigerian businesswoman", "Entrepreneur"),
        ("Irish sports journalist", "Writing"),
        ("South Korean idol", "Music"),
        ("German record producer", "Music"),
        ("Canadian lawyer and politician", "Politics"),
        ("member of the Scottish Parliament", "Politics"),
        ("American Baptist minister", "Religious"),
        ("Kenyan virologist and author", "Science & Technology"),
        ("United States Army general", "Security"),
        ("Egyptian political activist", "Social"),
        ("American football player and actor", "Sports"),
        ("Italian football manager", "Sports"),
        ("Danish esports player", "Sports"),
        ("Canadian ice dancer", "Sports"),
        ("American livestreamer", "Entertainment"),
        ("Japanese AV actress", "Entertainment"),
        ("German Lutheran minister", "Religious"),
        ("British astrologist", "Miscellaneous"),
        ("person from Leeds", "Miscellaneous"),
    ],
)
def test_a_description_goes_by_its_first_role(description, category):
    assert derive(description=description).famous_for == category


def test_side_jobs_do_not_outvote_the_description():
    concepts, ids = labelled("security guard", "film actor", "television actor", "rapper")
    celebrity = derive(*concepts, occupations=ids, description="US rapper and songwriter")
    assert celebrity.famous_for == "Music"
    assert celebrity.famous_for_reason == "description: US rapper, songwriter; occupation: rapper"


@pytest.mark.parametrize(
    ("description", "occupation", "category"),
    [
        ("president of Acme", "business executive", "Entrepreneur"),
        ("president of Peru", "lawyer", "Politics"),
        ("Scottish minister", "pastor", "Religious"),
    ],
)
def test_an_occupation_settles_a_title_with_two_meanings(description, occupation, category):
    concepts, ids = labelled(occupation)
    assert derive(*concepts, occupations=ids, description=description).famous_for == category


def test_occupations_vote_when_the_description_is_silent():
    concepts, ids = labelled("poet", "film actor", "stage actor")
    celebrity = derive(*concepts, occupations=ids, description="person from Leeds")
    assert celebrity.famous_for == "Acting"
    assert celebrity.famous_for_reason == "occupation: film actor, stage actor"


def test_a_sport_or_a_genre_is_enough():
    concepts, (sport, genre) = labelled("kabaddi", "indie rock")
    assert derive(*concepts, genres=(genre,)).famous_for == "Music"
    assert derive(*concepts, sports=(sport,)).famous_for == "Sports"


def test_no_facts_give_no_category():
    assert (derive().famous_for, derive().famous_for_reason) == (None, None)


@pytest.mark.parametrize(
    ("steps", "category"), [(MAX_DEPTH, "Sports"), (MAX_DEPTH + 1, "Miscellaneous")]
)
def test_the_walk_stops_at_the_depth_that_sources_fetch(steps, category):
    ids = [*(f"Q{9_000 + n}" for n in range(steps)), ATHLETE]
    chain = [Concept(child, None, (parent,)) for child, parent in pairwise(ids)]
    assert derive(*chain, occupations=(ids[0],)).famous_for == category


def test_the_nearest_ancestor_wins_despite_a_cycle():
    graph = Concept("Q2", "yodeller", ("Q3", SINGER)), Concept("Q3", None, ("Q2", ACTOR, ATHLETE))
    celebrity = derive(*graph, occupations=("Q2",))
    assert (celebrity.famous_for, celebrity.famous_for_reason) == ("Music", "occupation: yodeller")


def test_a_hint_in_an_ancestors_label_is_ignored():
    graph = Concept("Q2", "hamlet", ("Q3",)), Concept("Q3", "political entity")
    assert derive(*graph, classes=("Q2",)).famous_for == "Miscellaneous"


IDS = st.sampled_from(["Q2", "Q3", "Q4", "Q5", "Q215380", ACTOR, SINGER, ATHLETE, ORGANISATION])
VALUES = st.lists(IDS, unique=True, max_size=4).map(tuple)
YEARS = st.lists(st.builds(Year, st.integers(1975, 1985), st.integers(7, 11)), max_size=3)
LABELS = st.sampled_from([None, "poet", "rock band", "thing"])


@given(
    st.lists(st.builds(Concept, IDS, LABELS, VALUES)),
    st.builds(Item, st.just("Q1"), classes=VALUES, occupations=VALUES, births=YEARS.map(tuple)),
)
def test_order_never_matters(concepts, item):
    forwards = {concept.id: concept for concept in concepts}
    backwards = {id_: c._replace(parents=c.parents[::-1]) for id_, c in forwards.items()}
    mirrored = replace(
        item,
        classes=item.classes[::-1],
        occupations=item.occupations[::-1],
        births=item.births[::-1],
    )
    expected = Deriver(CATEGORIES, forwards)(item, None)
    assert Deriver(CATEGORIES, backwards)(mirrored, None) == expected
