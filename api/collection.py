"""Collecting a corpus from Bluesky."""

import os
from collections.abc import Iterable
from contextlib import closing

from ..collect.bluesky import Bluesky
from ..collect.collector import run
from ..collect.folder import Folder
from ..collect.settings import COLLECTING_PACE, Settings, Whom
from ..core import defaults
from ..core.choices import choose, listed
from ..core.collection import Collection as Collection
from ..core.errors import InputError
from ..services.budget import Budget, Pace
from ..services.clock import Clock, Progress


def collect(
    handles: str | Iterable[str],
    output: str | os.PathLike[str],
    *,
    whom: str = Whom.FOLLOWERS,
    sample: int = defaults.SAMPLE,
    seed: int = 0,
    newest: int | None = None,
    posts: int = defaults.POSTS,
    follows: int = defaults.FOLLOWS,
    contact: str | None = None,
    bluesky_api: str | None = None,
    pace: Pace = COLLECTING_PACE,
    progress: Progress | None = None,
) -> Collection:
    """Write a random sample of each account's followers to a folder, and return its record.

    The arguments are those of ``entourage collect``, with ``whom`` for ``--as``. Bad input raises
    InputError, and a service that stays down ServiceError. The same call then carries on.
    """
    settings = Settings(choose(whom, Whom, "choice of users"), sample, seed, newest, posts, follows)
    if not (names := listed(handles)):
        raise InputError("Name at least one account to collect.")
    budget = Budget(pace, Clock(progress=progress))
    with _bluesky(bluesky_api, contact, budget) as client:
        return run(names, settings, client, budget, Folder(output))


def named_bluesky(url: str | None) -> str | None:
    return url or os.environ.get("ENTOURAGE_BLUESKY_API")


def check_bluesky(url: str | None, contact: str | None, pace: Pace) -> str:
    with _bluesky(url, contact, Budget(pace, Clock())) as client:
        client.check()
        return f"{client.source} answers"


def _bluesky(url: str | None, contact: str | None, budget: Budget) -> closing[Bluesky]:
    contact = contact or os.environ.get("ENTOURAGE_CONTACT")
    return closing(Bluesky(named_bluesky(url) or defaults.BLUESKY_API, contact, budget))
