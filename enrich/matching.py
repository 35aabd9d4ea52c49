"""Which item an account belongs to. Pure rules; a display name never plays a part."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from ..core.attributes import Kind, MatchedBy, Status
from ..core.identity import AccountKey
from ..core.records import Celebrity, Item, Listing, QueuedAccount, Verdict
from ..db.write.handle_index import IndexHits


class Candidates(Struct, frozen=True, gc=False):
    matched_by: MatchedBy
    listings: Sequence[Listing]
    handle_owners: Sequence[Listing]
    """For a match by id, the listings that give the account's handle to somebody else."""
    items: set[str]
    """Of both."""


def _candidates(
    matched_by: MatchedBy, listings: Sequence[Listing], handle_owners: Sequence[Listing] = ()
) -> Candidates:
    return Candidates(matched_by, listings, handle_owners, _items((*listings, *handle_owners)))


def _items(listings: Iterable[Listing]) -> set[str]:
    return {each.item for each in listings}


def candidates_in_index(key: AccountKey, hits: IndexHits) -> Candidates:
    """The rule of `core.identity`, where several items may list one handle or id."""
    current = [each for each in hits.by_handle if not each.ended]
    if key.id and hits.by_id:
        # If the id's item lists the handle too, even as a former one, the row is consistent.
        is_own = _items(hits.by_id) & _items(hits.by_handle)
        return _candidates(MatchedBy.ID, hits.by_id, () if is_own else current)
    if key.id:
        # One statement that names another id shows that the handle had another owner.
        taken = {each.item for each in current if each.platform_id}
        current = [each for each in current if each.item not in taken]
    if hits.by_id and not current:
        return _candidates(MatchedBy.ID, hits.by_id)
    return _candidates(MatchedBy.HANDLE, current)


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
    return _candidates(
        matched_by, [Listing(account.pinned_item, None)] if account.pinned_item else []
    )


def decide(candidates: Candidates, celebrities: Mapping[str, Celebrity]) -> Verdict:
    """Of several items, the only person wins. `celebrities` follows merges."""
    listed: dict[str, list[Listing]] = {}
    persons = set()
    for each in candidates.listings:
        if celebrity := celebrities.get(each.item):
            listed.setdefault(celebrity.wikidata, []).append(each)
            if celebrity.kind is Kind.PERSON:
                persons.add(celebrity.wikidata)
    if not listed:
        return Verdict(Status.NOT_FOUND)
    if others := candidates.handle_owners:
        owners = {celebrities[each.item].wikidata for each in others if each.item in celebrities}
        if owners and owners.isdisjoint(listed):
            rivals = tuple(sorted(owners.union(listed)))
            return Verdict(Status.AMBIGUOUS, candidates=rivals, conflict=True)
    if len(listed) > 1 and len(persons) != 1:
        return Verdict(Status.AMBIGUOUS, candidates=tuple(sorted(listed)))
    (winner,) = persons or listed
    handles, ids = set(), set()
    for each in listed[winner]:
        if each.handle and not each.ended:
            handles.add(each.handle)
        if each.platform_id:
            ids.add(each.platform_id)
    return Verdict(Status.MATCHED, winner, candidates.matched_by, None, _only(handles), _only(ids))


def _only(values: set[str]) -> str | None:
    return values.pop() if len(values) == 1 else None
