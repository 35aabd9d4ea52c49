"""What a column's values can be, which settles what its name leaves open."""

from collections.abc import Iterable

import polars as pl

from ...core.platforms import CHANNEL_ID
from ..values.cells import given
from ..values.handles import post_authors
from .columns import LINKS, POSTS, USERS, fold

HANDLE = r"^@?[\w.@-]*[A-Za-z][\w.@-]*$"
NESTED = r"^(\[?\{|\w+\().*['\"=]"
"""A whole record in one cell, as Python and R save one."""
PROSE = r"(\S+\s+){4}\S|[\p{Han}\p{Hiragana}\p{Thai}]{12}"
_HASH = r"^[0-9a-f]{32,}$"
_PROFILE_URL = r"(?i)\b(twitter|x|instagram|youtube)\.com/|bsky\.app/|last\.fm/|/@|/users/"
_COUNTS = {*POSTS["followers"], *POSTS["following"]}
_KEYS = {*POSTS["user"], *POSTS["handle"], *USERS["user"]}
_PROFILE = {*_KEYS, *_COUNTS, *LINKS, *POSTS["author_id"], *POSTS["name"], *POSTS["bio"]}
_SAMPLE = 500


def share(column: pl.Series, pattern: str) -> float:
    """How many of the first filled cells match, from 0 to 1."""
    values = given(column.drop_nulls().head(_SAMPLE)).drop_nulls()
    return int(values.str.contains(pattern).sum()) / max(len(values), 1)


def first_with(cells: pl.DataFrame, pattern: str, skip: Iterable[str] = ()) -> str | None:
    """The first column in which most values match."""
    names = (name for name in cells.columns if name not in set(skip))
    return next((name for name in names if share(cells[name], pattern) > 0.5), None)


def are_display_names(column: pl.Series, on_youtube: bool = False) -> bool:
    """No handle has a space, and only YouTube's go beyond ASCII. Many a name does neither."""
    sign = r"\s" if on_youtube else r"[^!-~\p{Cf}]"
    return share(column, f"^([^@:][^:]*)?{sign}[^:]*$") > 1 / 3


def are_handles(column: pl.Series) -> bool:
    return share(column, HANDLE) > 0.5 > share(column, _HASH)


def is_a_false_friend(column: pl.Series, header: set[str]) -> bool:
    """Whether the values show that a known name means something else here."""
    # 4CAT can redact or hash every column about the author, counts included.
    if (name := fold(column.name)) in _PROFILE and share(column, r"(^|/@?)REDACTED\b") > 0.5:
        return True
    match name:
        case "following":
            # X's API has a flag for whether the caller follows the account.
            return share(column, r"(?i)^(true|false)$") == 1
        case "retweet" | "repost":
            return share(column, r"^\d+$") == 1 and share(column, r"^[01]$") < 1
        case "url" | "link":
            return share(column, "^http") > 2 * share(column, _PROFILE_URL)
        case "channelid":
            return share(column, f"^{CHANNEL_ID}$") < 0.5 and column.count() > 0
        case "postid":
            # In a table of comments, it is the post that they answer.
            return {"id", "threadid"} <= header or "commentid" in header
        case "desc":
            return header.isdisjoint({"createtime", "videoid"})
        case "text":
            # Mastodon gives a post's source text only when it is deleted.
            return "content" in header and not given(column).count()
    return name in _KEYS | _COUNTS and share(column, NESTED if name in _KEYS else _HASH) > 0.5


def own_link(cells: pl.DataFrame, keys: list[str]) -> str | None:
    """The column with each post's own address, and not one that it shares: that names its keys."""
    top, names = cells.head(_SAMPLE), {fold(name): name for name in cells.columns}
    values = [given(top[key]).drop_nulls().str.to_lowercase() for key in keys]
    for name in filter(None, map(names.get, LINKS)):
        links = given(top[name]).str.to_lowercase()
        named = (links.str.contains_any(each.to_list()) for each in values)
        is_own = not keys or any(2 * each.sum() > top.height for each in named)
        if is_own and 2 * post_authors(given(top[name]))["platform"].count() > top.height:
            return name
    return None


def numbers_the_rows(ids: pl.Series, fewest: int) -> bool:
    """Taken for a platform's ids, 1, 2, 3 would be other people's accounts."""
    numbers = ids.cast(pl.String).cast(pl.Int64, strict=False)
    if len(numbers) < fewest or numbers.has_nulls():
        return False
    # The sheet may have been sorted since, and lost some rows.
    return numbers.is_unique().all() and numbers.is_between(0, 2 * len(numbers)).all()


def has_several(key: pl.Series, other: pl.Series) -> bool:
    """Whether a key comes with more values than renamed accounts would in a list of profiles."""
    pairs = pl.DataFrame({"key": given(key), "other": given(other)}).drop_nulls()
    return pairs.height > 0 and pairs.n_unique() >= 1.5 * pairs["key"].n_unique()
