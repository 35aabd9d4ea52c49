"""A small store of invented celebrities, with one of each case that an analyst can meet."""

from datetime import UTC, datetime

import pytest

from entourage.db import schema
from entourage.db.store import Store
from tests.support import servers
from tests.support.crowds import MOMENT, account_row, concept_rows, insert, rows_of

YEAR = datetime.now(UTC).year
MARKUP = '<img src=x onerror="document.title=1"><b>Bold</b> & "Co"'
FORMULA = "=HYPERLINK(1)"
GUINEA, PAPUA, IVORY = {"Q21": "Guinea"}, {"Q22": "Papua New Guinea"}, {"Q23": "Côte d'Ivoire"}
DEMOCRATS, SOCIAL_DEMOCRATS = {"Q31": "Democratic Party"}, {"Q32": "Social Democratic Party"}
MAYOR, MINISTER = {"Q41": "Mayor of Lae"}, {"Q42": "Minister for Culture, Media and Sport"}


def _person(wikidata, name, *handles, age, **attributes):
    return rows_of(wikidata, name, *handles, birth_year=age and YEAR - age, **attributes)


def fill_with_cast(store):
    labels = {"Q11": "singer-songwriter", "Q12": "film actor", "Q13": "contractor", "Q14": None}
    override = {"item": "Q4", "attribute": "gender", "value": "male", "note": "asked us"}
    insert(
        store,
        concept_rows(labels | {"Q15": "human"}),
        concept_rows(GUINEA | PAPUA | IVORY | DEMOCRATS | SOCIAL_DEMOCRATS | MAYOR | MINISTER),
        _person(
            *("Q1", "Zoë Marsh", "x:ZoeMarsh", "instagram:zoe.m"),
            age=22,
            followers=900_000,
            gender="female",
            pronoun_gender="female",
            pronouns=(3, 41),
            famous_for="Music",
            famous_for_reason="the description says singer",
            occupations=["Q11", "Q12"],
            country=IVORY | GUINEA,
            item={"description": "Welsh singer", "classes": ["Q15"]},
        ),
        _person(
            *("Q2", "adam Reed", "x:adam_reed"),
            age=23,
            followers=50_000,
            gender="male",
            pronouns=(2, 1),
            famous_for="Acting",
            occupations=["Q12"],
            country=PAPUA,
            party=SOCIAL_DEMOCRATS,
            office=MAYOR,
        ),
        _person(
            *("Q3", "Robin Vale", "x:robin"),
            age=50,
            followers=70_000,
            gender="non-binary",
            pronoun_gender="female",
            pronouns=(1, 12),
            famous_for="Music",
            occupations=["Q13", "Q14"],
            country=GUINEA,
            party=DEMOCRATS,
            office=MINISTER,
        ),
        _person(
            *("Q4", MARKUP, "lastfm:<i>tag</i>"),
            age=None,
            followers=20_000,
            gender="male",
            stated_gender="female",
            pronoun_gender="male",
            pronouns=(30, 0),
            famous_for="Science & Technology",
            item={"description": "<script>document.title=2</script>", "births": [[1900, 7]]},
        ),
        rows_of("Q5", FORMULA, "instagram:robin", kind="group", famous_for="Music"),
        rows_of("Q6", "100% Juice", kind="organisation", followers=3_000_000_000),
        {
            schema.correction: [override | {"made_at": MOMENT}],
            schema.account: [
                account_row("x:juice", "matched", item="Q6", matched_by="id", platform_id="606"),
                account_row("x:twins", "ambiguous", candidates=["Q1", "Q77"], followers=80_000),
                account_row("x:nobody", "not_found", followers=15_000),
                account_row("x:waiting", "pending", checked_at=None),
                account_row("x:unlucky", "failed", error="the service timed out"),
            ],
        },
    )


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def cast(request, tmp_path_factory):
    """The URL of that store, on each database in turn. Tests must not change it."""
    if request.param == "sqlite":
        url = f"sqlite:///{tmp_path_factory.mktemp('cast')}/store.db"
    else:
        url = servers.new_database(request.getfixturevalue("postgres_server"))
    with Store(url, create=True) as store:
        fill_with_cast(store)
    return url
