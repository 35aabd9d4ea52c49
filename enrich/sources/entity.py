"""The Wikidata properties that are read, and reading them from one entity of Wikidata's JSON.

An empty map may be written as `[]`, hence the `or {}` throughout.
"""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

from ...core.platforms import Platform
from ...core.records import UNMAPPED_GENDER, Concept, Item, Listing, Year
from .statements import FactReader, Statement

Json = dict[str, Any]

ITEM_FIELDS = {"P31": "classes", "P106": "occupations", "P136": "genres", "P641": "sports"}
DATE_FIELDS = {"P569": "births", "P570": "deaths"}
GENDER, INSTANCE_OF, SUBCLASS_OF = "P21", "P31", "P279"
START_TIME, END_TIME = "P580", "P582"
FOLLOWERS = "P8687"
"""Its statements carry the platform's id too, often where the handle's statement does not."""
ID_STATEMENTS = {"P2397"}
"""The platforms' ids that are statements of their own, and not only qualifiers."""
LABEL_LANGUAGES = ("en", "mul")
"""In order of preference."""

_YEAR = re.compile(r"[+-]?\d+(?=-\d\d-)")


def year_of(time: str) -> int | None:
    """From the text, since Wikidata allows 30 February and years that no date type holds."""
    match = _YEAR.match(time)
    return int(match[0]) if match else None


def preferred_label(by_language: Mapping[str, str]) -> str | None:
    return next(filter(None, map(by_language.get, LABEL_LANGUAGES)), None)


def listings_of(entity: Json, platform: Platform) -> Iterator[Listing]:
    for statement in _statements(entity, platform.handle_property):
        handle = _value(statement["mainsnak"])
        for platform_id in _platform_ids(statement, platform) or [None]:
            if handle or platform_id:
                yield Listing(entity["id"], handle, platform_id, _has_ended(statement))
    for statement in _statements(entity, FOLLOWERS):
        for platform_id in _platform_ids(statement, platform):
            yield Listing(entity["id"], None, platform_id)
    if platform.id_property in ID_STATEMENTS:
        for statement in _statements(entity, platform.id_property):
            if platform_id := _value(statement["mainsnak"]):
                yield Listing(entity["id"], None, platform_id)


def item_of(entity: Json, reader: FactReader) -> Item:
    fields: Json = {field: _item_ids(entity, name) for name, field in ITEM_FIELDS.items()}
    fields |= {field: _years(entity, name) for name, field in DATE_FIELDS.items()}
    genders = {
        UNMAPPED_GENDER if _has_ended(statement) else _item_id(value)
        for statement, value in _best(entity, GENDER)
    }
    return Item(
        entity["id"],
        genders=tuple(sorted(genders)),
        label=_term(entity.get("labels")),
        description=_term(entity.get("descriptions")),
        wikipedia_title=(entity.get("sitelinks") or {}).get("enwiki", {}).get("title"),
        revision=entity.get("lastrevid"),
        facts=reader.facts(partial(_dated, entity), partial(_item_ids, entity)),
        **fields,
    )


def concept_of(entity: Json) -> Concept:
    return Concept(entity["id"], _term(entity.get("labels")), _item_ids(entity, SUBCLASS_OF))


def _term(terms: Json | None) -> str | None:
    terms = terms or {}
    return preferred_label(
        {code: terms[code]["value"] for code in LABEL_LANGUAGES if code in terms}
    )


def _statements(entity: Json, name: str) -> list[Json]:
    statements = (entity.get("claims") or {}).get(name, ())
    return [each for each in statements if each.get("rank") != "deprecated"]


def _best(entity: Json, name: str) -> list[tuple[Json, Json]]:
    """The best-ranked statements that have a value, with it."""
    statements = _statements(entity, name)
    best = [each for each in statements if each.get("rank") == "preferred"] or statements
    return [(each, value) for each in best if (value := _value(each["mainsnak"]))]


def _value(snak: Json) -> Any:
    """None for "unknown value" and "no value"."""
    return snak["datavalue"]["value"] if "datavalue" in snak else None


def _qualifiers(statement: Json, name: str | None) -> list[Json]:
    return (statement.get("qualifiers") or {}).get(name, [])


def _has_ended(statement: Json) -> bool:
    return any(snak["snaktype"] != "novalue" for snak in _qualifiers(statement, END_TIME))


def _platform_ids(statement: Json, platform: Platform) -> list[str]:
    return list(filter(None, map(_value, _qualifiers(statement, platform.id_property))))


def _item_id(value: Json) -> str:
    # Entities last edited before 2016 have only the number.
    return value.get("id") or f"Q{value['numeric-id']}"


def _item_ids(entity: Json, name: str) -> tuple[str, ...]:
    return tuple(sorted({_item_id(value) for _, value in _best(entity, name) if _is_item(value)}))


def _is_item(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return value["id"].startswith("Q") if "id" in value else value.get("entity-type") == "item"


def _dated(entity: Json, name: str) -> Iterator[Statement]:
    """With several starts or ends, once for each pair of them, as a query gives it."""
    for each in _statements(entity, name):
        if _is_item(value := _value(each["mainsnak"])):
            for start, end in product(_times(each, START_TIME), _times(each, END_TIME)):
                yield Statement(_item_id(value), start, end)


def _times(statement: Json, name: str) -> list[str | None]:
    snaks = (snak for snak in _qualifiers(statement, name) if snak["snaktype"] != "novalue")
    return [(_value(snak) or {}).get("time", "") for snak in snaks] or [None]


def _years(entity: Json, name: str) -> tuple[Year, ...]:
    years = {
        Year(year, value["precision"])
        for _, value in _best(entity, name)
        if (year := year_of(value["time"])) is not None
    }
    return tuple(sorted(years))
