"""Plain SPARQL 1.1, which runs alike on Blazegraph, QLever and Oxigraph.

Every branch of a union repeats its VALUES: not every engine pushes them down, and one that does not
scans the whole graph. Only property and item ids are ever written into a query.
"""

import re
from collections.abc import Sequence

from ...core.platforms import PLATFORMS, Platform
from .properties import (
    DATE_FIELDS,
    END_TIME,
    FOLLOWERS,
    INSTANCE_OF,
    ITEM_FIELDS,
    LABEL_LANGUAGES,
    SUBCLASS_OF,
)

ENTITY = "http://www.wikidata.org/entity/"
ENGLISH_WIKIPEDIA = "https://en.wikipedia.org/"
LEVELS = 3
"""How many generations of classes one query describes."""
PARTS = range(0, 256, 4)
"""The index splits by the first byte of a hash of the item's id, which leaves no handle out."""

_PREFIXES = f"""\
PREFIX wd: <{ENTITY}>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX schema: <http://schema.org/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
"""
_NOT_DEPRECATED = "?statement wikibase:rank ?rank . FILTER(?rank != wikibase:DeprecatedRank)"

ANY_INSTANCE = f"{_PREFIXES}SELECT ?item WHERE {{ ?item wdt:{INSTANCE_OF} ?class }} LIMIT 1"
ANY_STATEMENT = f"{_PREFIXES}SELECT ?rank WHERE {{ ?statement wikibase:rank ?rank }} LIMIT 1"


def handles(platform: Platform, parts: Sequence[int]) -> str:
    handle = platform.handle_property
    own_id = platform.id_property and f"OPTIONAL {{ ?statement pq:{platform.id_property} ?id }}"
    return f"""{_PREFIXES}SELECT ?item ?handle {"?id" if own_id else ""} ?end WHERE {{
  ?item p:{handle} ?statement . ?statement ps:{handle} ?handle . {_NOT_DEPRECATED}
  {own_id or ""} OPTIONAL {{ ?statement pq:{END_TIME} ?end }} {_within(parts)}
}}"""


def follower_ids(platform: Platform, parts: Sequence[int]) -> str:
    """Oxigraph joins in the order written, and the qualifier alone is on every handle too."""
    return f"""{_PREFIXES}SELECT DISTINCT ?item ?id WHERE {{
  ?item p:{FOLLOWERS} ?statement . ?statement pq:{platform.id_property} ?id . {_NOT_DEPRECATED}
  {_within(parts)}
}}"""


def _within(parts: Sequence[int]) -> str:
    if len(parts) == len(PARTS):
        return ""
    prefix = "SUBSTR(MD5(STR(?item)), 1, 2)"
    return f'FILTER({prefix} >= "{parts[0]:02x}" && {prefix} <= "{parts[-1] + PARTS.step - 1:02x}")'


def facts(ids: Sequence[str]) -> str:
    """A row a value, so that an item's values never multiply one another."""
    items = _values("item", ids)
    plain = [*(f"wdt:{name}" for name in ITEM_FIELDS), "schema:version", "owl:sameAs"]
    # The handles' statements tell that an item exists even when nothing else is known of it.
    any_handle = "|".join(f"p:{platform.handle_property}" for platform in PLATFORMS.values())
    dates = (
        f"?item p:{name} ?statement . ?statement a wikibase:BestRank ; psv:{name} ?time . "
        "?time wikibase:timeValue ?value ; wikibase:timePrecision ?detail . "
        f"BIND(p:{name} AS ?property)"
        for name in DATE_FIELDS
    )
    branches = [
        *(f"?item {name} ?value . BIND({name} AS ?property)" for name in plain),
        f"?item {any_handle} ?value . BIND(wikibase:Statement AS ?property)",
        f"{_term('?item', 'rdfs:label')} BIND(rdfs:label AS ?property)",
        f"{_term('?item', 'schema:description')} BIND(schema:description AS ?property)",
        f"?value schema:about ?item ; schema:isPartOf <{ENGLISH_WIKIPEDIA}> . "
        "BIND(schema:about AS ?property)",
        # The dumps put the revision on a node of its own; the service moves it to the item.
        "?data schema:about ?item ; schema:version ?value . BIND(schema:version AS ?property)",
        *dates,
    ]
    union = "\n  UNION ".join(f"{{ {items} {branch} }}" for branch in branches)
    return f"{_PREFIXES}SELECT ?item ?property ?value ?detail WHERE {{\n  {union}\n}}"


def concepts(ids: Sequence[str]) -> str:
    """Labels and parents, by paths of fixed length: an open-ended one times out."""
    branches = []
    for level in range(LEVELS):
        start = _values("item", ids)
        if level:
            path = "/".join([f"wdt:{SUBCLASS_OF}"] * level)
            start = f"{_values('start', ids)} ?start {path} ?item ."
        branches += [
            f"{{ {start} ?item wdt:{SUBCLASS_OF} ?parent }}",
            f"{{ {start} {_term('?item', 'rdfs:label')} }}",
        ]
    union = "\n  UNION ".join(branches)
    return f"{_PREFIXES}SELECT DISTINCT ?item ?parent ?value ?detail WHERE {{\n  {union}\n}}"


def _term(subject: str, predicate: str) -> str:
    wanted = " || ".join(f'LANG(?value) = "{language}"' for language in LABEL_LANGUAGES)
    return f"{subject} {predicate} ?value . FILTER({wanted}) BIND(LANG(?value) AS ?detail)"


def _values(variable: str, ids: Sequence[str]) -> str:
    terms = " ".join(f"wd:{id_}" for id_ in ids)
    if not re.fullmatch(r"(wd:Q\d+ ?)+", terms):
        raise ValueError(f"Not item ids: {terms}")
    # Blazegraph orders joins as if a bare VALUES bound nothing, but runs a limited subquery first.
    return f"{{ SELECT ?{variable} WHERE {{ VALUES ?{variable} {{ {terms} }} }} LIMIT {len(ids)} }}"
