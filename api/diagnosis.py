"""Checking a set-up before it is left on a schedule."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass

from ..corpus.errors import InputError
from ..db.errors import NoStoreError, StoreError
from ..db.store import Store
from ..enrich.clock import Clock
from ..enrich.errors import EnrichError
from ..enrich.settings import Pace
from ..enrich.sources.choice import choose_sources
from ..enrich.sources.operator import user_agent
from ..enrich.sources.query_service import QueryService
from ..enrich.sources.traffic import Traffic
from ..enrich.sources.wikipedia_api import WikipediaApi

_IMPATIENT = Pace(timeout=20, patience=10)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def doctor(
    *,
    db: str | os.PathLike[str] | None = None,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikipedia_api: str | None = None,
) -> list[Check]:
    """Check the store, the contact, and each service by one small request. Nothing is created."""
    traffic = Traffic(_IMPATIENT, Clock(), attempts=1)
    sources = choose_sources(
        traffic.clock, contact=contact, sparql_endpoint=sparql_endpoint, wikipedia_api=wikipedia_api
    )

    def store() -> str:
        try:
            traffic.store = stack.enter_context(Store(db))
        except NoStoreError as absent:
            return f"none yet at {absent.location}; `entourage enrich PATH` creates it"
        with traffic.store.write():
            return f"{traffic.store.location} is up to date and writable"

    def service(kind: type[QueryService | WikipediaApi], url: str) -> str:
        if not agent.ok:
            raise InputError("not asked, for want of a contact")
        with closing(kind(url, sources.contact, traffic)) as source:
            source.check()
            return f"{source.name} answers"

    query_service, wikipedia = sources.urls
    with ExitStack() as stack:
        agent = _check("Contact", lambda: user_agent(sources.contact, "requests"))
        return [
            _check("Store", store),
            agent,
            _check("Query service", lambda: service(QueryService, query_service)),
            _check("Wikipedia", lambda: service(WikipediaApi, wikipedia)),
        ]


def _check(name: str, attempt: Callable[[], str]) -> Check:
    try:
        return Check(name, True, attempt())
    except (InputError, StoreError, EnrichError) as error:
        return Check(name, False, str(error))
