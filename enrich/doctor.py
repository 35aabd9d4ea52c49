"""Checking a set-up before it is left on a schedule."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from ..core.errors import InputError, NoStoreError, ServiceError, StoreError
from ..corpus.options import PathSource
from ..db.store import Store
from ..services.budget import Budget, Pace
from ..services.clock import Clock
from .options import SourceOptions
from .run import StoredBudget
from .sources.live import EntityApi
from .sources.query_service import QueryService
from .sources.statements import FactReader
from .sources.wikimedia import user_agent
from .sources.wikipedia_api import WikipediaApi

IMPATIENT = Pace(timeout=20, patience=10, attempts=1)
_WELL_KNOWN_ITEM = "Q42"


@dataclass(frozen=True)
class HealthCheck:
    name: str
    ok: bool
    detail: str
    required: bool = True
    """Whether a run fails without it."""


def check_set_up(db: PathSource | None, sources: SourceOptions) -> list[HealthCheck]:
    budget = Budget(IMPATIENT, Clock())

    def store() -> str:
        nonlocal budget
        try:
            opened = stack.enter_context(Store(db))
        except NoStoreError as absent:
            return f"none yet at {absent.location}; `entourage enrich PATH` creates it"
        with opened.write():
            budget = StoredBudget(budget.pace, budget.clock, opened)
            return f"{opened.location} is up to date and writable"

    def contact() -> str | None:
        if not agent.ok:
            raise InputError("not asked, for want of a contact")
        return sources.contact

    def query_service() -> str:
        service = QueryService(str(sources.wikidata), contact(), budget, FactReader())
        return _time_queries(service, budget.clock)

    def action_api(kind: Callable[..., EntityApi | WikipediaApi], url: object) -> str:
        with closing(kind(str(url), contact(), budget)) as api:
            api.service.call(api.probe)
            return f"{api.name} answers"

    with ExitStack() as stack:
        agent = run_check("Contact", lambda: user_agent(sources.contact, "requests"))
        checks = [
            run_check("Store", store),
            agent,
            run_check("Query service", query_service),
            run_check("Wikipedia", lambda: action_api(WikipediaApi, sources.wikipedia)),
        ]
        if url := sources.wikidata_api:
            kind = partial(EntityApi, reader=FactReader())
            checks.append(run_check("Entity API", lambda: action_api(kind, url), required=False))
        return checks


def _time_queries(service: QueryService, clock: Clock) -> str:
    """Run the queries that `enrich` does. A trivial one would pass where these time out."""
    service.give_way_at = 1
    id_, started = _WELL_KNOWN_ITEM, clock.time()
    items = [each for answers in service.items([id_]) for each in answers.found.values()]
    if not items:  # The service may hold an extract.
        id_, started = service.any_item(), clock.time()
        items = [each for answers in service.items([id_]) for each in answers.found.values()]
    if not items:
        raise ServiceError(f"{service.name} lists {id_}, but gives none of its facts.")
    between = clock.time()
    list(service.concepts(items[0].concepts or [id_]))
    return (
        f"{service.name} gave the facts of {id_} in {between - started:.2f} s, "
        f"and its classes in {clock.time() - between:.2f} s"
    )


def run_check(name: str, attempt: Callable[[], str], *, required: bool = True) -> HealthCheck:
    try:
        return HealthCheck(name, True, attempt(), required)
    except (InputError, StoreError, ServiceError) as error:
        return HealthCheck(name, False, str(error), required)
