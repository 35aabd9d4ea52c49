"""Small worlds, written once and served as JSON, as RDF and as Wikipedia's XML."""

import itertools
import json
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

HUMAN, BAND, BUSINESS = "Q5", "Q215380", "Q4830453"
SINGER, ACTOR = "Q177220", "Q33999"
MALE, FEMALE = "Q6581097", "Q6581072"
UNKNOWN = object()
"""Wikidata's "unknown value"."""


def date(time, precision=11):
    return {"time": time, "precision": precision}


def claim(name, value, rank="normal", **qualifiers):
    statement = {"mainsnak": _snak(name, value), "type": "statement", "rank": rank}
    if qualifiers:
        statement["qualifiers"] = {key: [_snak(key, each)] for key, each in qualifiers.items()}
    return statement


def _snak(name, value):
    if value is UNKNOWN:
        return {"snaktype": "somevalue", "property": name}
    if isinstance(value, str) and value[0] == "Q" and value[1:].isdigit():
        value = {"entity-type": "item", "numeric-id": int(value[1:]), "id": value}
    return {"snaktype": "value", "property": name, "datavalue": {"value": value}}


def entity(id_, label, *claims, title=None, description=None, language="en", revision=1):
    grouped = {}
    for statement in claims:
        grouped.setdefault(statement["mainsnak"]["property"], []).append(statement)
    return {
        "type": "item",
        "id": id_,
        "labels": {language: {"language": language, "value": label}} if label else [],
        "descriptions": {"en": {"language": "en", "value": description}} if description else [],
        "claims": grouped or [],
        "sitelinks": {"enwiki": {"site": "enwiki", "title": title}} if title else [],
        "lastrevid": revision,
    }


def person(id_, label, handle, *claims, **details):
    handles = [claim("P2002", handle)] if handle else []
    return entity(id_, label, claim("P31", HUMAN), *handles, *claims, **details)


def as_json(entities):
    lines = (json.dumps(each, separators=(",", ":")) for each in entities)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def as_rdf(entities, merges=()):
    """N-Triples as the query service holds them. `merges` are pairs of old and new id."""
    return "".join(rdf_lines(entities, merges))


_WD, _PROP = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/"
_WB, _SCHEMA = "http://wikiba.se/ontology#", "http://schema.org/"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def rdf_lines(entities, merges=()):
    nodes = itertools.count()
    for each in entities:
        for triple in _triples(each, nodes):
            yield " ".join(triple) + " .\n"
    for old, new in merges:
        yield f"<{_WD}{old}> <http://www.w3.org/2002/07/owl#sameAs> <{_WD}{new}> .\n"


def _triples(each, nodes):
    item = f"<{_WD}{each['id']}>"
    yield item, f"<{_SCHEMA}version>", f'"{each.get("lastrevid", 1)}"^^<{_XSD}integer>'
    for key, predicate in (("labels", _LABEL), ("descriptions", f"<{_SCHEMA}description>")):
        for language, term in dict(each.get(key, ())).items():
            yield item, predicate, f"{_literal(term['value'])}@{language}"
    for link in dict(each.get("sitelinks", ())).values():
        page = f"<https://en.wikipedia.org/wiki/{quote(link['title'].replace(' ', '_'))}>"
        yield page, f"<{_SCHEMA}about>", item
        yield page, f"<{_SCHEMA}isPartOf>", "<https://en.wikipedia.org/>"
    for name, statements in dict(each.get("claims", ())).items():
        best = "preferred" if any(s["rank"] == "preferred" for s in statements) else "normal"
        for statement in statements:
            yield from _statement(item, name, statement, statement["rank"] == best, nodes)


def _statement(item, name, statement, is_best, nodes):
    # A statement is named after its item, in either letter case.
    number, owner = next(nodes), item.removeprefix(f"<{_WD}").removesuffix(">")
    node = f"<{_WD}statement/{owner.lower() if number % 2 else owner}-{number}>"
    value = _term(statement["mainsnak"], nodes)
    yield item, f"<{_PROP}{name}>", node
    yield node, f"<{_PROP}statement/{name}>", value
    yield node, f"<{_WB}rank>", f"<{_WB}{statement['rank'].capitalize()}Rank>"
    if is_best:
        yield node, _TYPE, f"<{_WB}BestRank>"
        yield item, f"<{_PROP}direct/{name}>", value
    if value.endswith("dateTime>"):
        time = f"<http://www.wikidata.org/value/v{next(nodes)}>"
        precision = statement["mainsnak"]["datavalue"]["value"]["precision"]
        yield node, f"<{_PROP}statement/value/{name}>", time
        yield time, f"<{_WB}timeValue>", value
        yield time, f"<{_WB}timePrecision>", f'"{precision}"^^<{_XSD}integer>'
    for qualifier, (snak,) in statement.get("qualifiers", {}).items():
        yield node, f"<{_PROP}qualifier/{qualifier}>", _term(snak, nodes)


def _term(snak, nodes):
    if "datavalue" not in snak:
        return f"<http://www.wikidata.org/.well-known/genid/{next(nodes)}>"
    value = snak["datavalue"]["value"]
    if isinstance(value, str):
        return _literal(value)
    if "id" in value:
        return f"<{_WD}{value['id']}>"
    year, rest = int(value["time"][:5]), value["time"][5:].replace("-00", "-01")
    year += year < 0 and value["precision"] >= 9
    return f'"{"-" * (year < 0)}{abs(year):04}{rest}"^^<{_XSD}dateTime>'


def _literal(text):
    return json.dumps(text, ensure_ascii=False)


def page_xml(title, text, revision=1):
    target = text.startswith("#REDIRECT") and text.split("[[")[1].split("]]")[0].split("#")[0]
    return (
        f"<page><title>{escape(title)}</title><ns>0</ns><id>{revision}</id>"
        + (f"<redirect title={quoteattr(target)}/>" if target else "")
        + f"<revision><id>{revision}</id><timestamp>2020-01-01T00:00:00Z</timestamp>"
        "<contributor><ip>127.0.0.1</ip></contributor><model>wikitext</model>"
        f'<format>text/x-wiki</format><text xml:space="preserve">{escape(text)}</text>'
        "</revision></page>\n"
    )


XML_START = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">\n'
XML_END = "</mediawiki>\n"


def as_xml(pages, revision=1):
    """`pages` maps titles to wikitext."""
    return XML_START + "".join(page_xml(*page, revision) for page in pages.items()) + XML_END


def prose(pronoun, times=12):
    return f"{pronoun.capitalize()} sang. " * times
