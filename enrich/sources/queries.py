"""Plain SPARQL 1.1, which runs alike on Blazegraph, QLever, Oxigraph and Virtuoso.

The shapes matter on a graph of billions of triples. Ids are bound by a bare VALUES in every branch
of a union: given them in a subquery, Blazegraph scans each pattern of the whole graph first. The
index is asked for in patterns of one or two triples, because a join to rank and qualifiers would
not fit the service's minute. Only property and item ids are ever written into a query.

One more branch of each union gives a row that binds ?count, to show that the reply is whole. It is
part of the query because a second one would see a graph edited since, and wait its own turn.
"""

import re
from collections.abc import Sequence

from ...core.platforms import PLATFORMS
from .entity import (
    DATE_FIELDS,
    END_TIME,
    GENDER,
    INSTANCE_OF,
    ITEM_FIELDS,
    LABEL_LANGUAGES,
    START_TIME,
    SUBCLASS_OF,
)

ENTITY = "http://www.wikidata.org/entity/"
LEVELS = 3
"""How many generations of classes one query describes."""
BUCKETS = range(0, 256, 4)
"""A part of the index splits by the first byte of a hash of the statement, which misses none."""
UNCOUNTED = "uncounted"
"""The ?count of a query that would cost twice as much if it counted its rows."""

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

ANY_INSTANCE = f"{_PREFIXES}SELECT ?item WHERE {{ ?item wdt:{INSTANCE_OF} ?class }} LIMIT 1"
ANY_STATEMENT = f"{_PREFIXES}SELECT ?rank WHERE {{ ?statement wikibase:rank ?rank }} LIMIT 1"

ARTICLE_BY_SITE = "?value schema:about ?item ; schema:isPartOf <https://en.wikipedia.org/> ."
ARTICLE_BY_ADDRESS = (
    '?value schema:about ?item . FILTER(CONTAINS(STR(?value), "://en.wikipedia.org/wiki/"))'
)
"""For extracts, since WDumper does not say which site an article is part of."""


def values(name: str) -> str:
    """A part of the index. Like the next three, it pairs each ?statement with a ?value."""
    return f"?statement ps:{name} ?value ."


def qualifiers(name: str, qualifier: str) -> str:
    return f"?statement ps:{name} ?main . ?statement pq:{qualifier} ?value ."


def deprecated(name: str) -> str:
    return f"?statement wikibase:rank wikibase:DeprecatedRank . {values(name)}"


def owners(name: str) -> str:
    return f"?value p:{name} ?statement ."


def index_part(pattern: str, buckets: Sequence[int] = BUCKETS) -> str:
    """Only a pattern of one triple is counted, so that no query has more than two."""
    is_one_triple = pattern.count(" .") == 1
    if len(buckets) < len(BUCKETS):
        byte, last = "SUBSTR(MD5(STR(?statement)), 1, 2)", buckets[-1] + BUCKETS.step - 1
        pattern += f' FILTER({byte} >= "{buckets[0]:02x}" && {byte} <= "{last:02x}")'
    return _union("?statement ?value", [pattern], counted=is_one_triple)


def facts(ids: Sequence[str], properties: Sequence[str], article: str) -> str:
    """A row a value, so that an item's values never multiply one another."""
    items = _values("item", ids)
    best = dict.fromkeys([*ITEM_FIELDS, *properties])
    plain = [*(f"wdt:{name}" for name in best), "schema:version", "owl:sameAs"]
    # The handles' statements tell that an item exists even when nothing else is known of it.
    any_handle = "|".join(f"p:{platform.handle_property}" for platform in PLATFORMS.values())
    dates = (
        f"?item p:{name} ?statement . ?statement a wikibase:BestRank ; psv:{name} ?time . "
        "?time wikibase:timeValue ?value ; wikibase:timePrecision ?detail . "
        f"BIND(p:{name} AS ?property)"
        for name in DATE_FIELDS
    )
    # `wdt:` has told which values rank best, so the whole relation of ranks is never joined.
    dated = (
        f"?item p:{name} ?statement . ?statement ps:{name} ?value . "
        "FILTER NOT EXISTS { ?statement wikibase:rank wikibase:DeprecatedRank } "
        f"OPTIONAL {{ ?statement pq:{START_TIME} ?start }} "
        f"OPTIONAL {{ ?statement pq:{END_TIME} ?detail }} BIND(ps:{name} AS ?property)"
        for name in properties
    )
    branches = [
        *(f"?item {name} ?value . BIND({name} AS ?property)" for name in plain),
        f"?item {any_handle} ?value . BIND(wikibase:Statement AS ?property)",
        f"{_term('?item', 'rdfs:label')} BIND(rdfs:label AS ?property)",
        f"{_term('?item', 'schema:description')} BIND(schema:description AS ?property)",
        f"{article} BIND(schema:about AS ?property)",
        # The dumps put the revision on a node of its own; the service moves it to the item.
        "?data schema:about ?item ; schema:version ?value . BIND(schema:version AS ?property)",
        *dates,
        *dated,
        f"?item p:{GENDER} ?statement . ?statement a wikibase:BestRank ; ps:{GENDER} ?value . "
        f"OPTIONAL {{ ?statement pq:{END_TIME} ?detail }} BIND(p:{GENDER} AS ?property)",
    ]
    return _union("?item ?property ?value ?detail ?start", [f"{items} {each}" for each in branches])


def concepts(ids: Sequence[str]) -> str:
    """Labels and parents, by paths of fixed length: an open-ended one times out."""
    branches = []
    for level in range(LEVELS):
        start = _values("item", ids)
        if level:
            path = "/".join([f"wdt:{SUBCLASS_OF}"] * level)
            start = f"{_values('start', ids)} ?start {path} ?item ."
        branches += [
            f"{start} ?item wdt:{SUBCLASS_OF} ?parent",
            f"{start} {_term('?item', 'rdfs:label')}",
        ]
    return _union("DISTINCT ?item ?parent ?value ?detail", branches)


def _union(selected: str, branches: Sequence[str], *, counted: bool = False) -> str:
    union = "\n  UNION ".join(f"{{ {branch} }}" for branch in branches)
    start = f"{_PREFIXES}SELECT {selected} ?count WHERE {{\n  {union}\n  UNION"
    if counted:
        return f"{start} {{ SELECT (COUNT(*) AS ?count) WHERE {{ {union} }} }}\n}}"
    # Unbound values sort first, so this is the first row that a cap takes away.
    return f'{start} {{ BIND("{UNCOUNTED}" AS ?count) }}\n}} ORDER BY ?count'


def _term(subject: str, predicate: str) -> str:
    wanted = " || ".join(f'LANG(?value) = "{language}"' for language in LABEL_LANGUAGES)
    return f"{subject} {predicate} ?value . FILTER({wanted}) BIND(LANG(?value) AS ?detail)"


def _values(variable: str, ids: Sequence[str]) -> str:
    terms = " ".join(f"wd:{id_}" for id_ in ids)
    if not re.fullmatch(r"(wd:Q\d+ ?)+", terms):
        raise ValueError(f"Not item ids: {terms}")
    return f"VALUES ?{variable} {{ {terms} }}"
