"""Wikidata live: the query service first, and the entity API for facts that it will not give."""

import logging
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

import msgspec

from ...core.errors import ServiceError
from ...core.platforms import Platform
from ...core.records import Concept, Item
from ...db.write.runs import Downloads
from ...services.budget import Budget
from ...services.clock import Clock
from ...services.http import TooLarge
from ...services.service import BatchSize
from . import queries
from .entity import LABEL_LANGUAGES, Entity, concept_of, entity_type, item_of
from .graph import Pairs, join_index
from .protocols import Answers, HandleList
from .query_service import QueryService
from .statements import FactReader
from .wikimedia import ACTION_API_BATCH, ActionApi, advice

logger = logging.getLogger(__name__)


_LARGEST_ID = 2**31 - 1
"""Wikibase fails a whole request that names an id past this."""
_SECONDS_ON_THE_ENTITY_API = 15 * 60
"""After this long, the query service gets another chance."""
_SMALLEST_SHARE_REMEMBERED = 16
"""A batch that shrinks to less than this fraction is closing in on one bad item."""


def remembered_size(downloads: Downloads, topic: str, name: str, *, most: int) -> BatchSize:
    """Runs that get only a query or two each would otherwise all try the size that fails."""
    key, least = f"{name} size", most // _SMALLEST_SHARE_REMEMBERED
    return BatchSize(
        downloads.load(topic, key).get(key, most),
        remember=lambda items: downloads.save(topic, key, max(items, least)),
    )


class EntityApi(ActionApi):
    """`wbgetentities`, which answers in the dump's JSON."""

    def __init__(self, url: str, contact: str | None, budget: Budget, reader: FactReader) -> None:
        when_down = "It is needed only while the query service gives no facts."
        super().__init__(url, contact, budget, advice("wikidata_api", when_down))
        self._size = BatchSize(ACTION_API_BATCH)
        self._reader, self._entity = reader, entity_type(reader)

    def items(self, ids: Collection[str]) -> Iterator[Answers[Item]]:
        return self._answers(ids, lambda id_, entity: item_of(entity, self._reader))

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        return self._answers(ids, lambda id_, entity: concept_of(entity)._replace(id=id_))

    def probe(self, timeout: float) -> object:
        return self._entities(lambda id_, entity: entity, ["Q5"], timeout)

    def _answers[T](
        self, ids: Collection[str], read: Callable[[str, Entity], T]
    ) -> Iterator[Answers[T]]:
        possible = sorted(id_ for id_ in ids if int(id_[1:]) <= _LARGEST_ID)
        request = partial(self._entities, read)
        for batch, found in self.service.in_batches(request, possible, self._size, self.probe):
            yield (
                Answers(failed=dict.fromkeys(batch, found))
                if isinstance(found, str)
                else Answers(found)
            )

    def _entities[T](
        self, read: Callable[[str, Entity], T], ids: Sequence[str], timeout: float
    ) -> dict[str, T]:
        form = {
            "action": "wbgetentities",
            "ids": "|".join(ids),
            "props": "info|labels|descriptions|claims|sitelinks",
            "languages": "|".join(LABEL_LANGUAGES),
            "sitefilter": "enwiki",
        }
        document = self.ask(form, timeout)
        if "truncated" in str(document.get("warnings")):
            raise TooLarge("the reply was truncated")
        try:
            entities = document["entities"]
            # A merged item comes as its successor, and says where it was redirected from.
            entities |= {
                each["redirects"]["from"]: each for each in entities.values() if "redirects" in each
            }
            return {
                id_: read(id_, msgspec.convert(entities[id_], self._entity))
                for id_ in ids
                if "missing" not in entities[id_]
            }
        except (KeyError, TypeError, AttributeError) as error:
            raise TooLarge(f"the reply lacks {error}") from None
        except msgspec.ValidationError as error:
            raise TooLarge(f"the reply is not an entity: {error}") from None


class LiveWikidata:
    is_file = False

    def __init__(
        self,
        query_service: QueryService,
        entity_api: EntityApi | None,
        downloads: Downloads,
        clock: Clock,
    ) -> None:
        self.name = query_service.name
        self._query_service, self._entity_api = query_service, entity_api
        self._downloads, self._clock = downloads, clock
        self._gave_way_at = -math.inf

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        """A service answers anything at any time."""

    def listings(self, platform: Platform) -> HandleList:
        found = join_index(platform, partial(self._index_part, platform.name))
        if not found.listings:
            self._downloads.discard(platform.name)
            self._query_service.any_item()
        return found

    def items(self, ids: Collection[str]) -> Iterator[Answers[Item]]:
        return self._from_either(lambda source, some: source.items(some), ids)

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        return self._from_either(lambda source, some: source.concepts(some), ids)

    def close(self) -> None:
        if self._entity_api:
            self._entity_api.close()

    def _index_part(self, platform: str, pattern: str) -> Pairs:
        """Each piece is stored as it arrives, so that no run fetches what an earlier one did."""
        pairs: Pairs = []
        left = set(queries.BUCKETS)
        size = remembered_size(self._downloads, platform, pattern, most=len(left))
        for buckets, stored in self._downloads.load(platform, f"{pattern} #").values():
            # The pieces are fetched in order, and any after one that has expired is left aside.
            if left and buckets[0] == min(left):
                pairs += stored
                left -= set(buckets)
        for buckets, fetched in self._query_service.index_part(pattern, sorted(left), size):
            self._downloads.save(platform, f"{pattern} #{buckets[0]:02x}", (buckets, fetched))
            pairs += fetched
        return pairs

    def _from_either[T](
        self,
        ask: Callable[[QueryService | EntityApi, Collection[str]], Iterator[Answers[T]]],
        ids: Collection[str],
    ) -> Iterator[Answers[T]]:
        left = set(ids)
        while True:
            # With no time left, it is for the query service to say whether the run has failed.
            spare = self._entity_api if self._clock.remaining > 0 else None
            is_resting = self._clock.time() < self._gave_way_at + _SECONDS_ON_THE_ENTITY_API
            source = spare if spare and is_resting else self._query_service
            self._query_service.give_way_at = ACTION_API_BATCH if spare else 0
            try:
                for answers in ask(source, set(left)):
                    left -= answers.found.keys() | answers.failed.keys()
                    yield answers
                return
            except ServiceError as error:
                if not spare:
                    raise
                if source is self._query_service:
                    logger.warning("%s Asking %s instead.", error, spare.name)
                    self._gave_way_at = self._clock.time()
                else:
                    logger.warning("%s Going back to %s.", error, self.name)
                    spare.close()
                    self._entity_api = None
