"""Reading one entity of Wikidata's JSON.

An empty map may be written as `[]`, hence the `or {}` throughout.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.platforms import Platform
from ...core.records import Concept, Item, Listing, Year
from .properties import (
    DATE_FIELDS,
    END_TIME,
    FOLLOWERS,
    ITEM_FIELDS,
    LABEL_LANGUAGES,
    SUBCLASS_OF,
)

Json = dict[str, Any]

_YEAR = re.compile(r"[+-]?\d+(?=-\d\d-)")


def year_of(time: str) -> int | None:
    """From the text, since Wikidata allows 30 February and years that no date type holds."""
    match = _YEAR.match(time)
    return int(match[0]) if match else None


def preferred_label(by_language: Mapping[str, str]) -> str | None:
    return next(filter(None, map(by_language.get, LABEL_LANGUAGES)), None)


def listings_of(entity: Json, platform: Platform) -> Iterator[Listing]:
    for statement in _statements(entity, platform.handle_property):
        qualifiers = statement.get("qualifiers") or {}
        handle = _value(statement["mainsnak"])
        ended = any(snak["snaktype"] != "novalue" for snak in qualifiers.get(END_TIME, ()))
        for platform_id in _platform_ids(statement, platform) or [None]:
            if handle or platform_id:
                yield Listing(entity["id"], handle, platform_id, ended)
    for statement in _statements(entity, FOLLOWERS):
        for platform_id in _platform_ids(statement, platform):
            yield Listing(entity["id"], None, platform_id)


def item_of(entity: Json) -> Item:
    fields: Json = {field: _item_ids(entity, name) for name, field in ITEM_FIELDS.items()}
    fields |= {field: _years(entity, name) for name, field in DATE_FIELDS.items()}
    return Item(
        entity["id"],
        label=_term(entity.get("labels")),
        description=_term(entity.get("descriptions")),
        wikipedia_title=(entity.get("sitelinks") or {}).get("enwiki", {}).get("title"),
        revision=entity.get("lastrevid"),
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


def _best_values(entity: Json, name: str) -> list[Json]:
    statements = _statements(entity, name)
    best = [each for each in statements if each.get("rank") == "preferred"] or statements
    return [value for each in best if (value := _value(each["mainsnak"]))]


def _value(snak: Json) -> Any:
    """None for "unknown value" and "no value"."""
    return snak["datavalue"]["value"] if "datavalue" in snak else None


def _platform_ids(statement: Json, platform: Platform) -> list[str]:
    snaks = (statement.get("qualifiers") or {}).get(platform.id_property, ())
    return [value for snak in snaks if (value := _value(snak))]


def _item_ids(entity: Json, name: str) -> tuple[str, ...]:
    # Entities last edited before 2016 have only the number.
    ids = {value.get("id") or f"Q{value['numeric-id']}" for value in _best_values(entity, name)}
    return tuple(sorted(ids))


def _years(entity: Json, name: str) -> tuple[Year, ...]:
    years = {
        Year(year, value["precision"])
        for value in _best_values(entity, name)
        if (year := year_of(value["time"])) is not None
    }
    return tuple(sorted(years))
