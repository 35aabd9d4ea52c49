"""What the collector needs of a platform. The rows are plain dicts, so they save as JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, TypedDict

from ..core.errors import ServiceError


class AccountRow(TypedDict):
    id: str
    handle: str | None
    verified: bool


class ProfileRow(AccountRow):
    name: str | None
    bio: str | None
    pronouns: str | None
    followers: int | None
    following: int | None
    is_bot: bool


class PostRow(TypedDict):
    id: str
    text: str
    """Of a repost, only ``RT @author:``."""
    created_at: str | None
    is_repost: bool
    author: str
    """The id of whoever wrote it, or wrote its original."""


class Absence(StrEnum):
    OPTED_OUT = "opted out"
    GONE = "gone"


class Absent(Exception):
    """The owner of a list is not to be read."""

    def __init__(self, reason: Absence) -> None:
        self.reason = reason


class Unreadable(ServiceError):
    """One request keeps failing, although the service answers others."""


@dataclass(frozen=True)
class ListPage[T]:
    items: dict[str, T | None]
    """By id, newest first. None stands for whatever belongs to someone who opted out."""
    cursor: str | None


class Client(Protocol):
    """Threads share a client. Its three lists may raise `Absent` and `Unreadable`."""

    platform: str
    source: str
    page_size: int
    profiles_a_request: int

    def account_name(self, typed: str) -> str:
        """The handle or id in what a user typed, as `find` takes it."""
        ...

    def find(self, names: Sequence[str]) -> list[ProfileRow | Absence]:
        """An answer for each handle or id, or else an error."""
        ...

    def profiles(self, ids: Sequence[str]) -> list[ProfileRow | Absence]:
        """An answer for each id. A profile that the service cannot give counts as gone."""
        ...

    def followers(self, id_: str, cursor: str | None) -> ListPage[AccountRow]: ...

    def follows(self, id_: str, cursor: str | None) -> ListPage[AccountRow]: ...

    def posts(self, id_: str, cursor: str | None) -> ListPage[PostRow]: ...


def name_of(account: AccountRow) -> str:
    return account["handle"] or account["id"]


def batches(names: Sequence[str], client: Client) -> list[Sequence[str]]:
    size = client.profiles_a_request
    return [names[start : start + size] for start in range(0, len(names), size)]


def pages[T](
    read: Callable[[str | None], ListPage[T]], cursor: str | None = None
) -> Iterator[ListPage[T]]:
    """A list to its end, where the last page has no cursor. A short or empty page is not the end.

    A server that repeats a cursor may repeat the page too, so nothing is given twice running.
    """
    seen, previous = {None, cursor}, {}
    while True:
        page = read(cursor)
        cursor = None if page.cursor in seen else page.cursor
        yield ListPage({id_: row for id_, row in page.items.items() if id_ not in previous}, cursor)
        if cursor is None:
            return
        seen.add(cursor)
        previous = page.items
