"""Filtering, counting and exporting by country, party and office, also within a user's list."""

import json
from pathlib import Path

import pytest
from rdflib import Graph, URIRef

from entourage import api
from tests.support import crowds
from tests.support.browser import client_of
from tests.support.cast import GUINEA


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"country": "guinea"}, "Q1 Q3"),
        ({"country": "new guinea"}, "Q2"),
        ({"country": "cote d’ivoire,Q22"}, "Q1 Q2"),
        ({"country": ["Unknown", "Papua"]}, "Q2 Q4 Q5 Q6"),
        ({"country": "Guin"}, ""),
        ({"country": "%"}, ""),
        ({"country": ""}, "Q1 Q2 Q3 Q4 Q5 Q6"),
        ({"party": "Democratic Party"}, "Q3"),
        ({"party": "democratic", "country": "Q21"}, "Q3"),
        ({"party": "Q21"}, ""),
        ({"office": "mayor"}, "Q2"),
        ({"office": "Minister for Culture, Media and Sport"}, "Q3"),
        ({"party": "Q31", "needs_review": True}, "Q3"),
    ],
)
def test_filters(cast, filters, expected):
    assert sorted(api.celebrities(db=cast, **filters)["wikidata"]) == expected.split()


def test_a_celebrity_counts_under_each_of_its_countries(cast):
    assert api.count_celebrities("country", db=cast).rows() == [
        ("Guinea", 2),
        ("Côte d'Ivoire", 1),
        ("Papua New Guinea", 1),
        (None, 3),
    ]
    crossed = api.count_celebrities("party,gender", country="Guinea", db=cast)
    assert crossed.rows() == [("Democratic Party", "non-binary", 1), (None, "female", 1)]


def test_parties_of_one_name_are_counted_apart_and_each_count_leads_to_its_own(store):
    parties = {"Q31": "Labour, United", "Q32": "Labour, United", "Q33": "Greens"}
    members = {"Q1": "Q31", "Q2": "Q31", "Q3": "Q32", "Q4": "Q33"}
    crowds.insert(
        store,
        crowds.concept_rows(parties | {"Q34": "Greens"}),
        *(crowds.rows_of(id_, id_, party={of: parties[of]}) for id_, of in members.items()),
    )
    counts = dict(api.count_rows("party", db=store).values)
    assert counts == {"Labour, United (Q31)": 2, "Labour, United (Q32)": 1, "Greens": 1}
    assert {name: api.browse(party=name, db=store).total for name in counts} == counts
    assert api.browse(party="Labour, United", db=store).total == 3


def test_sqlite_takes_steps_in_proportion_to_the_store_to_count_and_filter():
    def steps(size):
        taken = []
        with api.Store(f"{size}.db", create=True) as store:
            names = [f"Q{number}" for number in range(100, 100 + size)]
            people = (crowds.rows_of(id_, id_, country=GUINEA, office={id_: id_}) for id_ in names)
            crowds.insert(store, crowds.concept_rows(GUINEA | {id_: id_ for id_ in names}), *people)
            with store.connect() as connection:
                connection.connection.set_progress_handler(lambda: taken.append(1), 100)
            counts = api.count_rows("country,office", country="Guinea", db=store)
        assert len(counts.values) == size
        return len(taken)

    assert steps(1000) < 15 * steps(100)


def test_rdf_has_a_statement_for_each_country(cast):
    api.export_celebrities("out.ttl", name="Marsh", db=cast)
    countries = Graph().parse("out.ttl").objects(predicate=URIRef("urn:entourage:country"))
    assert sorted(map(str, countries)) == ["Côte d'Ivoire", "Guinea"]


def test_the_explorer_shows_filters_and_counts_them(cast):
    with client_of(cast) as client:
        assert "/celebrities?party=Democratic+Party" in client.get("/").text
        listing = client.get("/celebrities?party=Democratic+Party").text
        profile = client.get("/api/celebrities/Q2").json()
        counts = client.get("/api/counts?by=office&country=Q22").json()
    assert ("Robin Vale" in listing, "adam Reed" in listing) == (True, False)
    office = next(each for each in profile["facts"] if each["attribute"] == "office")
    assert (office["value"], "(P39)" in office["evidence"]) == ("Mayor of Lae", True)
    assert counts == [{"office": "Mayor of Lae", "count": 1}]


@pytest.fixture
def own_list():
    Path("list.csv").write_text(
        "handle,platform\nrobin,x\nstranger,x\nzoe.m,instagram\nZoeMarsh,x\ntwins,x\njuice,x\n"
    )
    return "list.csv"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "robin stranger zoe.m ZoeMarsh twins juice"),
        ({"country": "Guinea"}, "robin zoe.m ZoeMarsh"),
        ({"country": "unknown"}, "juice"),
        ({"max_followers": 0}, ""),
        ({"needs_review": True}, "robin twins"),
    ],
)
def test_filters_keep_some_rows_of_a_list_in_their_order(cast, own_list, filters, expected):
    assert api.annotate(own_list, db=cast, **filters)["handle"].to_list() == expected.split()


def test_age_by_category_for_a_list_is_one_command(cast, own_list, entourage):
    command = ("celebrities", "--db", cast, "--for", own_list, "--count-by", "category,age")
    outcome = entourage(*command, "--kind", "person", "--json")
    assert json.loads(outcome.out) == [
        {"famous_for": "Music", "age_bucket": "<23", "count": 1},
        {"famous_for": "Music", "age_bucket": "50+", "count": 1},
    ]
    assert "2 of the list's 6 rows match no celebrity" in outcome.err
    assert "would replace an input" in entourage(*command, "--output", own_list).err
