"""One celebrity or account, with the evidence for every value."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..db.read.filters import searchable
from ..db.read.profile import StoredAccount, describe_items
from ..db.read.profile import dossier as read_dossier
from ..db.store import Store
from .explanations import Fact, Link, explain_match, facts_of, item_url, sources_of
from .stores import Database, opened
from .targets import resolve


@dataclass(frozen=True)
class Account:
    platform: str
    handle: str | None
    platform_id: str | None
    followers: int | None
    verified: bool | None
    status: str
    matched_by: str | None
    evidence: str
    candidates: Sequence[Link]
    """The items that an ambiguous account could belong to."""
    checked_at: datetime | None


@dataclass(frozen=True)
class Profile:
    """A celebrity and its accounts. An account that matched nothing has only `accounts`."""

    accounts: Sequence[Account]
    wikidata: str | None = None
    name: str | None = None
    description: str | None = None
    facts: Sequence[Fact] = ()
    occupations: Sequence[Link] = ()
    sources: Sequence[Link] = ()
    """The exact revisions that were read."""
    enriched_at: datetime | None = None


def show(target: str, *, platform: str | None = None, db: Database = None) -> list[Profile]:
    """Explain each celebrity or unmatched account that `target` names.

    It is a handle ("x:" before it picks a platform), a profile's URL, a platform's id, a Wikidata
    id or, failing those, a whole name. Raises InputError if the store has none.
    """
    with opened(db) as store:
        named = resolve(store, target, platform)
        profiles = [found for item in named.items if (found := profile(item, db=store))]
        profiles += [Profile([_account(store, each)]) for each in named.accounts if not each.item]
        if not profiles:
            raise named.missing()
        return profiles


def profile(wikidata: str, *, db: Database = None) -> Profile | None:
    """Explain the celebrity with this Wikidata id, if it is stored."""
    with opened(db) as store:
        dossier = read_dossier(store, searchable(wikidata))
        return dossier and Profile(
            accounts=[_account(store, account) for account in dossier.accounts],
            wikidata=dossier.values["wikidata"],
            name=dossier.values["name"],
            description=dossier.values["description"],
            facts=facts_of(dossier),
            occupations=[
                Link(label or id_, item_url(id_)) for id_, label in dossier.occupations.items()
            ],
            sources=sources_of(dossier),
            enriched_at=dossier.values["enriched_at"],
        )


def _account(store: Store, stored: StoredAccount) -> Account:
    ids = stored.candidates or []
    known = describe_items(store, ids) if ids else {}
    return Account(
        platform=stored.platform,
        handle=stored.handle,
        platform_id=stored.platform_id,
        followers=stored.followers,
        verified=stored.verified,
        status=stored.status,
        matched_by=stored.matched_by,
        evidence=explain_match(stored),
        candidates=[Link(f"{id_} {known.get(id_, '')}".strip(), item_url(id_)) for id_ in ids],
        checked_at=stored.checked_at,
    )
