"""One run, from the accounts that were given to its record."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from ..core.errors import EnrichError, InputError, ServiceError, TimeIsUp
from ..core.platforms import is_popular
from ..core.records import ArticleState, GivenAccount
from ..db.store import Store
from ..db.write import facts, intake, properties, queue, runs
from ..db.write.runs import RunOutcome, StoreSetting, read_setting, write_setting
from ..services.clock import Clock
from .accounts import check_accounts
from .derivation import Derivation
from .index import HandleIndexes
from .options import EnrichOptions
from .run import INDEX_LIFETIME, RunContext, RunCounts
from .sources.protocols import WikipediaSource

if TYPE_CHECKING:
    from ..corpus.tables import Corpus

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSummary:
    store: str
    outcome: RunOutcome
    counts: RunCounts
    queued: int
    """Accounts left for a later run."""
    articles_owed: int


@dataclass(frozen=True)
class GivenAccounts:
    """A corpus's accounts, by whether they may enter the store."""

    wanted: list[GivenAccount] = field(default_factory=list)
    """Popular, or named in an account list with no count."""
    provisional: list[GivenAccount] = field(default_factory=list)
    """Followed or mentioned, with no count: stored only if Wikidata lists them."""
    not_popular: list[GivenAccount] = field(default_factory=list)
    maybe_private: int = 0
    """How many have no count, and are in a list that may be of private people."""


def sort_accounts(corpus: Corpus, min_followers: int) -> GivenAccounts:
    # A scheduled refresh has no corpus, and so never loads polars.
    import polars as pl

    from ..corpus.follows import candidate_accounts

    popular = is_popular(pl.col("followers"), pl.col("verified"), min_followers)
    accounts = candidate_accounts(corpus).select(
        "platform",
        "handle",
        "handle_key",
        "id",
        "wikidata",
        "followers",
        "verified",
        provisional=popular.is_null() & pl.col("from_users") & pl.col("wikidata").is_null(),
        popular=popular,
    )
    if accounts.is_empty():
        raise InputError(
            "Found no account to enrich. Give a list of handles, or users with their follows or "
            "posts; `entourage inspect` shows how the files were understood."
        )
    given = GivenAccounts(maybe_private=corpus.maybe_private["followers"].null_count())
    for *fields, is_known_popular in accounts.iter_rows():
        account = GivenAccount(*fields)
        if is_known_popular is False:
            given.not_popular.append(account)
        else:
            (given.provisional if account.provisional else given.wanted).append(account)
    return given


def work(store: Store, given: GivenAccounts, options: EnrichOptions, clock: Clock) -> RunSummary:
    """Queue what was asked for, then process all that is due."""

    @cache
    def announce_wait() -> None:
        logger.info("Waiting for another run on this store to end")

    def wait_for_slot() -> None:
        announce_wait()
        clock.pause()

    with RunContext(store, options, clock) as run:
        try:
            with store.worker_slot(wait_for_slot), _recorded(run):
                _process(run, given)
            outcome = _outcome(run)
        except TimeIsUp:
            outcome = RunOutcome.STOPPED
        except ServiceError as error:
            raise EnrichError(error) from None
    left = queue.backlog(store).accounts
    return RunSummary(store.location, outcome, run.counts, left, facts.count_owed(store))


def _process(run: RunContext, given: GivenAccounts) -> None:
    store, options, counts, clock = run.store, run.options, run.counts, run.clock
    is_new_mapping = options.mapping not in (None, read_setting(store, StoreSetting.CATEGORIES))
    if is_new_mapping:
        write_setting(store, StoreSetting.CATEGORIES, options.mapping or "")
    counts.rederived = Derivation(store).catch_up(clock)
    if is_new_mapping and not options.names_work:
        return

    with store.exclusive("intake", clock.pause):
        if options.properties or options.drops_properties:
            properties.keep_properties(store, run.reader.own)
        counts.added += intake.enqueue(store, given.wanted)
        intake.enqueue(store, given.not_popular, only_update=True)
        counts.not_popular, counts.maybe_private = len(given.not_popular), given.maybe_private
        queue.queue_due(store, run.wikidata.name, options.refresh_after, clock.started)
        runs.expire_downloads(store, clock.started - INDEX_LIFETIME)

    backlog, indexes = queue.backlog(store), HandleIndexes(run)
    platforms = {*backlog.platforms, *options.whole_platforms, *indexes.unfinished()}
    platforms |= {each.platform for each in given.provisional}
    indexes.prepare(platforms, queue.queued_items(store), backlog.platforms_rechecked)
    with store.exclusive("intake", clock.pause):
        with store.connect() as connection:
            found = indexes.candidates(connection, given.provisional, contested=False)
            listed = [account for account, candidates in found if candidates.listings]
        counts.unlisted = len(given.provisional) - len(listed)
        counts.added += intake.enqueue(store, listed)
        for platform in options.whole_platforms:
            counts.added += intake.enqueue_listed(store, indexes[platform].id, platform)

    # A new one: the first holds the stored concepts, which a recheck must be free to renew.
    derivation = Derivation(store)
    check_accounts(run, indexes, derivation)
    if counts.matched and queue.is_empty(store):
        for name in properties.unused_properties(store, options.properties):
            logger.warning("No celebrity has an item as its %s. Only such values are kept.", name)
    if run.wikipedia:
        _read_articles(run, run.wikipedia, derivation)


def _read_articles(run: RunContext, wikipedia: WikipediaSource, derivation: Derivation) -> None:
    # One worker is enough: all of them together may send only one request at a time.
    with run.store.exclusive("articles", run.clock.pause):
        owed, done = facts.owed_articles(run.store, wikipedia.name, run.options.limit), 0
        for articles in wikipedia.read(owed):
            changed = [
                each.item
                for each, found in articles.items()
                if found.pronouns or found.state is ArticleState.ELSEWHERE
            ]
            with run.store.write() as connection:
                facts.save_articles(connection, articles, wikipedia.name)
                derivation.refresh(connection, changed)
            run.counts.count_articles(articles.values())
            done += len(articles)
            run.clock.tick("Reading articles", done, len(owed))


def _outcome(run: RunContext) -> RunOutcome:
    at_limit = run.options.limit in (run.counts.checked, run.counts.articles)
    return RunOutcome.STOPPED if at_limit else RunOutcome.DONE


@contextmanager
def _recorded(run: RunContext) -> Iterator[None]:
    run_id = runs.start_run(run.store, run.wikidata.name, run.clock.started)
    outcome, cause = RunOutcome.INTERRUPTED, None
    try:
        yield
        outcome = _outcome(run)
    except TimeIsUp:
        outcome = RunOutcome.STOPPED
        raise
    except Exception as error:
        outcome, cause = RunOutcome.FAILED, str(error)
        raise
    finally:
        run.counts.requests = run.budget.requests
        runs.finish_run(run.store, run_id, outcome, asdict(run.counts), cause)
