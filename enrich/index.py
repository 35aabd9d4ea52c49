"""Keeping the local index of handles current. Matching against it sends no handle anywhere."""

import logging
from collections.abc import Collection, Iterator, Sequence

from ..core.errors import EnrichError
from ..core.platforms import PLATFORMS
from ..core.records import GivenAccount, QueuedAccount
from ..db.store import Connection
from ..db.write import handle_index, queue
from ..db.write.handle_index import StoredIndex
from .matching import Candidates, candidates_in_index
from .run import INDEX_LIFETIME, RunContext

logger = logging.getLogger(__name__)


class HandleIndexes:
    """Each platform's index, once prepared."""

    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._prepared: dict[str, StoredIndex] = {}

    def __getitem__(self, platform: str) -> StoredIndex:
        return self._prepared[platform]

    def unfinished(self) -> set[str]:
        """The platforms whose ids an earlier run could not get."""
        return {name for name, index in self._stored().items() if index.lacks_ids_since}

    def prepare(
        self, platforms: Collection[str], pins: Collection[str], at_risk: Collection[str] = ()
    ) -> None:
        """`at_risk` are the platforms with matches that are about to be rechecked."""
        run = self._run
        run.wikidata.expect([PLATFORMS[name] for name in platforms], pins)
        for name in sorted(set(platforms) - self._prepared.keys()):
            with run.store.exclusive("index", run.clock.pause):
                guarded, index = (
                    name in at_risk and not run.wikidata.is_file,
                    self._stored().get(name),
                )
                if not (index and self._is_usable(name, index, guarded)):
                    self._renew(name, index, guarded)
                self._prepared[name] = self._stored()[name]

    def candidates[A: (GivenAccount, QueuedAccount)](
        self, connection: Connection, accounts: Sequence[A], *, contested: bool = True
    ) -> Iterator[tuple[A, Candidates]]:
        """What each account could match, a platform at a time."""
        for platform in sorted({each.platform for each in accounts}):
            own = [each for each in accounts if each.platform == platform]
            keys = [each.key for each in own]
            hits = handle_index.look_up(connection, self[platform].id, keys, contested=contested)
            yield from zip(own, map(candidates_in_index, keys, hits, strict=True), strict=True)

    def _stored(self) -> dict[str, StoredIndex]:
        return handle_index.stored_indexes(self._run.store, self._run.wikidata.name)

    def _is_usable(self, platform: str, index: StoredIndex, guarded: bool) -> bool:
        run = self._run
        if index.lacks_ids_since:
            return index.loaded_at >= run.clock.started  # Another worker has just tried.
        if index.loaded_at < run.index_fresh_since:
            return False
        # One that would unmatch many was perhaps taken while the endpoint was loading.
        with run.store.connect() as connection:
            return not guarded or run.safeguard.allows(
                *handle_index.losses(connection, platform, index.id)
            )

    def _renew(self, name: str, old: StoredIndex | None, guarded: bool) -> None:
        run, source, platform = self._run, self._run.wikidata, PLATFORMS[name]
        stage = f"Listing Wikidata's {name} handles"
        logger.info(stage)
        run.clock.tick(stage, 0, 1)
        listings, lacks_ids = source.listings(platform)
        run.clock.tick(stage, 1, 1)
        now, lacked_since = run.clock.now(), old.lacks_ids_since if old else None
        if lacked_since and not lacks_ids:
            with run.store.connect() as connection:
                queue.queue_again(connection, name, lacked_since)
                connection.commit()
        lacks_since = (lacked_since or now) if lacks_ids else None
        renewal = handle_index.replace_index(
            run.store, platform, source.name, listings, now, lacks_since
        )
        try:
            with renewal as (connection, index_id):
                # An index that lacks ids unmatches nobody, so it needs no guard.
                if guarded and not lacks_ids:
                    losses = handle_index.losses(connection, name, index_id)
                    run.safeguard.check(*losses, f"matched {name} accounts")
        except EnrichError:
            run.downloads.discard(name)
            raise
        if not lacks_ids:
            run.downloads.discard(name)
        handle_index.drop_other_indexes(run.store, source.name, now - INDEX_LIFETIME)
