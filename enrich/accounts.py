"""Processing the queue of accounts: match a batch, fetch its facts, and store it as a whole."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..core.attributes import Status
from ..core.identity import AccountKey
from ..core.records import Celebrity, Item, QueuedAccount, Verdict
from ..db.store import Connection, begin_writing
from ..db.write import corrections, facts, handle_index, intake, queue
from ..db.write.runs import SIZES_TOPIC
from .derivation import Derivation
from .fetching import FactFetcher, ItemRequest
from .index import HandleIndexes
from .matching import Candidates, decide, file_may_decide, new_name, pinned_candidates
from .run import RunContext
from .sources.protocols import Answers

_NO_IDS_YET = Verdict(
    Status.FAILED, error="the query service has not listed this platform's ids yet"
)

BATCH = 2000
"""Large enough to share the class hierarchy's requests, small enough to lose little to a kill."""
FILE_BATCH = 25_000
"""A file costs nothing to ask again, and each commit rewrites much of every index."""


def check_accounts(run: RunContext, indexes: HandleIndexes, derivation: Derivation) -> None:
    limit, fetcher = run.options.limit, FactFetcher(run, derivation.concepts)
    total = queue.backlog(run.store).accounts
    total, done = total if limit is None else min(total, limit), 0
    batch = FILE_BATCH if run.wikidata.is_file else BATCH
    while done != limit:
        size = batch if limit is None else min(batch, limit - done)
        with _collector_paused(), queue.claim(run.store, size) as (connection, accounts):
            outcomes = (
                _check(run, connection, accounts, indexes, fetcher, derivation) if accounts else []
            )
        fetcher.discard_downloads()
        run.counts.count_accounts(outcomes)
        done += len(accounts)
        if accounts:
            run.clock.tick("Checking accounts", done, max(done, total))
        elif queue.is_empty(run.store):
            run.downloads.discard(SIZES_TOPIC)
            break
        else:
            run.clock.pause()  # The rest is with other workers, any of which may die.
    fetcher.warn_of_missing_classes()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch's records all live until it ends, so searching them for garbage finds none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _check(
    run: RunContext,
    connection: Connection,
    accounts: Sequence[QueuedAccount],
    indexes: HandleIndexes,
    fetcher: FactFetcher,
    derivation: Derivation,
) -> list[Status]:
    candidates = _candidates(connection, accounts, indexes)
    previous = {account.item for account in accounts if account.item}
    # A corrected item is asked about even when it is no longer listed, in case it was merged.
    corrected = corrections.overridden(connection, previous)
    asked = _asked(run, candidates, corrected)
    answers, fresh = fetcher.fetch(connection, asked)

    drafts = {id_: derivation.derive(item, None) for id_, item in answers.found.items()}
    verdicts = {
        account: _verdict(run, account, candidates[account], drafts, answers)
        if account in candidates
        else _NO_IDS_YET
        for account in accounts
    }
    begin_writing(connection)
    _follow_renames(
        connection, [each for each, own in candidates.items() if not own.listings], indexes
    )
    queue.record(connection, verdicts, run.wikidata.name, run.clock.now())
    for id_ in corrected & drafts.keys():
        corrections.follow_merge(connection, id_, drafts[id_].wikidata)

    winners = {verdict.item for verdict in verdicts.values() if verdict and verdict.item}
    # Rivals' facts are kept too, so that an analyst can choose between them.
    rivals = {
        id_
        for account, verdict in verdicts.items()
        if verdict and (verdict.conflict or not account.provisional)
        for id_ in verdict.candidates or ()
    }
    items = {item.id: item for item in answers.found.values()}
    # Both databases fill and search an index much faster in its own order.
    kept = [items[id_] for id_ in sorted((winners | rivals) & items.keys())]
    won = [item for item in kept if item.id in winners]
    facts.save_items(connection, [item for item in kept if item.id in fresh], run.clock.now())
    facts.owe_articles(connection, [item for item in won if item.id in fresh])
    saved = derivation.save(connection, won)
    duplicates = intake.merge_duplicates(connection, winners)
    facts.settle(connection, (previous | winners) - saved)
    return [
        verdict.status if verdict else Status.MATCHED if account.item else Status.AMBIGUOUS
        for account, verdict in verdicts.items()
        if account.id not in duplicates
    ]


def _candidates(
    connection: Connection, accounts: Sequence[QueuedAccount], indexes: HandleIndexes
) -> dict[QueuedAccount, Candidates]:
    """Without the accounts that must wait, since a missing id could change what is stored."""
    candidates = {
        each: pinned_candidates(each)
        for each in accounts
        if each.pinned_item or each.pin_is_correction
    }
    unpinned = [each for each in accounts if each not in candidates]
    pins = {id_ for each in candidates.values() for id_ in each.items}
    indexes.prepare({each.platform for each in unpinned}, pins)
    for account, own in indexes.candidates(connection, unpinned):
        at_stake = account.item or account.rivals or (not own.listings and account.key.possible_id)
        if not (at_stake and indexes[account.platform].lacks_ids_since):
            candidates[account] = own
    return candidates


def _asked(
    run: RunContext, candidates: Mapping[QueuedAccount, Candidates], also: set[str]
) -> ItemRequest:
    ids, expected, failed_before = set(also), set(), set()
    for account, each in candidates.items():
        ids.update(each.items, account.rivals)
        # A pin may be a typing error, unless it has matched before and the source is complete.
        if not account.pinned_item or (account.item and not run.wikidata.is_file):
            expected |= each.items
        if account.failed_before:
            failed_before |= each.items
    return ItemRequest(ids, expected, failed_before)


def _verdict(
    run: RunContext,
    account: QueuedAccount,
    candidates: Candidates,
    celebrities: Mapping[str, Celebrity],
    answers: Answers[Item],
) -> Verdict | None:
    """None where what is stored holds, although this source does not bear it out."""
    if answers.failed and (failed := min(candidates.items & answers.failed.keys(), default=None)):
        return Verdict(Status.FAILED, error=f"{failed}: {answers.failed[failed]}")
    verdict = decide(candidates, celebrities)
    if run.wikidata.is_file and not file_may_decide(account, verdict, answers.found, celebrities):
        return None
    return verdict


def _follow_renames(
    connection: Connection, unlisted: Sequence[QueuedAccount], indexes: HandleIndexes
) -> None:
    for account in unlisted:
        if account.item and account.learnt_id:
            key = AccountKey(account.platform, None, account.learnt_id)
            (hits,) = handle_index.look_up(connection, indexes[account.platform].id, [key])
            if listing := new_name(account, hits.by_id):
                queue.add_renamed(connection, account, listing)
