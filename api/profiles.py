"""One celebrity or account, with the evidence for every value put into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from ..core.attributes import Kind, MatchedBy, Status
from ..core.records import YEAR_PRECISION, ArticleState
from ..db.read.filters import searchable
from ..db.read.lookup import resolve
from ..db.read.profile import StoredAccount, StoredCelebrity, describe_items, load_celebrity
from ..db.store import Database, Store, opened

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
    Status.AMBIGUOUS: "Several items list this account. Choose one with `entourage correct`",
}
_UNCOUNTED: dict[str | None, str] = {
    None: "No English Wikipedia article",
    ArticleState.UNREAD: "The article has not been read yet",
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
        )


def item_url(wikidata: str) -> str:
    return f"https://www.wikidata.org/wiki/{quote(wikidata)}"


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
        evidence=_explain_match(stored),
        candidates=[Link(f"{id_} {known.get(id_, '')}".strip(), item_url(id_)) for id_ in ids],
        checked_at=stored.checked_at,
    )


def _explain_match(account: StoredAccount) -> str:
    if account.status == Status.MATCHED:
        return _MATCHES[account.matched_by]
    if account.status == Status.FAILED:
        return f"The last attempt failed: {account.error}"
    if account.status == Status.NOT_FOUND and account.pin_is_correction:
        return "Set with `entourage correct`"
    return _MISSES[account.status]


def _facts_of(stored: StoredCelebrity) -> list[Fact]:
    values = stored.values
    classes = ", ".join(label or id_ for id_, label in stored.classes.items())
    reasons = {"kind": f"Instance of {classes} (P31)" if classes else "Wikidata gives no class"}
    if values["kind"] == Kind.PERSON:
        reasons |= _personal_reasons(stored)
    reasons["famous_for"] = _sentence(
        values["famous_for_reason"] or "nothing on Wikidata points to a category"
    )
    reasons["followers"] = (
        "No list gave a count" if values["followers"] is None else "Of the largest account"
    )
    for attribute, override in stored.overrides.items():
        note = f": {override.note}" if override.note else ""
        reasons[attribute] = f"Corrected on {override.made_at:%Y-%m-%d}{note}"
    return [
        Fact(attribute, values[attribute], reason, corrected=attribute in stored.overrides)
        for attribute, reason in reasons.items()
    ]


def _sources_of(stored: StoredCelebrity) -> list[Link]:
    wikidata, title = stored.values["wikidata"], stored.values["wikipedia_title"]
    sources = [_page("Wikidata", "www.wikidata.org", wikidata, stored.revision)]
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


def _personal_reasons(stored: StoredCelebrity) -> dict[str, str]:
    values = stored.values
    born, died = values["birth_year"], values["death_year"]
    reasons = {"birth_year": _year_reason(born, stored.birth_precisions, "birth", "P569")}
    if stored.death_precisions:
        reasons["death_year"] = _year_reason(died, stored.death_precisions, "death", "P570")
    age = "No birth year" if born is None else "This year minus the birth year"
    return reasons | {
        "age_bucket": age,
        "gender": _gender_reason(
            values["gender"], values["stated_gender"], values["pronoun_gender"]
        ),
        "stated_gender": "Wikidata's sex or gender (P21)"
        if values["stated_gender"]
        else "Wikidata states none that reads as female, male or non-binary (P21)",
        "pronoun_gender": _pronoun_reason(stored),
    }


def _year_reason(year: int | None, precisions: Sequence[int], event: str, property_: str) -> str:
    if year is not None:
        return f"Wikidata's date of {event} ({property_})"
    if not precisions:
        return f"Wikidata gives no date of {event} ({property_})"
    if max(precisions) < YEAR_PRECISION:
        return f"Wikidata's date of {event} is coarser than a year ({property_})"
    return f"Wikidata's dates of {event} disagree ({property_})"


def _gender_reason(gender: str | None, stated: str | None, counted: str | None) -> str:
    if counted and not gender:
        return "Wikidata has a statement (P21), so the pronouns do not decide"
    if not stated:
        return (
            "Counted from pronouns, as none is stated" if counted else "Neither stated nor counted"
        )
    if not counted:
        return "As stated"
    return f"As stated; the article's pronouns {'agree' if stated == counted else 'disagree'}"


def _pronoun_reason(stored: StoredCelebrity) -> str:
    values = stored.values
    if values["he_count"] is None:
        return _UNCOUNTED.get(stored.article_state, "No pronouns were counted")
    counts = (
        f"{values['he_count']} he/him/his and {values['she_count']} she/her/hers in the article"
    )
    return counts if values["pronoun_gender"] else f"{counts}: too few, or too close, to tell"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
