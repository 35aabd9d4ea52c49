"""Celebrities as RDF: statements about Wikidata's own items, written a subject at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rdflib import RDF, RDFS, XSD, Graph, Literal, Namespace, URIRef

from ..core.attributes import AFFILIATIONS, SEPARATOR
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
_STANDARD_PREDICATES = {
    "name": RDFS.label,
    "description": SCHEMA.description,
    "type": RDF.type,
    "wikipedia_title": SCHEMA.subjectOf,
}


def write_rdf(celebrities: Iterable[Mapping[str, Any]], path: str | os.PathLike[str]) -> int:
    """Write Turtle or N-Triples, and return the number of celebrities.

    rdflib spells each term. Its serialisers would want the whole graph in memory.
    """
    turtle = Path(path).suffix.lower() == ".ttl"
    prefixes = _PREFIXES if turtle else {}
    spelling = _Spelling(prefixes)
    count = 0
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())
        for celebrity in celebrities:
            count += 1
            pairs = spelling.statements(celebrity)
            if turtle:
                file.write(f"\nwd:{celebrity['wikidata']} " + " ;\n    ".join(pairs) + " .\n")
            else:
                subject = WIKIDATA[celebrity["wikidata"]].n3()
                file.writelines(f"{subject} {pair} .\n" for pair in pairs)
    return count


class _Spelling:
    """Most values recur, and rdflib is slow to make a term, so the latest are remembered."""

    def __init__(self, prefixes: Mapping[str, Any]) -> None:
        graph = Graph(bind_namespaces="none")
        for prefix, namespace in prefixes.items():
            graph.bind(prefix, namespace)
        self._names = graph.namespace_manager if prefixes else None
        self._statement = lru_cache(maxsize=10_000)(self._spell)
        self._predicate = cache(lambda column: _predicate(column).n3(self._names))

    def statements(self, celebrity: Mapping[str, Any]) -> Iterator[str]:
        """Each as a predicate and an object."""
        yield self._statement("type", celebrity["kind"])
        for column, value in celebrity.items():
            if value is None or column == "wikidata":
                continue
            if column == "handles":
                yield from (self._statement("account", handle) for handle in value.split(SEPARATOR))
            elif column in AFFILIATIONS:
                yield from (self._statement(column, name) for name in value.split(SEPARATOR))
            else:
                yield self._statement(column, value)

    def _spell(self, column: str, value: Any) -> str:
        return f"{self._predicate(column)} {self._object(column, value)}"

    def _object(self, column: str, value: Any) -> str:
        if column == "type":
            return SCHEMA[_CLASSES.get(value, "Thing")].n3(self._names)
        if column == "wikipedia_title":
            return _WIKIPEDIA[quote(value.replace(" ", "_"), safe=";@$!*(),/~:")].n3()
        if isinstance(value, str):
            # rdflib would use Turtle's long quotes for a line break, and N-Triples has none.
            value = value.replace("\n", " ")
        return Literal(value).n3(self._names)


def _predicate(column: str) -> URIRef:
    return _STANDARD_PREDICATES.get(column) or ENTOURAGE[column]
