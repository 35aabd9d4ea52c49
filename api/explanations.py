"""The store's evidence put into words, the same for the terminal, the web and Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ..core.attributes import Kind, MatchedBy, Status
from ..core.records import YEAR_PRECISION, ArticleState
from ..db.read.profile import Dossier, StoredAccount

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
    ArticleState.ELSEWHERE: "The title leads to a page about another subject",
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


def explain_match(account: StoredAccount) -> str:
    if account.status == Status.MATCHED:
        return _MATCHES[account.matched_by]
    if account.status == Status.FAILED:
        return f"The last attempt failed: {account.error}"
    if account.status == Status.NOT_FOUND and account.pin_is_correction:
        return "Set with `entourage correct`"
    return _MISSES[account.status]


def facts_of(dossier: Dossier) -> list[Fact]:
    values = dossier.values
    classes = ", ".join(label or id_ for id_, label in dossier.classes.items())
    reasons = {"kind": f"Instance of {classes} (P31)" if classes else "Wikidata gives no class"}
    if values["kind"] == Kind.PERSON:
        reasons |= _personal_reasons(dossier)
    reasons["famous_for"] = _sentence(
        values["famous_for_reason"] or "nothing on Wikidata points to a category"
    )
    reasons["followers"] = (
        "No list gave a count" if values["followers"] is None else "Of the largest account"
    )
    for attribute, override in dossier.overrides.items():
        note = f": {override.note}" if override.note else ""
        reasons[attribute] = f"Corrected on {override.made_at:%Y-%m-%d}{note}"
    return [
        Fact(attribute, values[attribute], reason, corrected=attribute in dossier.overrides)
        for attribute, reason in reasons.items()
    ]


def sources_of(dossier: Dossier) -> list[Link]:
    wikidata, title = dossier.values["wikidata"], dossier.values["wikipedia_title"]
    sources = [_page("Wikidata", "www.wikidata.org", wikidata, dossier.revision)]
    if title:
        sources.append(_page("Wikipedia", "en.wikipedia.org", title, dossier.article_revision))
    return sources


def item_url(wikidata: str) -> str:
    return f"https://www.wikidata.org/wiki/{quote(wikidata)}"


def _page(site: str, host: str, title: str, revision: int | None) -> Link:
    slug = quote(title.replace(" ", "_"), safe="(),:")
    if not revision:
        return Link(f"{site}, as it is now", f"https://{host}/wiki/{slug}")
    return Link(
        f"{site}, revision {revision}", f"https://{host}/w/index.php?title={slug}&oldid={revision}"
    )


def _personal_reasons(dossier: Dossier) -> dict[str, str]:
    values = dossier.values
    born, died = values["birth_year"], values["death_year"]
    reasons = {"birth_year": _year_reason(born, dossier.birth_precisions, "birth", "P569")}
    if dossier.death_precisions:
        reasons["death_year"] = _year_reason(died, dossier.death_precisions, "death", "P570")
    age = "No birth year" if born is None else "This year minus the birth year"
    return reasons | {
        "age_bucket": age,
        "gender": _gender_reason(values["stated_gender"], values["pronoun_gender"]),
        "stated_gender": "Wikidata's sex or gender (P21)"
        if values["stated_gender"]
        else "Wikidata states none that reads as female, male or non-binary (P21)",
        "pronoun_gender": _pronoun_reason(dossier),
    }


def _year_reason(year: int | None, precisions: Sequence[int], event: str, property_: str) -> str:
    if year is not None:
        return f"Wikidata's date of {event} ({property_})"
    if not precisions:
        return f"Wikidata gives no date of {event} ({property_})"
    if max(precisions) < YEAR_PRECISION:
        return f"Wikidata's date of {event} is coarser than a year ({property_})"
    return f"Wikidata's dates of {event} disagree ({property_})"


def _gender_reason(stated: str | None, counted: str | None) -> str:
    if not stated:
        return (
            "Counted from pronouns, as none is stated" if counted else "Neither stated nor counted"
        )
    if not counted:
        return "As stated"
    return f"As stated; the article's pronouns {'agree' if stated == counted else 'disagree'}"


def _pronoun_reason(dossier: Dossier) -> str:
    values = dossier.values
    if values["he_count"] is None:
        return _UNCOUNTED.get(dossier.article_state, "No pronouns were counted")
    counts = (
        f"{values['he_count']} he/him/his and {values['she_count']} she/her/hers in the article"
    )
    return counts if values["pronoun_gender"] else f"{counts}: too few, or too close, to tell"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
