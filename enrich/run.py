"""One run, from the queue to its record."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache

from ..core.errors import TimeIsUp
from ..core.records import GivenAccount
from ..db.write import intake, queue, runs
from ..db.write.facts import count_owed
from ..db.write.runs import Outcome, Setting, read_setting, write_setting
from .accounts import check_accounts
from .articles import read_articles
from .derivation import Derivation
from .indexing import Indexes
from .job import Job
from .selection import Selection
from .tally import Tally

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Orders:
    selection: Selection
    whole_platforms: Collection[str]
    mapping: str | None
    """Replaces the store's category mapping. Empty text restores the shipped one."""
    names_work: bool
    """Whether an input or a source was named. If not, a new mapping is all that is asked for."""


@dataclass(frozen=True)
class Summary:
    store: str
    outcome: Outcome
    counts: Tally
    queued: int
    """Accounts left for a later run."""
    articles_owed: int


def run(job: Job, orders: Orders) -> Summary:
    """Queue what was asked for, then work off all that is due."""

    @cache
    def announce_wait() -> None:
        logger.info("Waiting for another run on this store to end")

    def wait_for_slot() -> None:
        announce_wait()
        job.clock.pause()

    try:
        with job.store.worker_slot(wait_for_slot), _recorded(job):
            _work(job, orders)
        outcome = _outcome(job)
    except TimeIsUp:
        outcome = Outcome.STOPPED
    left = queue.backlog(job.store).accounts
    return Summary(job.store.location, outcome, job.tally, left, count_owed(job.store))


def _work(job: Job, orders: Orders) -> None:
    store, tally = job.store, job.tally
    is_new_mapping = orders.mapping not in (None, read_setting(store, Setting.CATEGORIES))
    if is_new_mapping:
        write_setting(store, Setting.CATEGORIES, orders.mapping or "")
    tally.rederived = Derivation(store).catch_up(job.clock)
    if is_new_mapping and not orders.names_work:
        return

    selection, whole_platforms = orders.selection, orders.whole_platforms
    with store.exclusive("intake", job.clock.pause):
        tally.added += intake.enqueue(store, selection.wanted)
        intake.enqueue(store, selection.not_popular, only_update=True)
        tally.not_popular = len(selection.not_popular)
        queue.queue_due(store, job.wikidata.name, job.refresh_after, job.clock.started)

    backlog, indexes = queue.backlog(store), Indexes(job)
    platforms = {
        *backlog.platforms,
        *whole_platforms,
        *(each.platform for each in selection.provisional),
    }
    indexes.prepare(platforms, queue.queued_items(store), backlog.platforms_rechecked)
    with store.exclusive("intake", job.clock.pause):
        listed = _listed(job, indexes, selection.provisional)
        tally.unlisted = len(selection.provisional) - len(listed)
        tally.added += intake.enqueue(store, listed)
        for platform in whole_platforms:
            tally.added += intake.enqueue_listed(store, indexes[platform], platform)

    # A new one: the first holds the stored concepts, which a recheck must be free to renew.
    derivation = Derivation(store)
    check_accounts(job, indexes, derivation)
    if job.wikipedia:
        read_articles(job, job.wikipedia, derivation)


def _listed(job: Job, indexes: Indexes, accounts: Sequence[GivenAccount]) -> list[GivenAccount]:
    with job.store.connect() as connection:
        found = indexes.candidates(connection, accounts, contested=False)
        return [account for account, candidates in found if candidates.listings]


def _outcome(job: Job) -> Outcome:
    at_limit = job.limit in (job.tally.checked, job.tally.articles)
    return Outcome.STOPPED if at_limit else Outcome.DONE


@contextmanager
def _recorded(job: Job) -> Iterator[None]:
    run_id = runs.start_run(job.store, job.wikidata.name, job.clock.started)
    outcome, cause = Outcome.INTERRUPTED, None
    try:
        yield
        outcome = _outcome(job)
    except TimeIsUp:
        outcome = Outcome.STOPPED
        raise
    except Exception as error:
        outcome, cause = Outcome.FAILED, str(error)
        raise
    finally:
        runs.finish_run(job.store, run_id, outcome, asdict(job.tally), cause)
