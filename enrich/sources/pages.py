"""Whether the page that a sitelink leads to is about its item, for the API and the dump alike."""

import re
from typing import NamedTuple

from ...core.records import Article, ArticleState, OwedArticle
from ..rules.pronouns import count_pronouns

MISSING = Article(ArticleState.MISSING)
ELSEWHERE = Article(ArticleState.ELSEWHERE)

_COMPANY = {
    "and",
    "&",
    "band",
    "brothers",
    "duo",
    "family",
    "group",
    "siblings",
    "sisters",
    "twins",
}


class Destination(NamedTuple):
    """Where a title ends up."""

    title: str
    redirected: bool = False
    in_section: bool = False
    item: str | None = None
    """The page's own item, where the source tells it."""


def is_about(owed: OwedArticle, page: Destination) -> bool:
    if page.in_section:
        return False
    if page.item:
        return page.item == owed.item
    return not page.redirected or _looks_renamed(owed, page.title)


def _looks_renamed(owed: OwedArticle, title: str) -> bool:
    """The same first name, and no sign of company: a relative or a duo shares only the surname."""
    names, words = [_words(owed.title), _words(owed.label or "")], _words(title)
    added = set(words).difference(*names)
    return any(name[:1] == words[:1] for name in names) and not added & _COMPANY


def counted(revision: int, wikitext: str) -> Article:
    return Article(ArticleState.READ, revision, count_pronouns(wikitext))


def unchanged(owed: OwedArticle) -> Article:
    return Article(ArticleState.READ, owed.revision)


def _words(title: str) -> list[str]:
    return re.findall(r"\w+|&", title.casefold().removeprefix("the "))
