"""What a run has done so far."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.attributes import Status
from ..core.records import Article, ArticleState


@dataclass
class Tally:
    added: int = 0
    """Accounts that were new to the store."""
    not_popular: int = 0
    unlisted: int = 0
    """Followed or mentioned accounts with no count that Wikidata does not list: never stored."""
    matched: int = 0
    not_found: int = 0
    ambiguous: int = 0
    failed: int = 0
    articles_read: int = 0
    articles_unchanged: int = 0
    articles_missing: int = 0
    rederived: int = 0
    """Celebrities derived again from stored facts, after a change of rules or mapping."""
    requests: int = 0

    @property
    def checked(self) -> int:
        return self.matched + self.not_found + self.ambiguous + self.failed

    @property
    def articles(self) -> int:
        return self.articles_read + self.articles_unchanged + self.articles_missing

    def count_accounts(self, statuses: Iterable[Status]) -> None:
        for status, number in Counter(statuses).items():
            setattr(self, status, getattr(self, status) + number)

    def count_articles(self, articles: Iterable[Article]) -> None:
        for article in articles:
            if article.state is not ArticleState.READ:
                self.articles_missing += 1
            elif article.pronouns:
                self.articles_read += 1
            else:
                self.articles_unchanged += 1
