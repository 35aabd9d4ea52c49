"""A random sample of a list that can only be read from its newest end.

Each follower is ranked by a seeded hash of their id, and the lowest ranks are the sample. Unlike a
reservoir's draw, that does not depend on the order of the list, on where its pages are cut, or on
where a run was interrupted.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice

from .client import AccountRow, ListPage, pages
from .settings import Settings

_PAGES_A_STEP = 10


def draw(ids: Iterable[str], size: int, seed: int) -> list[str]:
    def rank(id_: str) -> bytes:
        return blake2b(f"{seed} {id_}".encode(), digest_size=16).digest()

    return heapq.nsmallest(size, set(ids), key=rank)


@dataclass(frozen=True)
class Draw:
    """The sample of a list so far, and where to read on."""

    ids: list[str] = field(default_factory=list)
    listed: int = 0
    opted_out: int = 0
    cursor: str | None = None
    finished: bool = False
    newest_only: bool = False


def draws(
    read: Callable[[str | None], ListPage[AccountRow]], so_far: Draw, settings: Settings
) -> Iterator[Draw]:
    """Read on to the end of the list, giving the draw after every few pages.

    A list's last page may repeat the one before, which a run that resumed there could not tell. So
    a draw is given only once the page after it is known not to be the last.
    """
    if so_far.finished:
        return
    ids, listed, opted_out = list(so_far.ids), so_far.listed, so_far.opted_out
    cursor = so_far.cursor
    for number, page in enumerate(pages(read, cursor)):
        if number and number % _PAGES_A_STEP == 0 and page.cursor:
            ids = draw(ids, settings.sample, settings.seed)
            yield Draw(list(ids), listed, opted_out, cursor)
        rows = list(islice(page.items.values(), settings.newest and settings.newest - listed))
        ids += (row["id"] for row in rows if row)
        listed, opted_out = listed + len(rows), opted_out + rows.count(None)
        cursor, newest_only = page.cursor, len(rows) < len(page.items)
        if newest_only or cursor is None:
            ids = draw(ids, settings.sample, settings.seed)
            yield Draw(ids, listed, opted_out, finished=True, newest_only=newest_only)
            return
