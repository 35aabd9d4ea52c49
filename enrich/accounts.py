"""Working off the queue of accounts: match a batch, fetch its facts, and store it as a whole."""

from collections.abc import Mapping, Sequence

from ..core.attributes import Status
from ..core.records import Celebrity, Item, QueuedAccount, Verdict
from ..db.store import Connection, begin_writing
from ..db.write import corrections, facts, handle_index, intake, queue
from ..db.write.facts import save_celebrities, settle
from .clock import now
from .derivation import Derivation
from .indexing import Indexes
from .items import Asked, fetch_items
from .job import Job
from .matching import (
    Candidates,
    choose,
    file_may_decide,
    new_name,
    pinned_candidates,
)
from .sources.protocols import Answers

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
    asked = _asked(job, candidates, corrected)
    answers, fresh = fetch_items(job, connection, derivation, asked)

    drafts = {id_: derivation.derive(item, None) for id_, item in answers.found.items()}
    verdicts = {
        account: _verdict(job, account, candidates[account], drafts, answers)
        for account in accounts
    }
    begin_writing(connection)
    _follow_renames(
        connection, [each for each in accounts if not candidates[each].listings], indexes
    )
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
    facts.owe_articles(connection, [items[id_] for id_ in fresh & winners])
    celebrities = {each.wikidata: each for each in drafts.values() if each.wikidata in winners}
    for id_, pronouns in facts.load_pronouns(connection, winners).items():
        celebrities[id_] = derivation.derive(items[id_], pronouns)
    save_celebrities(connection, celebrities.values())
    duplicates = intake.merge_duplicates(connection, winners)
    settle(connection, previous | winners)
    return [
        verdict.status if verdict else Status.MATCHED if account.item else Status.AMBIGUOUS
        for account, verdict in verdicts.items()
        if account.id not in duplicates
    ]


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
    return candidates | dict(indexes.candidates(connection, unpinned))


def _asked(job: Job, candidates: Mapping[QueuedAccount, Candidates], also: set[str]) -> Asked:
    ids, expected, failed_before = set(also), set(), set()
    for account, each in candidates.items():
        ids.update(each.items, account.rivals)
        # A pin may be a typing error, unless it has matched before and the source is complete.
        if not account.pinned_item or (account.item and not job.wikidata.is_file):
            expected |= each.items
        if account.failed_before:
            failed_before |= each.items
    return Asked(ids, expected, failed_before)


def _verdict(
    job: Job,
    account: QueuedAccount,
    candidates: Candidates,
    celebrities: Mapping[str, Celebrity],
    answers: Answers[Item],
) -> Verdict | None:
    """None where what is stored holds, although this source does not bear it out."""
    if failed := min(candidates.items & answers.failed.keys(), default=None):
        return Verdict(Status.FAILED, error=f"{failed}: {answers.failed[failed]}")
    verdict = choose(candidates, celebrities)
    if job.wikidata.is_file and not file_may_decide(account, verdict, answers.found, celebrities):
        return None
    return verdict


def _follow_renames(
    connection: Connection, unlisted: Sequence[QueuedAccount], indexes: Indexes
) -> None:
    for account in unlisted:
        if account.item and account.learnt_id:
            by_learnt_id = [account._replace(platform_id=account.learnt_id)]
            (found,) = handle_index.look_up(connection, indexes[account.platform], by_learnt_id)
            if listing := new_name(account, found.by_id):
                queue.add_renamed(connection, account, listing)
