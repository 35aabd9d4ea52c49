"""One celebrity or account, with the evidence for every value put into words."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import quote

from ..core.attributes import AFFILIATION_PROPERTIES, AFFILIATIONS, Kind, MatchedBy, Status
from ..core.records import ArticleState
from ..db.read.filters import searchable
from ..db.read.lookup import resolve
from ..db.read.profile import (
    ItemSummary,
    StoredAccount,
    StoredCelebrity,
    describe_items,
    load_celebrity,
)
from ..db.statements import Rows
from ..db.store import Database, Store, opened
from ..enrich.rules.personal import PersonalRulings, personal_rulings

NOBODY = "none"
"""In place of an item, pins an account to none."""

_MATCHES: dict[str | None, str] = {
    MatchedBy.ID: "Wikidata lists this account's id, which survives a rename",
    MatchedBy.HANDLE: "Wikidata lists this handle",
    MatchedBy.PIN: "Pinned by the wikidata column of an account list",
    MatchedBy.CORRECTION: "Pinned with `entourage correct`",
    None: "Listed on Wikidata",
}
_MISSES: dict[str, str] = {
    Status.PENDING: "Waiting for the next `entourage enrich`",
    Status.NOT_FOUND: "No Wikidata item lists this account as its current one",
    Status.AMBIGUOUS: "Several items list this account's handle or id. Choose one with "
    "`entourage correct`",
}
_PROPERTIES = {
    "P27": "countries of citizenship",
    "P17": "countries",
    "P495": "countries of origin",
    "P102": "political parties",
    "P39": "positions held",
}
_OUTDATED = "Given by earlier rules. The next `entourage enrich` applies the current ones"
_UNCOUNTED: dict[str, str] = {
    ArticleState.UNREAD: "The article has not been read yet",
    ArticleState.READ: "No pronouns were counted",
    ArticleState.MISSING: "The source of articles had no such page",
    ArticleState.ELSEWHERE: "The title leads to another subject, or to a list of namesakes",
}


@dataclass(frozen=True)
class Fact:
    attribute: str
    """A column of the `celebrities` view."""
    value: str | int | None
    evidence: str
    corrected: bool


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class Choice:
    """One way to settle a case that needs review."""

    label: str
    description: str | None
    url: str | None
    command: str
    """Quoted for a shell."""


@dataclass(frozen=True)
class Candidate(Link):
    command: str
    """Pins the account to this item. It is quoted for a shell."""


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
    candidates: Sequence[Candidate]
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
    properties: Mapping[str, Sequence[Link]] = field(default_factory=dict)
    """The values of the user's own properties, by the property's id."""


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
        stored = load_celebrity(store, searchable(wikidata))
        return stored and Profile(
            accounts=[_account(store, account) for account in stored.accounts],
            wikidata=stored.values["wikidata"],
            name=stored.values["name"],
            description=stored.values["description"],
            facts=_facts_of(stored),
            occupations=[
                Link(label or id_, item_url(id_)) for id_, label in stored.occupations.items()
            ],
            sources=_sources_of(stored),
            enriched_at=stored.values["enriched_at"],
            properties=_own_properties(stored),
        )


def review_choices(cases: Rows, *, db: Database = None) -> list[list[Choice]]:
    """For each row that ``browse(needs_review=True)`` gave, the commands that would settle it."""
    rows = cases.dicts()
    with opened(db) as store:
        items = describe_items(store, [id_ for row in rows for id_ in _candidates_of(row)])
    return [_genders_for(row) if row["wikidata"] else _items_for(row, items) for row in rows]


def _candidates_of(case: Mapping[str, Any]) -> list[str]:
    return str(case["candidates"] or "").split()


def _items_for(case: Mapping[str, Any], items: Mapping[str, ItemSummary]) -> list[Choice]:
    def pin(item: str) -> str:
        return _command(case["handles"], "--wikidata", item)

    return [
        *(
            Choice(items[id_].label or id_, items[id_].description, item_url(id_), pin(id_))
            for id_ in _candidates_of(case)
        ),
        Choice("None of these", None, None, pin(NOBODY)),
    ]


def _genders_for(case: Mapping[str, Any]) -> list[Choice]:
    evidence = {
        case["stated_gender"]: "as Wikidata states, and in use",
        case["pronoun_gender"]: f"from {case['he_count']} he/him/his and {case['she_count']} "
        "she/her/hers in the article",
    }
    return [
        Choice(_sentence(gender), why, None, _command(case["wikidata"], "--gender", gender))
        for gender, why in evidence.items()
    ]


def _command(*arguments: str) -> str:
    return shlex.join(["entourage", "correct", *arguments])


def item_url(wikidata: str) -> str:
    return f"https://www.wikidata.org/wiki/{quote(wikidata)}"


def _account(store: Store, stored: StoredAccount) -> Account:
    candidates = describe_items(store, stored.candidates) if stored.candidates else {}
    return Account(
        platform=stored.platform,
        handle=stored.handle,
        platform_id=stored.platform_id,
        followers=stored.followers,
        verified=stored.verified,
        status=stored.status,
        matched_by=stored.matched_by,
        evidence=_explain_match(stored),
        candidates=[
            Candidate(str(item), item_url(id_), _command(stored.name, "--wikidata", id_))
            for id_, item in candidates.items()
        ],
        checked_at=stored.checked_at,
    )


def _explain_match(account: StoredAccount) -> str:
    if account.status == Status.FAILED:
        return f"The last attempt failed: {account.error}"
    if account.status == Status.MATCHED:
        reason = _MATCHES[account.matched_by]
    elif account.status == Status.NOT_FOUND and account.pinned_item:
        reason = f"Pinned to {account.pinned_item}, which the source did not have"
    elif account.status == Status.NOT_FOUND and account.pin_is_correction:
        reason = "Pinned to nobody with `entourage correct`"
    else:
        reason = _MISSES[account.status]
    return f"{reason}. The last check failed: {account.error}" if account.error else reason


def _facts_of(stored: StoredCelebrity) -> list[Fact]:
    values, is_person = stored.values, stored.values["kind"] == Kind.PERSON
    classes = ", ".join(label or id_ for id_, label in stored.classes.items())
    reasons = {"kind": f"Instance of {classes} (P31)" if classes else "Wikidata gives no class"}
    if is_person:
        reasons |= _personal_reasons(stored)
    reasons["famous_for"] = _sentence(
        values["famous_for_reason"] or "Wikidata has no description or statement to go by"
    )
    for name in AFFILIATIONS:
        if found := stored.item.affiliations(name):
            source = found[0].property
            reasons[name] = f"Wikidata's {_PROPERTIES[source]} ({source}), without ended ones"
    reasons["followers"] = (
        "No list gave a count" if values["followers"] is None else "Of the largest account"
    )
    for attribute, override in stored.overrides.items():
        if is_person or attribute not in PersonalRulings._fields:
            note = f": {override.note}" if override.note else ""
            reasons[attribute] = f"Corrected on {override.made_at:%Y-%m-%d}{note}"
    return [
        Fact(attribute, values[attribute], reason, corrected=attribute in stored.overrides)
        for attribute, reason in reasons.items()
    ]


def _own_properties(stored: StoredCelebrity) -> dict[str, list[Link]]:
    links: dict[str, list[Link]] = {}
    for name, value, ended in stored.item.facts:
        if ended or name not in AFFILIATION_PROPERTIES:
            label = (stored.fact_values[value] or value) + (" (ended)" if ended else "")
            links.setdefault(name, []).append(Link(label, item_url(value)))
    return links


def _personal_reasons(stored: StoredCelebrity) -> dict[str, str]:
    """The rules are asked again, and their reason holds wherever they give the stored value."""
    rulings = personal_rulings(stored.item, stored.pronouns)._asdict()
    reasons = {
        name: reason if value == stored.values[name] else _OUTDATED
        for name, (value, reason) in rulings.items()
    }
    if stored.pronouns is None:
        reasons["pronoun_gender"] = _why_uncounted(stored)
    years = {name: reasons.pop(name) for name in ("birth_year", "death_year")}
    if not stored.item.deaths:
        del years["death_year"]
    age = (
        "No birth year" if stored.values["birth_year"] is None else "This year minus the birth year"
    )
    if stored.values["age_bucket"] and stored.values["death_year"] is not None:
        age += ", even after a death"
    return years | {"age_bucket": age} | reasons


def _why_uncounted(stored: StoredCelebrity) -> str:
    if not stored.item.wikipedia_title:
        return "No English Wikipedia article"
    # The article of a candidate that has just been pinned is not even queued yet.
    return _UNCOUNTED[stored.article_state or ArticleState.UNREAD]


def _sources_of(stored: StoredCelebrity) -> list[Link]:
    wikidata, title = stored.values["wikidata"], stored.values["wikipedia_title"]
    sources = [_page("Wikidata", "www.wikidata.org", wikidata, stored.item.revision)]
    if title:
        sources.append(_page("Wikipedia", "en.wikipedia.org", title, stored.article_revision))
    return sources


def _page(site: str, host: str, title: str, revision: int | None) -> Link:
    slug = quote(title.replace(" ", "_"), safe="(),:")
    if not revision:
        return Link(f"{site}, as it is now", f"https://{host}/wiki/{slug}")
    return Link(
        f"{site}, revision {revision}", f"https://{host}/w/index.php?title={slug}&oldid={revision}"
    )


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
