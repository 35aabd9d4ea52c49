"""Fills a store with any number of invented celebrities, straight into its tables."""

import random
from datetime import UTC, datetime

from entourage.core.attributes import AFFILIATIONS, FamousFor
from entourage.core.folding import name_key
from entourage.db import schema

MOMENT = datetime(2025, 3, 1, 12, tzinfo=UTC)
OCCUPATIONS = {f"Q{900 + number}": f"trade {number}" for number in range(200)}
COUNTRIES = {f"Q{2000 + number}": f"Country {number}" for number in range(100)}
PARTIES = {f"Q{3000 + number}": f"Party {number}" for number in range(300)}
GENDERS = {"female": "Q6581072", "male": "Q6581097", "non-binary": "Q48270"}
SYLLABLES = ["a", "bel", "cor", "da", "é", "fin", "go", "ha", "is", "jo", "ka", "lu", "mar", "no"]


def rows_of(wikidata, name, *handles, occupations=(), pronouns=None, item=None, **attributes):
    """Every table's rows for one celebrity.

    A handle is "platform:handle". A country, party or office is a mapping from ids to names.
    """
    given = {column: attributes.pop(column, {}) for column in AFFILIATIONS}
    attributes |= {column: "; ".join(values.values()) or None for column, values in given.items()}
    affiliations = [
        {"item": wikidata, "property": AFFILIATIONS[column][0], "value": id_, "attribute": column}
        for column, values in given.items()
        for id_ in values
    ]
    blank = dict.fromkeys(schema.celebrity.c.keys())
    celebrity = blank | {"item": wikidata, "name": name, "name_key": name_key(name)}
    celebrity |= {"kind": "person", "stated_gender": attributes.get("gender"), **attributes}
    born = celebrity["birth_year"]
    facts = {"id": wikidata, "label": name, "description": None, "revision": 1001}
    facts |= {"classes": [], "genres": [], "sports": [], "deaths": []}
    facts["genders"] = [GENDERS[stated]] if (stated := celebrity["stated_gender"]) else []
    facts |= {"occupations": list(occupations), "births": [[born, 11]] if born else []}
    facts |= {"wikipedia_title": name if pronouns else None, "fetched_at": MOMENT, **(item or {})}
    article = {"item": wikidata, "title": name, "state": "read", "revision": 2002, "owed": False}
    matched = {"item": wikidata, "matched_by": "handle", "followers": celebrity["followers"]}
    return {
        schema.celebrity: [celebrity],
        schema.item: [facts],
        schema.article: [article | {"he_count": pronouns[0], "she_count": pronouns[1]}]
        if pronouns
        else [],
        schema.occupation: [{"item": wikidata, "concept": concept} for concept in occupations],
        schema.fact: [row | {"position": n, "ended": False} for n, row in enumerate(affiliations)],
        schema.account: [account_row(handle, "matched", **matched) for handle in handles],
    }


def account_row(qualified_handle, status, **columns):
    platform, _, handle = qualified_handle.partition(":")
    row = dict.fromkeys(["platform_id", "followers", "item", "matched_by", "candidates", "error"])
    row |= {"platform": platform, "handle": handle, "handle_key": handle.casefold()}
    row |= {"status": status, "id_is_given": "platform_id" in columns, "pinned_item": None}
    row |= {"handle_is_given": True, "provisional": False, "pin_is_correction": False}
    return row | {"checked_at": MOMENT, **columns}


def concept_rows(labels):
    blank = {"parents": [], "source": "dump", "fetched_at": MOMENT}
    return {schema.concept: [{"id": id_, "label": label, **blank} for id_, label in labels.items()]}


def insert(store, *rows_by_table):
    with store.write() as connection:
        for table in schema.metadata.tables.values():
            if rows := [row for tables in rows_by_table for row in tables.get(table, ())]:
                connection.execute(table.insert(), rows)


def fill(store, size):
    """The nth has the X handle "star{n}". Ids are in no order, as in a real store."""
    chance = random.Random(size)
    ids = chance.sample(range(10_000, 130_000_000), size)
    insert(store, concept_rows(OCCUPATIONS | COUNTRIES | PARTIES))
    for start in range(0, size, 10_000):
        numbers = range(start, min(start + 10_000, size))
        insert(store, *(_invent(number, f"Q{ids[number]}", chance) for number in numbers))


def _invent(number, wikidata, chance):
    name = " ".join("".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2))
    handles = [f"x:star{number}", *([f"instagram:star.{number}"] if number % 5 == 0 else [])]
    shared = {
        "followers": int(10_000 * chance.paretovariate(1)) if number % 7 else None,
        "famous_for": chance.choice([*map(str, FamousFor), None]),
        "famous_for_reason": "the description and two of three occupations",
        "item": {"description": "an invented celebrity with a plausible description"},
        "country": _one_of(COUNTRIES, chance) if number % 6 else {},
    }
    if chance.random() < 0.3:
        kind = chance.choice(["group", "organisation", "other"])
        return rows_of(wikidata, name, *handles, kind=kind, **shared)
    gender = chance.choices(["female", "male", "non-binary", None], [38, 57, 1, 4])[0]
    pronouns = {"female": (2, 40), "male": (40, 2)}.get(gender) if number % 3 else None
    return rows_of(
        wikidata,
        name,
        *handles,
        gender=gender,
        pronouns=pronouns,
        pronoun_gender=pronouns and ("male" if number % 100 == 1 else gender),
        birth_year=chance.randint(1925, 2012) if chance.random() < 0.85 else None,
        occupations=chance.sample(list(OCCUPATIONS), 2),
        party=_one_of(PARTIES, chance) if number % 8 == 0 else {},
        **shared,
    )


def _one_of(labels, chance):
    """The first is the commonest."""
    id_ = list(labels)[int(len(labels) * chance.random() ** 4)]
    return {id_: labels[id_]}
