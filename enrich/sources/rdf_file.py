"""Wikidata's RDF in a file, loaded through rdflib into a temporary graph on disk."""

import logging
import tempfile
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import Any

import pyoxigraph
from oxrdflib import OxigraphStore
from rdflib import BNode, Graph, URIRef

from ...core.errors import InputError, writing_to
from ...core.platforms import Platform
from . import queries
from .dump_file import RDF_PARSERS, DumpFile
from .graph import IDS_A_QUERY, GraphSource, Query, Solution, join_index, pairs_of
from .protocols import HandleList
from .statements import FactReader

logger = logging.getLogger(__name__)
# rdflib logs a traceback for each date that Python cannot hold. Only the text is read here.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)

_GRAPH = "urn:entourage:dump"


class RdfFile(GraphSource):
    is_file = True

    def __init__(self, file: DumpFile, reader: FactReader) -> None:
        super().__init__(reader, queries.ARTICLE_BY_ADDRESS)
        self.name = file.name
        self._file = file
        self._folder = tempfile.TemporaryDirectory(prefix="entourage-", ignore_cleanup_errors=True)

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        """A graph answers anything at any time."""

    def listings(self, platform: Platform) -> HandleList:
        return join_index(
            platform, lambda part: pairs_of(_rows(self._graph, queries.index_part(part)))
        )

    def select(
        self, query: Query, ids: Sequence[str]
    ) -> Iterator[tuple[Sequence[str], list[Solution]]]:
        for batch in batched(ids, IDS_A_QUERY, strict=False):
            yield batch, _rows(self._graph, query(batch))

    def close(self) -> None:
        vars(self).pop("_graph", None)
        self._folder.cleanup()

    @cached_property
    @writing_to()
    def _graph(self) -> Graph:
        store = pyoxigraph.Store(f"{self._folder.name}/graph")
        graph = Graph(OxigraphStore(store=store), URIRef(_GRAPH))
        try:
            with self._file.open() as stream:
                graph.parse(stream, format=RDF_PARSERS[self._file.format], transactional=False)
        except SyntaxError:
            # Wikidata's own RDF has held invalid IRIs. Only this slower reading gets past them.
            store.clear()
            store.bulk_extend(self._valid_triples())
        if not _rows(graph, queries.ANY_STATEMENT):
            raise InputError(
                f"{self._file.path} has none of Wikidata's full statements. The truthy dump will "
                "not do: it cannot tell a century from a year, or a former handle from a current "
                "one. Use the JSON dump or the full RDF."
            )
        return graph

    def _valid_triples(self) -> Iterator[pyoxigraph.Quad]:
        rdf_format = pyoxigraph.RdfFormat.from_extension(self._file.format)
        graph, skipped = pyoxigraph.NamedNode(_GRAPH), 0
        with self._file.open() as stream:
            quads = pyoxigraph.parse(stream, rdf_format, lenient=True)
            while True:
                try:
                    quad = next(quads)
                except StopIteration:
                    break
                except SyntaxError as error:
                    # Even a lenient parser stops at a backslash in an IRI, but can then go on.
                    if "escape character" not in error.msg:
                        raise self._file.damaged(error.msg, error.lineno) from None
                    quad = None
                if quad and all(map(_is_valid, quad.triple)):
                    yield pyoxigraph.Quad(quad.subject, quad.predicate, quad.object, graph)
                else:
                    skipped += 1
        if skipped:
            logger.warning("%s: triples skipped for an invalid IRI: %d", self._file.path, skipped)


def _is_valid(term: object) -> bool:
    try:
        return not isinstance(term, pyoxigraph.NamedNode) or bool(pyoxigraph.NamedNode(term.value))
    except ValueError:
        return False


def _rows(graph: Graph, query: str) -> list[Solution]:
    """A blank node is an unknown value, and reads as empty text."""
    result: Any = graph.query(query)
    return [
        {
            str(name): "" if isinstance(term, BNode) else str(term)
            for name, term in solution.items()
            if term is not None
        }
        for solution in result.bindings
    ]
