"""Country, party, office and the user's own properties, from every kind of source."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage import api
from entourage.enrich.sources.statements import FactReader, Statement
from tests.support.views import celebrities, rows
from tests.support.wikidata import BAND, BUSINESS, UNKNOWN, claim, date, entity, person

NAMES = {
    **{"Q21": "Estonia", "Q22": "Finland", "Q23": "Soviet Union"},
    **{"Q31": 'The "Greens" \\ Öko', "Q32": "Reform", "Q33": None},
    **{"Q41": "mayor", "Q42": "minister", "Q43": "senator", "Q44": "president", "Q45": "judge"},
    "Q51": "Tartu University",
}
# In a dump they come before anybody points to them, and are no classes.
VALUES = [entity(id_, name, claim("P31", "Q999"), language="mul") for id_, name in NAMES.items()]


def year(number):
    return date(f"+{number}-00-00T00:00:00Z", 9)


POLITICIAN = person(
    *("Q1", "Kaja", "kaja"),
    claim("P27", "Q23", P582=year(1991)),
    claim("P27", "Q21"),
    claim("P27", "Q22", "preferred"),
    claim("P17", "Q23"),
    claim("P102", "Q32", "deprecated"),
    claim("P102", "Q33"),
    claim("P102", "Q31"),
    claim("P102", UNKNOWN),
    claim("P39", "Q41", P580=year(2001), P582=year(2005)),
    claim("P39", "Q41", P580=year(2010)),
    claim("P39", "Q42", P580=year(2020), P582=year(2999)),
    claim("P39", "Q43", P582=UNKNOWN),
    claim("P39", "Q44", P580=year(2998)),
    claim("P39", "Q45"),
    claim("P69", "Q51", P582=year(1999)),
    claim("P26", "Q4"),
    claim("P569", year(1977)),
)
FIRM = entity("Q2", "Firm", claim("P31", BUSINESS), claim("P2002", "firm"), claim("P17", "Q21"))
GROUP = entity("Q3", "Band", claim("P31", BAND), claim("P2002", "band"), claim("P495", "Q22"))
SPOUSE = person("Q4", "Arvo Uniquename", None)
WORLD = (*VALUES, SPOUSE, POLITICIAN, FIRM, GROUP)
ACCOUNTS = "handle\nkaja\nfirm\nband\n"


def facts(db, name):
    found = rows(db, f"SELECT value, label, ended FROM facts WHERE property = '{name}'")
    return sorted(tuple(row.values()) for row in found)


def test_current_values_come_first_and_ended_ones_are_left_out(world):
    world.holds(*WORLD)
    world.enrich(ACCOUNTS)
    known = celebrities(world.db)
    assert [known["Q1"][name] for name in ("country", "party", "office")] == [
        "Finland; Estonia",
        'The "Greens" \\ Öko; Q33',
        "minister; mayor; judge; president",
    ]
    assert (known["Q2"]["country"], known["Q3"]["country"]) == ("Estonia", "Finland")
    assert facts(world.db, "P27") == [("Q21", "Estonia", False), ("Q22", "Finland", False)]
    assert facts(world.db, "P69") == []
    api.correct("Q1", famous_for="Music", db=world.db)
    assert celebrities(world.db)["Q1"]["office"] == known["Q1"]["office"]


def test_an_own_property_is_fetched_at_once_and_kept_until_it_is_dropped(world, caplog):
    world.holds(*WORLD)
    world.enrich(ACCOUNTS)
    world.enrich(properties="p69,P569,P27")
    assert "No celebrity has an item as its P569" in caplog.text
    assert world.enrich(properties="P69").counts.checked == 0
    world.enrich(refresh_after="0")
    assert facts(world.db, "P69") == [("Q51", "Tartu University", True)]
    assert api.profile("Q1", db=world.db).properties["P69"][0].label == "Tartu University (ended)"
    assert ("Q23", "Soviet Union", True) in facts(world.db, "P27")
    assert celebrities(world.db)["Q1"]["country"] == "Finland; Estonia"
    world.enrich(properties="none")
    assert (facts(world.db, "P69"), len(facts(world.db, "P27"))) == ([], 2)


def test_a_refresh_drops_a_value_that_has_ended(live_on_each_database):
    world = live_on_each_database
    world.holds(*WORLD)
    world.enrich(ACCOUNTS, properties="P69")
    world.holds(*VALUES, FIRM, GROUP, person("Q1", "Kaja", "kaja", claim("P102", "Q32")))
    world.enrich(refresh_after="0")
    found = api.celebrities(party="reform", db=world.db)
    assert found.select("country", "party", "office").rows() == [(None, "Reform", None)]


def test_a_forgotten_person_is_neither_a_value_nor_has_any(dump):
    dump.holds(*WORLD)
    dump.enrich(ACCOUNTS, properties="P26")
    assert facts(dump.db, "P26") == [("Q4", "Arvo Uniquename", False)]
    api.forget("Q4", db=dump.db)
    dump.enrich(refresh_after="0")
    assert facts(dump.db, "P26") == []
    assert not any(b"Uniquename" in path.read_bytes() for path in Path().glob("store.db*"))
    api.forget("Q1", db=dump.db)
    assert rows(dump.db, "SELECT * FROM fact WHERE item = 'Q1'") == []


@pytest.mark.parametrize("asked", ["69", "P69 } DROP", "P21", [f"P{n}" for n in range(100, 130)]])
def test_a_property_that_cannot_be_kept_is_refused(dump, asked):
    dump.holds(*WORLD)
    with pytest.raises(api.InputError):
        dump.enrich(ACCOUNTS, properties=asked)
    assert not dump.db.exists()


TIMES = st.sampled_from([None, "", "+1999-00-00T", "1999-01-01T", "-0044-03-15T", "+2999-01-01T"])
STATEMENTS = st.lists(st.builds(Statement, st.sampled_from(["Q1", "Q2", "Q10"]), TIMES, TIMES))


@given(STATEMENTS, st.randoms())
def test_the_order_in_which_a_source_gives_statements_does_not_matter(statements, random):
    def read(some):
        return FactReader(["P69"]).facts(lambda name: some, lambda name: {"Q2"})

    assert read(statements) == read(random.sample(statements, len(statements)))
