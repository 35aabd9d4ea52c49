"""What the worker asks of a source."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...core.platforms import Platform
from ...core.records import Article, Concept, Item, Listing, OwedArticle


@dataclass
class Answers[T]:
    """By the id asked about. An id in neither mapping is one that the source does not have."""

    found: dict[str, T] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """With the cause."""

    def update(self, more: Answers[T]) -> None:
        self.found |= more.found
        self.failed |= more.failed


class HandleList(NamedTuple):
    listings: list[Listing]
    lacks_ids: bool = False
    """Every handle is there, but some of the platform's own ids could not be had."""


class WikidataSource(Protocol):
    name: str
    """Tells this source from every other, and is safe to log."""
    is_file: bool
    """A file may be a subset, or older than the store."""

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        """Announce all that a run will ask for beyond listed items, so that one pass can serve."""
        ...

    def listings(self, platform: Platform) -> HandleList:
        """Every handle and id of the platform that is not deprecated."""
        ...

    def items(self, ids: Collection[str]) -> Iterator[Answers[Item]]:
        """In instalments, to be kept as they come. An item that was merged gives its successor."""
        ...

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        """May include ancestors that were not asked for."""
        ...

    def close(self) -> None: ...


class WikipediaSource(Protocol):
    name: str

    def read(self, owed: Sequence[OwedArticle]) -> Iterator[dict[OwedArticle, Article]]:
        """Articles in instalments, to be saved as they come. One that is left out stays owed."""
        ...

    def close(self) -> None: ...
