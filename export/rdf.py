"""Celebrities as RDF: statements about Wikidata's own items, written a subject at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rdflib import RDF, RDFS, XSD, Graph, Literal, Namespace, URIRef

from .atomic import atomic_path

WIKIDATA = Namespace("http://www.wikidata.org/entity/")
SCHEMA = Namespace("http://schema.org/")
ENTOURAGE = Namespace("urn:entourage:")
_WIKIPEDIA = Namespace("https://en.wikipedia.org/wiki/")
_PREFIXES = {
    "wd": WIKIDATA,
    "schema": SCHEMA,
    "entourage": ENTOURAGE,
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": XSD,
}
_CLASSES = {"person": "Person", "group": "Organization", "organisation": "Organization"}
_STANDARD_PREDICATES = {"name": RDFS.label, "description": SCHEMA.description}


def write_rdf(celebrities: Iterable[Mapping[str, Any]], path: str | os.PathLike[str]) -> int:
    """Write Turtle or N-Triples, and return the number of celebrities.

    rdflib spells each term. Its serialisers would want the whole graph in memory.
    """
    turtle = Path(path).suffix.lower() == ".ttl"
    prefixes = _PREFIXES if turtle else {}
    graph = Graph(bind_namespaces="none")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    names = graph.namespace_manager if turtle else None

    @lru_cache(maxsize=10_000)
    def spelled(value: Any) -> str:
        if isinstance(value, URIRef):
            return value.n3(None if value in _WIKIPEDIA else names)
        if isinstance(value, str):
            # rdflib would use Turtle's long quotes for a line break, and N-Triples has none.
            value = value.replace("\n", " ")
        return Literal(value).n3(names)

    count = 0
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())
        for celebrity in celebrities:
            count += 1
            pairs = [f"{spelled(verb)} {spelled(value)}" for verb, value in _statements(celebrity)]
            if turtle:
                file.write(f"\nwd:{celebrity['wikidata']} " + " ;\n    ".join(pairs) + " .\n")
            else:
                subject = WIKIDATA[celebrity["wikidata"]].n3()
                file.writelines(f"{subject} {pair} .\n" for pair in pairs)
    return count


def _statements(celebrity: Mapping[str, Any]) -> Iterator[tuple[URIRef, Any]]:
    yield RDF.type, _class(celebrity["kind"])
    for column, value in celebrity.items():
        if value is None or column == "wikidata":
            continue
        if column == "handles":
            yield from ((_predicate("account"), handle) for handle in value.split("; "))
        elif column == "wikipedia_title":
            yield SCHEMA.subjectOf, _WIKIPEDIA[quote(value.replace(" ", "_"), safe=";@$!*(),/~:")]
        else:
            yield _predicate(column), value


@cache
def _class(kind: str) -> URIRef:
    return SCHEMA[_CLASSES.get(kind, "Thing")]


@cache
def _predicate(column: str) -> URIRef:
    return _STANDARD_PREDICATES.get(column) or ENTOURAGE[column]
