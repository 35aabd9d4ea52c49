"""Working off the queue of accounts: match a batch, fetch its facts, and store it as a whole."""

from collections.abc import Mapping, Sequence

from ..db import articles, corrections, facts, handle_index, queue
from ..db.attributes import Kind, MatchedBy, Status
from ..db.celebrities import save_celebrities, settle
from ..db.records import Celebrity, QueuedAccount, Verdict
from ..db.store import Connection, begin_writing
from .clock import now
from .derivation import Derivation
from .indexing import Indexes
from .items import fetch_items
from .job import Job
from .matching import Candidates, candidates_in_index, choose, pinned_candidates

BATCH = 2000
"""Large enough to share the class hierarchy's requests, small enough to lose little to a kill."""


def check_accounts(job: Job, indexes: Indexes, derivation: Derivation) -> None:
    total = queue.backlog(job.store).accounts
    total, done = total if job.limit is None else min(total, job.limit), 0
    while done != job.limit:
        size = BATCH if job.limit is None else min(BATCH, job.limit - done)
        with queue.claim(job.store, size) as (connection, accounts):
            outcomes = _check(job, connection, accounts, indexes, derivation) if accounts else []
        job.tally.count_accounts(outcomes)
        done += len(accounts)
        if accounts:
            job.clock.tick("Checking accounts", done, max(done, total))
        elif queue.is_empty(job.store):
            return
        else:
            job.clock.pause()  # The rest is with other workers, any of which may die.


def _check(
    job: Job,
    connection: Connection,
    accounts: Sequence[QueuedAccount],
    indexes: Indexes,
    derivation: Derivation,
) -> list[Status]:
    candidates = _candidates(connection, accounts, indexes)
    previous = {account.item for account in accounts if account.item}
    # A corrected item is asked about even when it is no longer listed, in case it was merged.
    corrected = corrections.overridden(connection, previous)
    ids = corrected.union(*(each.items for each in candidates.values()))
    expected = set[str]().union(
        *(each.items for account, each in candidates.items() if _must_exist(job, account, each))
    )
    answers, fresh = fetch_items(job, connection, derivation, ids, expected)

    drafts = {id_: derivation.derive(item, None) for id_, item in answers.found.items()}
    verdicts = {
        account: _verdict(job, account, candidates[account], drafts, answers.failed)
        for account in accounts
    }
    begin_writing(connection)
    queue.record(connection, verdicts, job.wikidata.name, now())
    for id_ in corrected & drafts.keys():
        corrections.follow_merge(connection, id_, drafts[id_].wikidata)

    winners = {verdict.item for verdict in verdicts.values() if verdict and verdict.item}
    # Rivals' facts are kept too, so that an analyst can choose between them.
    rivals = {
        id_
        for account, verdict in verdicts.items()
        if verdict and not account.provisional
        for id_ in verdict.candidates or ()
    }
    items = {item.id: item for item in answers.found.values()}
    facts.save_items(connection, [items[id_] for id_ in fresh & (winners | rivals)], now())
    articles.owe_articles(connection, [items[id_] for id_ in fresh & winners])
    celebrities = {each.wikidata: each for each in drafts.values() if each.wikidata in winners}
    for id_, pronouns in articles.load_pronouns(connection, winners).items():
        celebrities[id_] = derivation.derive(items[id_], pronouns)
    save_celebrities(connection, celebrities.values())
    settle(connection, previous | winners)
    return [verdict.status if verdict else Status.MATCHED for verdict in verdicts.values()]


def _candidates(
    connection: Connection, accounts: Sequence[QueuedAccount], indexes: Indexes
) -> dict[QueuedAccount, Candidates]:
    candidates = {
        each: pinned_candidates(each)
        for each in accounts
        if each.pinned_item or each.pin_is_correction
    }
    unpinned = [each for each in accounts if each not in candidates]
    pins = {id_ for each in candidates.values() for id_ in each.items}
    indexes.prepare({each.platform for each in unpinned}, pins)
    for platform in {each.platform for each in unpinned}:
        own = [each for each in unpinned if each.platform == platform]
        found = handle_index.look_up(connection, indexes[platform], own)
        for account, listings in zip(own, found, strict=True):
            candidates[account] = candidates_in_index(account.platform_id, listings)
    return candidates


def _must_exist(job: Job, account: QueuedAccount, candidates: Candidates) -> bool:
    """A pin may be a typing error, unless it has matched before and the source is complete."""
    is_pin = candidates.matched_by in (MatchedBy.PIN, MatchedBy.CORRECTION)
    return not is_pin or bool(account.item and not job.wikidata.is_file)


def _verdict(
    job: Job,
    account: QueuedAccount,
    candidates: Candidates,
    celebrities: Mapping[str, Celebrity],
    failed: Mapping[str, str],
) -> Verdict | None:
    """None where the stored match holds although this source does not bear it out."""
    for id_ in candidates.items & failed.keys():
        return Verdict(Status.FAILED, error=f"{id_}: {failed[id_]}")
    verdict = choose(candidates, celebrities)
    if job.wikidata.is_file and account.item:
        # A subset may lack the match, or hold only the person's firm or band under the handle.
        kinds = {each.kind for id_ in candidates.items if (each := celebrities.get(id_))}
        if verdict.item is None or (
            account.kind == Kind.PERSON
            and Kind.PERSON not in kinds
            and verdict.item != account.item
        ):
            return None
    return verdict
