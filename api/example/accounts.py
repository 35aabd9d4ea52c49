"""The example's real accounts: read from the bundled files, and written as the two dumps."""

import csv
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import orjson

from ...core.platforms import PLATFORMS
from ...core.records import Concept

_DATA = files("entourage.api.example") / "data"

Json = dict[str, Any]

_REVISION = 1
_GREGORIAN = "http://www.wikidata.org/entity/Q1985727"
# By class: a person has a citizenship, a band or a series a country of origin, the rest a country.
_COUNTRY_PROPERTIES = {"Q5": "P27", "Q5741069": "P495", "Q641066": "P495", "Q5398426": "P495"}


@dataclass(frozen=True, slots=True)
class PublicAccount:
    """An account and its owner. Classes, occupations, genders and affiliations are item ids."""

    wikidata: str
    name: str
    handle: str
    followers: int
    """A round figure for illustration, not a real count."""
    class_id: str
    occupations: tuple[str, ...]
    gender: str | None
    born: int | None
    description: str
    article: str
    countries: tuple[str, ...] = ()
    parties: tuple[str, ...] = ()
    offices: tuple[str, ...] = ()


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / name).read_text(encoding="utf-8"))


def concepts() -> dict[str, Concept]:
    """By label, which is how the data files name them. The hierarchy is a shortened one."""
    rows = _read_csv("concepts.csv")
    ids = {row["label"]: row["wikidata"] for row in rows}
    return {
        row["label"]: Concept(
            row["wikidata"], row["label"], tuple(ids[label] for label in _labels(row["parents"]))
        )
        for row in rows
    }


def public_accounts() -> list[PublicAccount]:
    known = concepts()
    articles = read_toml("articles.toml")

    def ids(cell: str) -> tuple[str, ...]:
        return tuple(known[label].id for label in _labels(cell))

    return [
        PublicAccount(
            wikidata=row["wikidata"],
            name=row["name"],
            handle=row["handle"],
            followers=int(row["illustrative_followers"]),
            class_id=known[row["class"]].id,
            occupations=ids(row["occupations"]),
            gender=known[row["gender"]].id if row["gender"] else None,
            born=int(row["born"]) if row["born"] else None,
            description=row["description"],
            article=articles[row["name"]],
            countries=ids(row["country"]),
            parties=ids(row["party"]),
            offices=ids(row["office"]),
        )
        for row in _read_csv("celebrities.csv")
    ]


def _read_csv(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((_DATA / name).read_text(encoding="utf-8").splitlines()))


def _labels(cell: str) -> list[str]:
    return cell.split(";") if cell else []


def wikidata_dump(accounts: Iterable[PublicAccount], concepts: Iterable[Concept]) -> bytes:
    entities = [*map(_owner, accounts), *map(_concept, concepts)]
    return b"[\n" + b",\n".join(map(orjson.dumps, entities)) + b"\n]\n"


def wikipedia_dump(accounts: Iterable[PublicAccount]) -> bytes:
    root = Element("mediawiki", xmlns="http://www.mediawiki.org/xml/export-0.11/", version="0.11")
    for number, account in enumerate(accounts, 1):
        wikitext = (
            f"{{{{Short description|{account.description}}}}}\n"
            f"'''{account.name}''' {account.article}\n\n[[Category:Example articles]]"
        )
        page = _child(root, "page", title=account.name, ns=0, id=number)
        _child(page, "revision", id=number, model="wikitext", format="text/x-wiki", text=wikitext)
    indent(root)
    return tostring(root, encoding="utf-8") + b"\n"


def _child(parent: Element, tag: str, **fields: object) -> Element:
    child = SubElement(parent, tag)
    for name, value in fields.items():
        SubElement(child, name).text = str(value)
    return child


def _owner(account: PublicAccount) -> Json:
    values = {
        "P31": [_item(account.class_id)],
        "P106": [_item(occupation) for occupation in account.occupations],
        "P21": [_item(account.gender)] if account.gender else [],
        "P569": [_year(account.born)] if account.born else [],
        _COUNTRY_PROPERTIES.get(account.class_id, "P17"): [*map(_item, account.countries)],
        "P102": [*map(_item, account.parties)],
        "P39": [*map(_item, account.offices)],
        PLATFORMS["x"].handle_property: [{"value": account.handle, "type": "string"}],
    }
    return _entity(account.wikidata, account.name, values) | {
        "descriptions": _in_english(account.description),
        "sitelinks": {"enwiki": {"site": "enwiki", "title": account.name, "badges": []}},
    }


def _concept(concept: Concept) -> Json:
    return _entity(concept.id, concept.label, {"P279": [_item(id_) for id_ in concept.parents]})


def _entity(item: str, label: str | None, values: dict[str, list[Json]]) -> Json:
    return {
        "type": "item",
        "id": item,
        "labels": _in_english(label),
        "claims": {
            property_: [_statement(property_, value) for value in stated]
            for property_, stated in values.items()
            if stated
        },
        "lastrevid": _REVISION,
    }


def _statement(property_: str, value: Json) -> Json:
    snak = {"snaktype": "value", "property": property_, "datavalue": value}
    return {"mainsnak": snak, "type": "statement", "rank": "normal"}


def _in_english(text: str | None) -> Json:
    return {"en": {"language": "en", "value": text}}


def _item(item: str) -> Json:
    value = {"entity-type": "item", "numeric-id": int(item[1:]), "id": item}
    return {"value": value, "type": "wikibase-entityid"}


def _year(year: int) -> Json:
    value = {"time": f"+{year}-00-00T00:00:00Z", "precision": 9, "calendarmodel": _GREGORIAN}
    return {"value": value, "type": "time"}
