"""What the platforms' readers make of a JSON record. Values stay as JSON gave them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from ..io.chunks import Chunk, Origin, text_column
from ..options import Table

Record = dict[str, Any]
_FORMATS = {"x": "X API", "bluesky": "Bluesky API", "mastodon": "Mastodon API"}


class RawProfile(NamedTuple):
    id: Any = None
    handle: Any = None
    name: Any = None
    bio: Any = None
    followers: Any = None
    following_count: Any = None
    verified: Any = None
    verified_type: Any = None
    pronouns: Any = None
    is_bot: Any = None


class RawPost(NamedTuple):
    author: RawProfile
    text: Any
    id: Any
    created_at: Any
    is_repost: bool = False
    reposted_author: Any = None
    versions: Any = None
    """The ids of all the versions of an edited post."""


class RawListing(NamedTuple):
    """An account as a member of a table. With no table, the command decides."""

    profile: RawProfile
    table: Table | None = None
    owner: Any = None
    """Who follows it."""


Row = RawPost | RawListing


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def records(value: Any) -> list[Record]:
    """The objects in a list, or a lone object as a list."""
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, dict)]


def counted(author: RawProfile, others: Sequence[RawProfile]) -> list[Row]:
    """The reposted or mentioned accounts whose follower count a post brings along."""
    return [
        RawListing(other, Table.ACCOUNTS)
        for other in others
        if other.followers is not None and other.handle != author.handle
    ]


class RawRows:
    """Rows on their way to chunks, kept apart by platform and table."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._rows: dict[tuple[str, Table | None], list[tuple[int, Row]]] = defaultdict(list)
        self._counted: set[str] = set()
        self.size = 0

    def add(self, platform: str, line: int, rows: Sequence[Row]) -> None:
        for row in rows:
            table = Table.POSTS if isinstance(row, RawPost) else row.table
            if isinstance(row, RawListing) and table is Table.ACCOUNTS:
                # A much retweeted account comes along with every retweet.
                if (handle := str(row.profile.handle)) in self._counted:
                    continue
                self._counted.add(handle)
            self._rows[platform, table].append((line, row))
        self.size += len(rows)

    def flush(self, format_: str | None = None) -> Iterator[Chunk]:
        for (platform, table), numbered_rows in self._rows.items():
            lines, rows = zip(*numbered_rows, strict=True)
            origin = replace(
                self._origin,
                format=format_ or _FORMATS[platform],
                table=table,
                platform=platform,
                native=True,
            )
            yield Chunk(origin, _cells(rows), pl.Series(lines))
        self._rows.clear()
        self.size = 0


def _cells(rows: Sequence[Row]) -> pl.DataFrame:
    """Rows of one type, under column names that need no further mapping."""
    profiles, *rest = zip(*rows, strict=True)
    is_post = isinstance(rows[0], RawPost)
    names = [f"author_{name}" if is_post else name for name in RawProfile._fields]
    columns = zip(
        [*names, *rows[0]._fields[1:]], [*zip(*profiles, strict=True), *rest], strict=True
    )
    return pl.DataFrame(text_column(name, values) for name, values in columns if name != "table")
