"""Wikidata's RDF in a file, loaded through rdflib into a temporary graph on disk."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from rdflib import BNode, Graph

from ...core.errors import InputError
from ...db.statements import chunks
from . import queries
from .dump_file import RDF_PARSERS, DumpFile
from .graph import GraphSource, Row, T

# rdflib logs a traceback for each date that Python cannot hold. Only the text is read here.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class RdfFile(GraphSource):
    is_file = True

    def __init__(self, file: DumpFile) -> None:
        self.name = file.name
        self._file = file
        self._folder = tempfile.TemporaryDirectory(prefix="entourage-", ignore_cleanup_errors=True)

    def select(
        self, query: Callable[[Sequence[T]], str], over: Sequence[T], size: int
    ) -> Iterator[tuple[Sequence[T], list[Row]]]:
        for batch in chunks(over, size):
            yield batch, _rows(self._graph, query(batch))

    def close(self) -> None:
        vars(self).pop("_graph", None)
        self._folder.cleanup()

    @cached_property
    def _graph(self) -> Graph:
        graph = Graph(store="Oxigraph")
        graph.open(f"{self._folder.name}/graph", create=True)
        with self._file.open() as stream:
            try:
                graph.parse(stream, format=RDF_PARSERS[self._file.format], transactional=False)
            except SyntaxError as error:
                raise self._file.damaged(error.msg, error.lineno) from None
        if not _rows(graph, queries.ANY_STATEMENT):
            raise InputError(
                f"{self._file.path} has none of Wikidata's full statements. The truthy dump will "
                "not do: it cannot tell a century from a year, or a former handle from a current "
                "one. Use the JSON dump or the full RDF."
            )
        return graph


def _rows(graph: Graph, query: str) -> list[Row]:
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
