"""Which item an account belongs to. Pure rules; a display name never plays a part."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..core.attributes import Kind, MatchedBy, Status
from ..core.records import Celebrity, Item, Listing, QueuedAccount, Verdict
from ..db.write.handle_index import Found


class Candidates(NamedTuple):
    matched_by: MatchedBy
    listings: Sequence[Listing]

    @property
    def items(self) -> set[str]:
        return {each.item for each in self.listings}


def candidates_in_index(platform_id: str | None, found: Found) -> Candidates:
    """By the platform's id, else by a current handle that is not listed under another id."""
    if found.by_id:
        return Candidates(MatchedBy.ID, found.by_id)
    current = [each for each in found.by_handle if not each.ended]
    # One statement that names another id shows that the handle had another owner.
    if platform_id and any(each.platform_id for each in current):
        taken = {each.item for each in current if each.platform_id}
        current = [each for each in current if each.item not in taken]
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


def choose(candidates: Candidates, celebrities: Mapping[str, Celebrity]) -> Verdict:
    """Of several items, the only person wins. `celebrities` follows merges."""
    known = [celebrities[id_] for id_ in candidates.items if id_ in celebrities]
    items = {each.wikidata for each in known}
    persons = {each.wikidata for each in known if each.kind is Kind.PERSON}
    if not items:
        return Verdict(Status.NOT_FOUND)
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
