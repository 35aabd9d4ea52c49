"""Whether the page that a sitelink leads to is about its item, for the API and the dump alike."""

import re
from typing import NamedTuple

from ...db.records import Article, ArticleState, OwedArticle
from ..rules.pronouns import count_pronouns

MISSING = Article(ArticleState.MISSING)
ELSEWHERE = Article(ArticleState.ELSEWHERE)

_QUALIFIER = re.compile(r"\(.*\)")
_SMALL_WORDS = {"the", "of", "and", "de"}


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
    # Without the page's item, a redirect is trusted only when it looks like a change of name.
    return not page.redirected or bool(
        _words(page.title) & _words(f"{owed.title} {owed.label or ''}")
    )


def counted(revision: int, wikitext: str) -> Article:
    return Article(ArticleState.READ, revision, count_pronouns(wikitext))


def unchanged(owed: OwedArticle) -> Article:
    return Article(ArticleState.READ, owed.revision)


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w{2,}", _QUALIFIER.sub("", title).casefold())) - _SMALL_WORDS
