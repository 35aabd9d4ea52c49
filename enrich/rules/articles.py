"""Whether a Wikipedia page is about an item, and the gender that its pronouns point to."""

import re
from typing import NamedTuple

from ...core.attributes import Gender
from ...core.records import Article, ArticleState, OwedArticle, PronounCounts, Ruling
from .wikitext import prose, without_hidden

MISSING = Article(ArticleState.MISSING)
ELSEWHERE = Article(ArticleState.ELSEWHERE)

MIN_COUNT = 3
"""The fewest pronouns of the commoner kind that give a verdict."""
MIN_RATIO = 1.5
"""How many times commoner than the other kind they must be."""

# Starting with a letter, and only then looking back for the word's edge, lets `re` skip ahead.
_HE = re.compile(r"h(?<!\wh)(?:e|im|is)\b")
_SHE = re.compile(r"he(?:(?<=\bshe)|(?<!\whe)rs?)\b")
_COMPANY = re.compile(r"and|&|band|brothers|duo|family|group|siblings|sisters|twins")
# The templates that close a disambiguation page, or a list of those who share a name. Hatnotes
# and requests such as {{disambiguation needed}} stand in ordinary articles, and must not match.
_LIST_OF_NAMESAKES = re.compile(
    r"""\{\{\s*+(?:template:)?(?:
        (?!other|italic)(?:\w+[ _]){0,4}disambig(?:uation)?(?:[ _-]cleanup)?
        | disamb | dab | hndis(?:-cleanup)? | (?:geo|number|school|road|hospital)dis
        | surname | given[ _]name | nickname | set[ _]index(?:[ _]article)?
    )\s*+(?:\||\}\})""",
    re.VERBOSE | re.IGNORECASE,
)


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
    return any(name[:1] == words[:1] for name in names) and not any(map(_COMPANY.fullmatch, added))


def _words(title: str) -> list[str]:
    return re.findall(r"\w+|&", title.casefold().removeprefix("the "))


def counted(revision: int, wikitext: str) -> Article:
    """A page that lists several people of one name says nothing about any of them."""
    if _lists_namesakes(wikitext) and _lists_namesakes(without_hidden(wikitext)):
        return ELSEWHERE._replace(revision=revision)
    return Article(ArticleState.READ, revision, count_pronouns(wikitext))


def _lists_namesakes(text: str) -> bool:
    return "__DISAMBIG__" in text or bool(_LIST_OF_NAMESAKES.search(text))


def count_pronouns(wikitext: str) -> PronounCounts:
    """Count he, him and his against she, her and hers in an article's prose."""
    text = prose(wikitext).lower()
    return PronounCounts(he=len(_HE.findall(text)), she=len(_SHE.findall(text)))


def pronoun_gender(counts: PronounCounts | None) -> Ruling[Gender]:
    """The gender that the counts point to, unless they are thin or close."""
    if counts is None:
        return Ruling(None, "No pronouns were counted")
    counted = f"{counts.he} he/him/his and {counts.she} she/her/hers in the article"
    if max(counts) < MIN_COUNT:
        return Ruling(None, f"{counted}: too few to tell")
    if max(counts) < MIN_RATIO * min(counts):
        return Ruling(None, f"{counted}: too close to tell")
    return Ruling(Gender.MALE if counts.he > counts.she else Gender.FEMALE, counted)
