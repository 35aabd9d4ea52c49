"""One run of the collector: starting a collection, or carrying on with one, and finishing it."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any

from ..core.collection import Collection
from ..core.errors import InputError, option
from ..services.budget import Budget
from .client import Absence, Client, ProfileRow, batches
from .fetching import Fetcher
from .folder import Folder
from .settings import Settings, Whom
from .tables import write_tables

logger = logging.getLogger(__name__)

_USUAL_FOLLOWS = 300
_COUNTED_ACCOUNTS_A_USER = 25
"""Guesses for the estimate, which comes before anything is known of the users."""


def run(
    typed: Sequence[str], settings: Settings, client: Client, budget: Budget, folder: Folder
) -> Collection:
    names = sorted(set(map(client.account_name, typed)))
    # A digest, because one of those named may have opted out.
    wanted = asdict(settings) | {"named": sha256(" ".join(names).encode()).hexdigest()}
    record = _earlier(folder, wanted)
    if record and record.finished_at:
        logger.info("%s was finished at %s, so nothing is fetched", folder.path, record.finished_at)
    else:
        # Before the folder is made, so that a misspelt handle leaves nothing behind.
        is_begun = record and folder.has("named")
        named = folder.load("named") if is_begun else _find(names, settings, client)
        with folder.held(), _keeping_pace(budget, folder):
            if record := _earlier(folder, wanted):
                logger.info("Carrying on with the collection begun at %s", record.started_at)
            else:
                record = Collection(client.platform, client.source, wanted, _now(budget))
                folder.write_record(record)
            folder.save("named", named)
            _announce(named, settings, client, budget)
            fetched = Fetcher(client, settings, folder, budget.clock).fetch(named)
            record = replace(write_tables(fetched, folder, record), finished_at=_now(budget))
            folder.write_record(record)
    folder.remove_checkpoints()
    return record


def _earlier(folder: Folder, wanted: Mapping[str, Any]) -> Collection | None:
    record = folder.record()
    for name, value in wanted.items():
        if record and (before := record.settings.get(name)) != value:
            setting = option(name, before, flag="--as" if name == "whom" else None)
            how = f"without {setting}" if before is None else f"with {setting}"
            raise InputError(
                f"{folder.path} holds a collection made "
                f"{'for other accounts' if name == 'named' else how}. "
                "Repeat that command, delete the folder, or name another."
            )
    return record


def _find(names: list[str], settings: Settings, client: Client) -> list[ProfileRow | Absence]:
    found = [each for batch in batches(names, client) for each in client.find(batch)]
    answers = list(zip(names, found, strict=True))
    if unknown := [name for name, each in answers if each == Absence.GONE]:
        raise InputError(
            f"Found no account called {', '.join(unknown)} at {client.source}. "
            "It may be misspelt, renamed or deactivated."
        )
    hidden = [name for name, each in answers if each == Absence.OPTED_OUT]
    if hidden and (settings.whom is Whom.FOLLOWERS or hidden == names):
        raise InputError(
            f"{', '.join(hidden)} opted out of being shown to logged-out viewers, "
            "and so cannot be collected."
        )
    return found


@contextmanager
def _keeping_pace(budget: Budget, folder: Folder) -> Iterator[None]:
    """No request outlives the run, and a wait that the service asked of it holds for the next."""
    if folder.has("pace"):
        budget.recent, budget.not_before = folder.load("pace")
    try:
        yield
    finally:
        budget.clock.stop()
        folder.save("pace", (list(budget.recent), dict(budget.not_before)))


def _announce(
    named: Sequence[ProfileRow | Absence], settings: Settings, client: Client, budget: Budget
) -> None:
    def pages_of(items: int) -> int:
        return math.ceil(items / client.page_size)

    counts = [each["followers"] or 0 for each in named if isinstance(each, dict)]
    if settings.whom is Whom.FOLLOWERS:
        listed = [min(count, settings.newest or count) for count in counts]
        users = sum(min(count, settings.sample) for count in listed)
        work = f"listing {sum(listed):,} followers and reading {users:,} of them"
    else:
        listed, users = [], len(counts)
        work = f"reading the named users ({users:,})"
    lists = pages_of(min(settings.follows, _USUAL_FOLLOWS)) + pages_of(settings.posts)
    profiles = 1 + (_COUNTED_ACCOUNTS_A_USER if settings.follows else 0)
    each_user = lists + profiles / client.profiles_a_request
    requests = sum(map(pages_of, listed)) + math.ceil(users * each_user)
    minutes = requests // budget.pace.requests_per_minute
    time = f"at least {minutes:,} minutes" if minutes > 1 else "a minute or so"
    logger.info("In all, %s takes about %s requests and %s", work, f"{requests:,}", time)


def _now(budget: Budget) -> str:
    return budget.clock.now().strftime("%Y-%m-%dT%H:%M:%SZ")
