"""Filling the store, and checking a set-up before it is left on a schedule."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ..core import defaults
from ..core.errors import EnrichError, InputError, NoStoreError, StoreError
from ..core.platforms import DEFAULT_PLATFORM, MIN_FOLLOWERS, platform_named
from ..corpus.options import CorpusSource, PathSource, ReadOptions
from ..db.store import Store
from ..enrich import settings
from ..enrich.clock import Clock, Progress
from ..enrich.job import Job
from ..enrich.rules.categories import Categories
from ..enrich.run import Orders, Summary, run
from ..enrich.safeguard import Safeguard
from ..enrich.selection import Selection, select_accounts
from ..enrich.settings import Pace, duration
from ..enrich.sources.choice import choose_sources
from ..enrich.sources.operator import user_agent
from ..enrich.sources.query_service import QueryService
from ..enrich.sources.traffic import Traffic
from ..enrich.sources.wikipedia_api import WikipediaApi

logger = logging.getLogger(__name__)


def enrich(
    corpus: CorpusSource | None = None,
    *,
    db: PathSource | None = None,
    reading: ReadOptions | None = None,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikipedia_api: str | None = None,
    wikidata_dump: PathSource | None = None,
    wikipedia_dump: PathSource | None = None,
    wikipedia: bool = True,
    min_followers: int = MIN_FOLLOWERS,
    all_wikidata: bool | Sequence[str] = False,
    refresh_after: timedelta | str = defaults.REFRESH_AFTER,
    limit: int | None = None,
    max_time: timedelta | str | None = None,
    categories: PathSource | None = None,
    max_unmatch: float = defaults.MAX_UNMATCH_PERCENT,
    pace: Pace | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Queue the corpus's popular accounts, then work off all that is pending or stale.

    The arguments are those of ``entourage enrich``. ``all_wikidata`` takes platforms' names; True
    means those in ``reading.platform``. Bad input raises InputError, and a service that stays down
    EnrichError; whatever was finished by then is kept.
    """
    period = duration(refresh_after, "--refresh-after", "days")
    clock = Clock(
        None if max_time is None else duration(max_time, "--max-time", "seconds"), progress
    )
    pace, reading = pace or Pace(), reading or ReadOptions()
    sources = choose_sources(
        clock,
        contact=contact,
        sparql_endpoint=sparql_endpoint,
        wikipedia_api=wikipedia_api,
        wikidata_dump=wikidata_dump,
        wikipedia_dump=wikipedia_dump,
        wikipedia=wikipedia,
    )
    sources.check_pace(pace)
    platforms = _whole_platforms(all_wikidata, reading)
    mapping = None if categories is None else _mapping(categories, reading.encoding)
    has_input = corpus is not None or bool(platforms)
    if has_input:
        sources.check_contact()
    selection = Selection() if corpus is None else _selection(corpus, reading, min_followers)

    with ExitStack() as stack:
        store = stack.enter_context(Store(db, create=has_input))
        logger.info("Store: %s", store.location)
        traffic = Traffic(pace, clock, store)
        wikidata = stack.enter_context(closing(sources.open_wikidata(traffic)))
        if articles := sources.open_wikipedia(traffic):
            stack.callback(articles.close)
        safeguard = Safeguard(wikidata.name, max_unmatch)
        job = Job(store, wikidata, articles, clock, period, safeguard, limit, traffic.tally)
        named = any((has_input, sparql_endpoint, wikipedia_api, wikidata_dump, wikipedia_dump))
        return run(job, Orders(selection, platforms, mapping, names_work=named))


def _selection(corpus: CorpusSource, reading: ReadOptions, min_followers: int) -> Selection:
    from ..corpus.reading import read_corpus

    return select_accounts(read_corpus(corpus, reading, lone_table="accounts"), min_followers)


def _whole_platforms(asked: bool | Sequence[str], reading: ReadOptions) -> list[str]:
    if asked is True:
        if not reading.platform:
            logger.info("No --platform given: assuming %s", DEFAULT_PLATFORM)
        asked = reading.platform or DEFAULT_PLATFORM
    names = asked.split(",") if isinstance(asked, str) else asked or ()
    return sorted({platform_named(name).name for name in names})


def _mapping(path: PathSource, encoding: str) -> str:
    if path == settings.SHIPPED_CATEGORIES:
        return ""
    try:
        text = Path(path).read_text(encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}: {error}. Name its encoding with --encoding.") from None
    Categories.parse(text, os.fspath(path))
    return text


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
