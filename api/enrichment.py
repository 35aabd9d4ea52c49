"""Filling the store, and checking a set-up before it is left on a schedule."""

# Some types here are imported only for checkers, and these annotations are read at run time.
from __future__ import annotations

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from ..core import defaults
from ..core.choices import Several
from ..core.platforms import MIN_FOLLOWERS
from ..corpus.options import CorpusSource, PathSource, ReadOptions
from ..db.store import Store
from ..enrich.options import (
    EnrichOptions,
    choose_sources,
    duration,
    read_mapping,
    read_properties,
    whole_platforms,
)
from ..enrich.sources.wikimedia import user_agent
from ..enrich.worker import GivenAccounts, RunSummary, sort_accounts, work
from ..services.budget import Pace
from ..services.clock import Clock, Progress

if TYPE_CHECKING:
    from ..enrich.doctor import HealthCheck

logger = logging.getLogger(__name__)


def enrich(
    corpus: CorpusSource | None = None,
    *,
    db: PathSource | None = None,
    reading: ReadOptions | None = None,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikidata_api: str | None = None,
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
    properties: Several = None,
    max_unmatch: float = defaults.MAX_UNMATCH_PERCENT,
    pace: Pace | None = None,
    progress: Progress | None = None,
) -> RunSummary:
    """Queue the corpus's popular accounts, then process all that is pending or stale.

    The arguments are those of ``entourage enrich``. ``all_wikidata`` takes platforms' names; True
    means those in ``reading.platform``. ``properties`` is ``--property``. Bad input raises
    InputError, and a service that stays down EnrichError; whatever was finished by then is kept.
    """
    clock = Clock(None if max_time is None else duration(max_time, "max_time", "seconds"), progress)
    reading = reading or ReadOptions()
    has_input = corpus is not None or bool(all_wikidata)
    named = (sparql_endpoint, wikidata_api, wikipedia_api, wikidata_dump, wikipedia_dump)
    own_properties, drops_properties = read_properties(properties)
    options = EnrichOptions(
        sources=choose_sources(
            contact=contact,
            sparql_endpoint=sparql_endpoint,
            wikidata_api=wikidata_api,
            wikipedia_api=wikipedia_api,
            wikidata_dump=wikidata_dump,
            wikipedia_dump=wikipedia_dump,
            wikipedia=wikipedia,
        ),
        pace=pace or Pace(),
        whole_platforms=whole_platforms(all_wikidata, reading.platform),
        refresh_after=duration(refresh_after, "refresh_after", "days"),
        limit=limit,
        max_unmatch=max_unmatch,
        mapping=None if categories is None else read_mapping(categories, reading.encoding),
        properties=own_properties,
        drops_properties=drops_properties,
        names_work=has_input or any(named) or bool(properties),
    )
    if has_input and options.sources.urls:
        user_agent(options.sources.contact, "requests")
    given = GivenAccounts()
    if corpus is not None:
        from ..corpus.reading import read_corpus

        given = sort_accounts(read_corpus(corpus, reading, lone_table="accounts"), min_followers)
    with Store(db, create=has_input) as store:
        logger.info("Store: %s", store.location)
        return work(store, given, options, clock)


def doctor(
    *,
    db: PathSource | None = None,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikidata_api: str | None = None,
    wikipedia_api: str | None = None,
    bluesky_api: str | None = None,
) -> list[HealthCheck]:
    """Check the store, the contact and each service, and time the real queries on one item."""
    from ..enrich.doctor import IMPATIENT, check_set_up, run_check
    from .collection import check_bluesky, named_bluesky

    sources = choose_sources(
        contact=contact,
        sparql_endpoint=sparql_endpoint,
        wikidata_api=wikidata_api,
        wikipedia_api=wikipedia_api,
    )
    checks = check_set_up(db, sources)
    # Somebody with a query service of their own has not asked for a public one to be contacted.
    if named_bluesky(bluesky_api) or sources.wikidata == defaults.SPARQL_ENDPOINT:
        ask = partial(check_bluesky, bluesky_api, contact, IMPATIENT)
        checks.append(run_check("Bluesky", ask, required=bool(bluesky_api)))
    return checks
