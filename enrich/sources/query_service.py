"""Wikidata's query service, through SPARQLWrapper."""

import gzip
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from http.client import HTTPException, IncompleteRead
from typing import Any, Literal
from urllib.error import HTTPError

import msgspec
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from ...core.errors import ServiceError, option
from ...services.budget import Budget
from ...services.http import (
    Fault,
    Gone,
    Reply,
    TooLarge,
    endpoint_name,
    raise_for_status,
    read_by,
    unreadable,
)
from ...services.service import BatchSize, Service
from . import queries
from .graph import IDS_A_QUERY, GraphSource, Pairs, Query, Solution, pairs_of
from .statements import FactReader
from .wikimedia import advice, user_agent

_WHEN_DOWN = "Try again later. The service may also have moved, as Wikidata's does during 2027."
_THROTTLED_GAP_SECONDS = 61
"""When it is under load, the service allows a client one query a minute."""


class _Term(msgspec.Struct, gc=False):
    type: Literal["uri", "literal", "typed-literal", "bnode"]
    value: str


class _Results(msgspec.Struct):
    bindings: list[dict[str, _Term]]


class _Document(msgspec.Struct):
    results: _Results


class QueryService(GraphSource):
    def __init__(
        self,
        url: str,
        contact: str | None,
        budget: Budget,
        reader: FactReader,
        size_of: Callable[[str], BatchSize] = lambda kind: BatchSize(IDS_A_QUERY),
    ) -> None:
        """`size_of` gives the size to start from, for "facts" and for "classes"."""
        super().__init__(reader, queries.ARTICLE_BY_SITE)
        self.name = endpoint_name(url, "The query service's address")
        self.give_way_at = 0
        """Set while another source can take over. See `Service.in_batches`."""
        self._url, self._contact = url, contact
        self._service = Service(
            self.name,
            budget,
            advice("sparql_endpoint", _WHEN_DOWN),
            longest_gap=_THROTTLED_GAP_SECONDS,
        )
        self._size_of = cache(size_of)

    def select(
        self, query: Query, ids: Sequence[str]
    ) -> Iterator[tuple[Sequence[str], list[Solution] | str]]:
        return self._service.in_batches(
            lambda batch, timeout: self._whole(query(batch), timeout),
            ids,
            self._size_of("classes" if query is queries.concepts else "facts"),
            self._probe,
            give_way_at=self.give_way_at,
        )

    def index_part(
        self, pattern: str, buckets: Sequence[int], size: BatchSize
    ) -> Iterator[tuple[Sequence[int], Pairs]]:
        """The part's pairs in these buckets, in pieces that are each known to be whole."""

        def request(some: Sequence[int], timeout: float) -> Pairs:
            return pairs_of(self._whole(queries.index_part(pattern, some), timeout))

        for some, pairs in self._service.in_batches(request, buckets, size, self._probe):
            if isinstance(pairs, str):
                raise ServiceError(
                    f"{self.name} could not give a whole list of handles, even in "
                    f"{len(queries.BUCKETS)} pieces: {pairs}. Lift its limit, or name another "
                    f"service with {option('sparql_endpoint')}."
                )
            yield some, pairs

    def any_item(self) -> str:
        """The id of some item, which shows that the service holds Wikidata."""
        if rows := self._service.call(self._probe):
            return rows[0]["item"].removeprefix(queries.ENTITY)
        raise ServiceError(
            f"{self.name} answers, but holds none of Wikidata. "
            f"Check {option('sparql_endpoint')} or ENTOURAGE_SPARQL_ENDPOINT."
        )

    def _whole(self, query: str, timeout: float) -> list[Solution]:
        rows = self._rows(query, timeout)
        counts = [row["count"] for row in rows if "count" in row]
        if counts not in ([str(len(rows) - 1)], [queries.UNCOUNTED]):
            raise TooLarge(f"the reply was cut short at {len(rows):,} rows")
        return rows

    def _probe(self, timeout: float) -> list[Solution]:
        return self._rows(queries.ANY_INSTANCE, timeout)

    def _rows(self, query: str, timeout: float) -> list[Solution]:
        reply = self._post(query, timeout)
        raise_for_status(reply)
        try:
            rows: list[Any] = msgspec.json.decode(reply.body, type=_Document).results.bindings
        except ValueError, msgspec.DecodeError:
            raise unreadable(reply) from None
        # Cutting each term down to its text in place keeps a whole index small in memory.
        for row in rows:
            for name, term in row.items():
                row[name] = "" if term.type == "bnode" else term.value
        # Virtuoso answers 200 with what it has, at its row cap or its time limit.
        cap = reply.headers.get("x-sparql-maxrows", "")
        if cap.isdecimal() and len(rows) >= int(cap):
            raise TooLarge(f"the service caps a reply at {int(cap):,} rows")
        if reply.headers.get("x-sql-state") == "S1TAT":
            raise TooLarge("timed out, with part of the result")
        return rows

    def _post(self, query: str, timeout: float) -> Reply:
        client = SPARQLWrapper(
            self._url, returnFormat=JSON, agent=user_agent(self._contact, "SPARQLWrapper")
        )
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setTimeout(max(1, round(timeout)))
        client.addCustomHttpHeader("Accept", "application/sparql-results+json")
        client.addCustomHttpHeader("Accept-Encoding", "gzip")
        client.setQuery(query)
        try:
            return self._exchange(client, time.monotonic() + timeout)
        except (TimeoutError, IncompleteRead, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise TooLarge(f"the reply broke off: {error}") from None
        except (OSError, HTTPException) as error:
            raise Fault(str(getattr(error, "reason", error))) from None

    def _exchange(self, client: SPARQLWrapper, deadline: float) -> Reply:
        response: Any
        try:
            response, body = client.query().response, None
        except HTTPError as error:
            response, body = error, None
        except SPARQLWrapperException as error:
            # For some statuses it raises its own error, whose message has swallowed the body.
            if not isinstance(error.__context__, HTTPError):
                raise
            response, body = error.__context__, str(error).partition("Response:")[2].encode()
        with response:
            if endpoint_name(response.url, "The redirect") != self.name:
                raise Gone(f"moved to {response.url}")
            headers = {name.lower(): value for name, value in response.headers.items()}
            if body is None:
                body = read_by(deadline, response.read1)
                if headers.get("content-encoding") == "gzip":
                    body = gzip.decompress(body)
            return Reply(response.status or 0, headers, body)
