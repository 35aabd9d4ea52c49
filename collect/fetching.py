"""The stages of a collection: the sample, its profiles, their follows and posts, and the counts.

Every answer is saved as a checkpoint, and each stage is worked out from the checkpoints before it.
So a run that was interrupted asks only for what is missing, and ends with the same corpus.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, TypedDict

from ..core.collection import Extent
from ..core.errors import InputError
from ..services.clock import Clock
from .client import (
    Absence,
    Absent,
    AccountRow,
    Client,
    ListPage,
    PostRow,
    ProfileRow,
    Unreadable,
    batches,
    name_of,
    pages,
)
from .folder import Folder
from .sampling import Draw, draws
from .settings import Settings, Whom

logger = logging.getLogger(__name__)


_CONNECTIONS = 4
_SEVERAL_USERS = 2

Profiles = dict[str, ProfileRow | Absence]
"""By id. Once saved and loaded, an `Absence` is a string that equals it."""


class Activity(TypedDict):
    follows: list[AccountRow]
    follow_list: Extent
    posts: list[PostRow]
    post_list: Extent


@dataclass(frozen=True)
class Fetched:
    draws: list[tuple[ProfileRow | None, Draw]]
    """Each with the account whose followers it holds, or None if its users were named."""
    audiences_gone: int
    profiles: Profiles
    counted: list[str]
    """The ids of the accounts that were named, or that several users follow."""
    activities: Iterator[tuple[str, Activity | Absence]]
    """Loaded a user at a time."""


@dataclass(frozen=True)
class Fetcher:
    client: Client
    settings: Settings
    folder: Folder
    clock: Clock

    def fetch(self, named: Sequence[ProfileRow | Absence]) -> Fetched:
        accounts = {each["id"]: each for each in named if isinstance(each, dict)}
        drawn: list[tuple[ProfileRow | None, Draw]] = []
        vanished: Profiles = {}
        if self.settings.whom is Whom.USERS:
            hidden = named.count(Absence.OPTED_OUT)
            drawn.append((None, Draw(list(accounts), len(accounts) + hidden, hidden)))
        else:
            for number, account in enumerate(accounts.values()):
                if isinstance(draw := self._draw(f"draw {number}", account), Draw):
                    drawn.append((account, draw))
                else:
                    vanished[account["id"]] = draw
        if not drawn:
            raise InputError("There is no account left whose followers can be listed.")

        ids = sorted({id_ for _, draw in drawn for id_ in draw.ids})
        profiles = self._with_profiles({**accounts, **vanished}, ids, "Reading profiles")
        users = [id_ for id_ in ids if isinstance(profiles[id_], dict)]
        activities = partial(self._results, "Reading follows and posts", self._activity, users)

        followed = Counter[str]()
        for user, activity in activities():
            if isinstance(activity, dict):
                followed.update(each["id"] for each in activity["follows"])
            else:
                profiles[user] = activity
        several = {id_ for id_, count in followed.items() if count >= _SEVERAL_USERS}
        counted = sorted(several.union(account["id"] for account, _ in drawn if account))
        profiles = self._with_profiles(profiles, counted, "Counting followers")
        return Fetched(drawn, len(vanished), profiles, counted, activities())

    def _draw(self, checkpoint: str, account: ProfileRow) -> Draw | Absence:
        saved = self.folder.load(checkpoint) if self.folder.has(checkpoint) else {}
        if isinstance(saved, str):
            return Absence(saved)
        draw, name, count = Draw(**saved), name_of(account), account["followers"] or 0
        total = min(count, self.settings.newest or count)
        steps = draws(partial(self.client.followers, account["id"]), draw, self.settings)
        try:
            for draw in steps:
                self.folder.save(checkpoint, asdict(draw))
                done = total if draw.finished else min(draw.listed, total)
                self.clock.tick(f"Listing the followers of {name}", done, total)
        except Absent as absent:
            logger.warning("Skipped %s, which vanished or opted out meanwhile", name)
            self.folder.save(checkpoint, absent.reason)
            return absent.reason
        return draw

    def _with_profiles(self, known: Profiles, ids: Sequence[str], stage: str) -> Profiles:
        missing = batches([id_ for id_ in ids if id_ not in known], self.client)
        return known | {
            id_: profile
            for batch, found in self._results(stage, self.client.profiles, missing)
            for id_, profile in zip(batch, found, strict=True)
        }

    def _activity(self, user: str) -> Activity | Absence:
        try:
            follows, follow_list = _newest(self.client.follows, user, self.settings.follows)
            posts, post_list = _newest(self.client.posts, user, self.settings.posts)
        except Absent as absent:
            return absent.reason
        return Activity(follows=follows, follow_list=follow_list, posts=posts, post_list=post_list)

    def _results[T](
        self, stage: str, request: Callable[[T], object], items: Sequence[T]
    ) -> Iterator[tuple[T, Any]]:
        """Each item with its answer, once those that have no checkpoint are fetched."""
        checkpoints = {f"{stage} {number}": item for number, item in enumerate(items)}
        missing = [name for name in checkpoints if not self.folder.has(name)]
        # Unlike an executor's, this pool's threads do not hold up Ctrl-C while they wait.
        with ThreadPool(_CONNECTIONS) as pool:
            answers = pool.imap_unordered(lambda name: (name, request(checkpoints[name])), missing)
            for done, (name, answer) in enumerate(answers, start=len(items) - len(missing) + 1):
                self.folder.save(name, answer)
                self.clock.tick(stage, done, len(items))
        return ((item, self.folder.load(name)) for name, item in checkpoints.items())


def _newest[T](
    read: Callable[[str, str | None], ListPage[T]], user: str, most: int
) -> tuple[list[T], Extent]:
    """Part of a list that broke off would pass for the whole, so none of it is kept."""
    rows: dict[str, T] = {}
    listed = 0
    try:
        for page in pages(partial(read, user)) if most else ():
            rows |= {id_: row for id_, row in page.items.items() if row}
            listed += len(page.items)
            if page.cursor is None and len(rows) <= most:
                return list(rows.values()), Extent.WHOLE
            if listed >= most:
                return list(rows.values())[:most], Extent.NEWEST
    except Unreadable:
        logger.warning("One user's list keeps failing, and is recorded as unknown")
    return [], Extent.UNKNOWN
