"""The Wikidata properties that are read, and reading them from one entity of Wikidata's JSON."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from msgspec import Struct, defstruct, field

from ...core.platforms import PLATFORMS, Platform
from ...core.records import UNMAPPED_GENDER, Concept, Item, Listing, Year
from .statements import FactReader, Statement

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


class _Value(Struct, gc=False, rename="kebab"):
    """An entity or a time. Values of other types have none of these."""

    id: str = ""
    entity_type: str = ""
    numeric_id: int = 0
    time: str = ""
    precision: Any = None


class _DataValue(Struct, gc=False):
    value: str | _Value


class _Snak(Struct, gc=False):
    snaktype: str = "value"
    datavalue: _DataValue = field(default_factory=lambda: _DataValue(""))
    """Absent for "unknown value" and "no value"."""


def _map_of(keys: Iterable[str | None], value: Any) -> Any:
    """The type of a map of which only these keys are parsed. Read one by `getattr` with a default.

    Wikibase may write an empty map as `[]`.
    """
    fields = [(key, value, ()) for key in dict.fromkeys(keys) if key]
    return defstruct("Map", fields, gc=False) | tuple[()] | None


class _Term(Struct, gc=False):
    value: str


class _Sitelink(Struct, gc=False):
    title: str


_PLATFORM_IDS = [platform.id_property for platform in PLATFORMS.values()]
_Qualifiers = _map_of([START_TIME, END_TIME, *_PLATFORM_IDS], tuple[_Snak, ...])
_Terms = _map_of(LABEL_LANGUAGES, _Term)
_Sitelinks = _map_of(["enwiki"], _Sitelink)


class _Claim(Struct, gc=False):
    mainsnak: _Snak
    rank: str = "normal"
    qualifiers: _Qualifiers = ()  # pyright: ignore[reportInvalidTypeForm]


class Entity(Struct, gc=False):
    """As much of an entity as is read. The parser skips the rest, which is most of it."""

    id: str
    labels: Any = ()
    descriptions: Any = ()
    claims: Any = ()
    sitelinks: Any = ()
    lastrevid: int | None = None


def entity_type(reader: FactReader) -> type[Entity]:
    """What to parse an entity as, which depends on the properties that the user keeps."""
    handles = [platform.handle_property for platform in PLATFORMS.values()]
    names = [*ITEM_FIELDS, *DATE_FIELDS, GENDER, SUBCLASS_OF, FOLLOWERS, *ID_STATEMENTS, *handles]
    claims = _map_of([*names, *reader.properties], tuple[_Claim, ...])
    maps = {"labels": _Terms, "descriptions": _Terms, "claims": claims, "sitelinks": _Sitelinks}
    parsed: Any = defstruct(
        "Entity", [(name, kind, ()) for name, kind in maps.items()], bases=(Entity,)
    )
    return parsed


def listings_of(entity: Entity, platform: Platform) -> list[Listing]:
    listings, id_name = [], platform.id_property or ""
    for claim in _standing(entity, platform.handle_property):
        handle = _text(claim.mainsnak)
        for platform_id in _platform_ids(claim, id_name) or [None]:
            if handle or platform_id:
                listings.append(Listing(entity.id, handle, platform_id, _has_ended(claim)))
    for claim in _standing(entity, FOLLOWERS):
        listings += (Listing(entity.id, None, each) for each in _platform_ids(claim, id_name))
    if id_name in ID_STATEMENTS:
        ids = (_text(claim.mainsnak) for claim in _standing(entity, id_name))
        listings += (Listing(entity.id, None, each) for each in ids if each)
    return listings


def item_of(entity: Entity, reader: FactReader) -> Item:
    claims, fields = entity.claims, {}
    for name, field_name, read in _FIELDS:
        if stated := getattr(claims, name, ()):
            fields[field_name] = read(stated)
    article = getattr(entity.sitelinks, "enwiki", None)
    return Item(
        entity.id,
        _term(entity.labels),
        _term(entity.descriptions),
        wikipedia_title=article.title if article else None,
        revision=entity.lastrevid,
        facts=reader.facts(
            lambda name: (stated := getattr(claims, name, ())) and _dated(stated),
            lambda name: _item_ids(getattr(claims, name)),
        ),
        **fields,
    )


def concept_of(entity: Entity) -> Concept:
    parents = getattr(entity.claims, SUBCLASS_OF, ())
    return Concept(entity.id, _term(entity.labels), _item_ids(parents) if parents else ())


def _term(terms: Any) -> str | None:
    for language in LABEL_LANGUAGES:
        if (term := getattr(terms, language, None)) and term.value:
            return term.value
    return None


def _standing(entity: Entity, name: str) -> Sequence[_Claim]:
    claims = getattr(entity.claims, name, ())
    return claims and [each for each in claims if each.rank != "deprecated"]


def _best(claims: Sequence[_Claim]) -> Sequence[_Claim]:
    if len(claims) == 1 and claims[0].rank != "deprecated":
        return claims
    preferred, normal = [], []
    for claim in claims:
        if claim.rank != "deprecated":
            (preferred if claim.rank == "preferred" else normal).append(claim)
    return preferred or normal


def _text(snak: _Snak) -> str | None:
    value = snak.datavalue.value
    return value if value and isinstance(value, str) else None


def _time(snak: _Snak) -> str:
    value = snak.datavalue.value
    return "" if isinstance(value, str) else value.time


def _item_id(snak: _Snak) -> str | None:
    if isinstance(value := snak.datavalue.value, str):
        return None
    if value.id:
        return value.id if value.id[0] == "Q" else None
    # Entities last edited before 2016 have only the number.
    return f"Q{value.numeric_id}" if value.entity_type == "item" else None


def _times(claim: _Claim, name: str) -> Sequence[str]:
    """Empty text stands for an unknown time."""
    snaks = getattr(claim.qualifiers, name, ())
    return snaks and [_time(snak) for snak in snaks if snak.snaktype != "novalue"]


def _has_ended(claim: _Claim) -> bool:
    return bool(claim.qualifiers and _times(claim, END_TIME))


def _platform_ids(claim: _Claim, name: str) -> list[str]:
    return [id_ for snak in getattr(claim.qualifiers, name, ()) if (id_ := _text(snak))]


def _item_ids(claims: Sequence[_Claim]) -> tuple[str, ...]:
    ids = set()
    for claim in _best(claims):
        if id_ := _item_id(claim.mainsnak):
            ids.add(id_)
    return tuple(sorted(ids))


def _genders(claims: Sequence[_Claim]) -> tuple[str, ...]:
    genders = set()
    for claim in _best(claims):
        if id_ := _item_id(claim.mainsnak):
            genders.add(UNMAPPED_GENDER if _has_ended(claim) else id_)
    return tuple(sorted(genders))


def _years(claims: Sequence[_Claim]) -> tuple[Year, ...]:
    years = set()
    for claim in _best(claims):
        value = claim.mainsnak.datavalue.value
        if isinstance(value, _Value) and (year := year_of(value.time)) is not None:
            years.add(Year(year, int(value.precision)))
    return tuple(sorted(years))


def _dated(claims: Sequence[_Claim]) -> list[Statement]:
    """With several starts or ends, once for each pair of them, as a query gives it."""
    statements = []
    for claim in claims:
        if claim.rank != "deprecated" and (id_ := _item_id(claim.mainsnak)):
            starts, ends = _times(claim, START_TIME), _times(claim, END_TIME)
            for start, end in product(starts or [None], ends or [None]):
                statements.append(Statement(id_, start, end))
    return statements


_FIELDS = (
    *((name, field_name, _item_ids) for name, field_name in ITEM_FIELDS.items()),
    *((name, field_name, _years) for name, field_name in DATE_FIELDS.items()),
    (GENDER, "genders", _genders),
)
