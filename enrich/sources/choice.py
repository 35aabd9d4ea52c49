"""From what the operator named to the sources of a run. Each source's libraries load on use."""

import os
from dataclasses import dataclass

from ...core import defaults
from ...core.errors import InputError
from ...corpus.options import PathSource
from .. import settings
from ..clock import Clock
from .dump_file import RDF_PARSERS, DumpFile
from .operator import endpoint_name, is_wikimedia, user_agent
from .protocols import WikidataSource, WikipediaSource
from .traffic import Traffic


@dataclass(frozen=True)
class Sources:
    """Exactly one for Wikidata, and at most one for Wikipedia: a URL or a file."""

    wikidata: str | DumpFile
    wikipedia: str | DumpFile | None
    contact: str | None

    @property
    def urls(self) -> list[str]:
        return [each for each in (self.wikidata, self.wikipedia) if isinstance(each, str)]

    def check_contact(self) -> None:
        if self.urls:
            user_agent(self.contact, "requests")

    def check_pace(self, pace: settings.Pace) -> None:
        too_fast = pace.requests_per_minute > defaults.REQUESTS_PER_MINUTE
        if pace.requests_per_minute < 1 or (too_fast and any(map(is_wikimedia, self.urls))):
            raise InputError(
                f"--requests-per-minute must be from 1 to {defaults.REQUESTS_PER_MINUTE}, which is "
                "Wikimedia's limit. More is only for servers of your own."
            )

    def open_wikidata(self, traffic: Traffic) -> WikidataSource:
        if isinstance(self.wikidata, str):
            from .query_service import QueryService

            return QueryService(self.wikidata, self.contact, traffic)
        if self.wikidata.format in RDF_PARSERS:
            from .rdf_file import RdfFile

            return RdfFile(self.wikidata)
        from .json_dump import JsonDump

        return JsonDump(self.wikidata)

    def open_wikipedia(self, traffic: Traffic) -> WikipediaSource | None:
        if isinstance(self.wikipedia, str):
            from .wikipedia_api import WikipediaApi

            return WikipediaApi(self.wikipedia, self.contact, traffic)
        from .wikipedia_dump import WikipediaDump

        return self.wikipedia and WikipediaDump(self.wikipedia, traffic.clock)


def choose_sources(
    clock: Clock,
    *,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikipedia_api: str | None = None,
    wikidata_dump: PathSource | None = None,
    wikipedia_dump: PathSource | None = None,
    wikipedia: bool = True,
) -> Sources:
    """With a Wikidata dump, only a service named outright is used: the environment's are not."""
    if wikidata_dump and sparql_endpoint:
        raise InputError("Give --wikidata-dump or --sparql-endpoint, not both.")
    if wikipedia_dump and wikipedia_api:
        raise InputError("Give --wikipedia-dump or --wikipedia-api, not both.")
    if not wikidata_dump:
        sparql_endpoint = sparql_endpoint or _setting("SPARQL_ENDPOINT")
        wikipedia_api = wikipedia_api or _setting("WIKIPEDIA_API")
    return Sources(
        DumpFile(wikidata_dump, clock)
        if wikidata_dump
        else _url(sparql_endpoint, "--sparql-endpoint"),
        _wikipedia(clock, wikipedia_dump, wikipedia_api) if wikipedia else None,
        contact or os.environ.get("ENTOURAGE_CONTACT"),
    )


def _wikipedia(clock: Clock, dump: PathSource | None, api: str | None) -> str | DumpFile | None:
    if dump:
        return DumpFile(dump, clock)
    return _url(api, "--wikipedia-api") if api else None


def _url(url: str | None, option: str) -> str:
    endpoint_name(url or "", option)
    return url or ""


def _setting(name: str) -> str:
    return os.environ.get(f"ENTOURAGE_{name}") or getattr(defaults, name)
