"""Wikidata's query service, through SPARQLWrapper."""

import gzip
import json
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from http.client import HTTPException, IncompleteRead
from typing import Any
from urllib.error import HTTPError

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from ...core.errors import EnrichError
from ...core.platforms import Platform
from ...core.records import Listing
from . import queries
from .faults import Fault, Gone, Reply, TooMuch, raise_for_status, read_by, unreadable
from .graph import GraphSource, Row, T
from .operator import endpoint_name, user_agent
from .service import Service
from .traffic import Traffic

_ADVICE = (
    "The next run carries on from here. If the query service has moved, as Wikidata's does during "
    "2027, give its new address with --sparql-endpoint or ENTOURAGE_SPARQL_ENDPOINT."
)


class QueryService(GraphSource):
    is_file = False

    def __init__(self, url: str, contact: str | None, traffic: Traffic) -> None:
        self.name = endpoint_name(url, "--sparql-endpoint")
        self._url, self._contact = url, contact
        self._service = Service(self.name, _ADVICE, traffic)

    def select(
        self, query: Callable[[Sequence[T]], str], over: Sequence[T], size: int
    ) -> Iterator[tuple[Sequence[T], list[Row] | str]]:
        return self._service.in_batches(
            lambda batch, timeout: self._rows(query(batch), timeout), over, size, self._probe
        )

    def listings(self, platform: Platform) -> list[Listing]:
        listings = super().listings(platform)
        if not listings:
            self.check()
        return listings

    def check(self) -> None:
        if not self._service.call(self._probe):
            raise EnrichError(
                f"{self.name} answers, but holds none of Wikidata. "
                "Check --sparql-endpoint or ENTOURAGE_SPARQL_ENDPOINT."
            )

    def close(self) -> None:
        """SPARQLWrapper keeps no connection open."""

    def _probe(self, timeout: float) -> list[Row]:
        return self._rows(queries.ANY_INSTANCE, timeout)

    def _rows(self, query: str, timeout: float) -> list[Row]:
        reply = self._post(query, timeout)
        raise_for_status(reply)
        try:
            # Cutting each term down to its text while parsing keeps a whole index small in memory.
            rows = json.loads(reply.body, object_hook=_text_of_term)["results"]["bindings"]
        except (ValueError, KeyError, TypeError):
            raise unreadable(reply) from None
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
            raise TooMuch(f"the reply broke off: {error}") from None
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


def _text_of_term(fields: dict[str, Any]) -> Any:
    if "type" not in fields:
        return fields
    return "" if fields["type"] == "bnode" else fields["value"]
