"""Keeping the local index of handles current. Matching against it sends no handle anywhere."""

import logging
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from ..core.platforms import PLATFORMS
from ..core.records import GivenAccount, QueuedAccount
from ..db.store import Connection
from ..db.write import handle_index
from .clock import now
from .job import Job
from .matching import Candidates, candidates_in_index

logger = logging.getLogger(__name__)

A = TypeVar("A", GivenAccount, QueuedAccount)

_RENEW_AFTER = timedelta(weeks=1)


class Indexes:
    """The id of each platform's index, once prepared."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._ids: dict[str, int] = {}

    def __getitem__(self, platform: str) -> int:
        return self._ids[platform]

    def prepare(
        self, platforms: Collection[str], pins: Collection[str], at_risk: Collection[str] = ()
    ) -> None:
        """`at_risk` are the platforms with matches that are about to be rechecked."""
        job, source = self._job, self._job.wikidata
        source.expect([PLATFORMS[name] for name in platforms], pins)
        for name in sorted(set(platforms) - self._ids.keys()):
            with job.store.exclusive("index", job.clock.pause):
                guarded = name in at_risk and not source.is_file
                self._ids[name] = self._cached(name, guarded) or self._renewed(name, guarded)

    def candidates(
        self, connection: Connection, accounts: Sequence[A], *, contested: bool = True
    ) -> Iterator[tuple[A, Candidates]]:
        """What each account could match, a platform at a time."""
        for platform in sorted({each.platform for each in accounts}):
            own = [each for each in accounts if each.platform == platform]
            found = handle_index.look_up(connection, self[platform], own, contested=contested)
            for account, listings in zip(own, found, strict=True):
                yield account, candidates_in_index(account.platform_id, listings)

    def _cached(self, platform: str, guarded: bool) -> int | None:
        job = self._job
        fresh_since = job.clock.started - min(_RENEW_AFTER, job.refresh_after)
        index_id = handle_index.find_index(job.store, platform, job.wikidata.name, fresh_since)
        if index_id and guarded:
            with job.store.connect() as connection:
                if not job.safeguard.allows(*handle_index.losses(connection, platform, index_id)):
                    return None  # Perhaps it was taken while the endpoint was loading.
        return index_id

    def _renewed(self, name: str, guarded: bool) -> int:
        job, source, platform = self._job, self._job.wikidata, PLATFORMS[name]
        stage = f"Listing Wikidata's {name} handles"
        logger.info(stage)
        job.clock.tick(stage, 0, 1)
        listings = source.listings(platform)
        job.clock.tick(stage, 1, 1)
        renewal = handle_index.replace_index(job.store, platform, source.name, listings, now())
        with renewal as (connection, index_id):
            if guarded:
                losses = handle_index.losses(connection, name, index_id)
                job.safeguard.check(*losses, f"matched {name} accounts")
        handle_index.drop_other_indexes(job.store, source.name, now() - _RENEW_AFTER)
        return index_id
