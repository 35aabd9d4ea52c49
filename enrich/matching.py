"""Which item an account belongs to. Pure rules; a display name never plays a part."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..core.attributes import Kind, MatchedBy, Status
from ..core.identity import AccountKey
from ..core.records import Celebrity, Item, Listing, QueuedAccount, Verdict
from ..db.write.handle_index import IndexHits


class Candidates(NamedTuple):
    matched_by: MatchedBy
    listings: Sequence[Listing]
    handle_owners: Sequence[Listing] = ()
    """For a match by id, the listings that give the account's handle to somebody else."""

    @property
    def items(self) -> set[str]:
        return {each.item for each in (*self.listings, *self.handle_owners)}


def candidates_in_index(key: AccountKey, hits: IndexHits) -> Candidates:
    """The rule of `core.identity`, where several items may list one handle or id."""
    current = [each for each in hits.by_handle if not each.ended]
    if key.id and hits.by_id:
        # If the id's item lists the handle too, even as a former one, the row is consistent.
        is_own = {each.item for each in hits.by_id} & {each.item for each in hits.by_handle}
        return Candidates(MatchedBy.ID, hits.by_id, () if is_own else current)
    if key.id:
        # One statement that names another id shows that the handle had another owner.
        taken = {each.item for each in current if each.platform_id}
        current = [each for each in current if each.item not in taken]
    if hits.by_id and not current:
        return Candidates(MatchedBy.ID, hits.by_id)
    return Candidates(MatchedBy.HANDLE, current)


def new_name(account: QueuedAccount, by_learnt_id: Sequence[Listing]) -> Listing | None:
    """The current handle under which the account's item now lists the id that it had."""
    current = (each for each in by_learnt_id if each.handle and not each.ended)
    return next((each for each in current if each.item == account.item), None)


def file_may_decide(
    account: QueuedAccount,
    verdict: Verdict,
    items: Mapping[str, Item],
    celebrities: Mapping[str, Celebrity],
) -> bool:
    """Whether a dump, which may be a subset or out of date, knows enough to change the store."""
    if account.rivals:
        return all(id_ in items for id_ in account.rivals)
    if account.item in (None, verdict.item):
        return True
    if verdict.conflict and account.item in items:
        return (items[account.item].revision or 0) >= (account.revision or 0)
    if verdict.item is None or verdict.item not in items:
        return False
    if account.kind == Kind.PERSON and celebrities[verdict.item].kind is not Kind.PERSON:
        return False  # It holds the person's firm or band, which may always have shared the handle.
    # Revisions are numbered across all of Wikidata, so those of two items can be compared.
    return (items[verdict.item].revision or 0) >= (account.revision or 0)


def pinned_candidates(account: QueuedAccount) -> Candidates:
    matched_by = MatchedBy.CORRECTION if account.pin_is_correction else MatchedBy.PIN
    return Candidates(
        matched_by, [Listing(account.pinned_item, None)] if account.pinned_item else []
    )


def decide(candidates: Candidates, celebrities: Mapping[str, Celebrity]) -> Verdict:
    """Of several items, the only person wins. `celebrities` follows merges."""
    known, others = (
        [celebrities[each.item] for each in listings if each.item in celebrities]
        for listings in (candidates.listings, candidates.handle_owners)
    )
    items, handle_owners = ({each.wikidata for each in some} for some in (known, others))
    persons = {each.wikidata for each in known if each.kind is Kind.PERSON}
    if not items:
        return Verdict(Status.NOT_FOUND)
    if handle_owners and items.isdisjoint(handle_owners):
        rivals = tuple(sorted(items | handle_owners))
        return Verdict(Status.AMBIGUOUS, candidates=rivals, conflict=True)
    if len(items) > 1 and len(persons) != 1:
        return Verdict(Status.AMBIGUOUS, candidates=tuple(sorted(items)))
    (winner,) = persons or items
    own = [
        each
        for each in candidates.listings
        if each.item in celebrities and celebrities[each.item].wikidata == winner
    ]
    return Verdict(
        Status.MATCHED,
        winner,
        candidates.matched_by,
        handle=_only({each.handle for each in own if not each.ended}),
        platform_id=_only({each.platform_id for each in own}),
    )


def _only(values: Collection[str | None]) -> str | None:
    given = [value for value in values if value]
    return given[0] if len(given) == 1 else None
