"""X's API, versions 1.1 and 2, as it replies and as twarc saves it, and X's archive.

Of an archive, only the files in `_NEEDED` are opened, and of account.js only the id and the two
names are kept.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from ...core.errors import InputError
from ..detect.columns import count_known
from ..io.chunks import Chunk, Origin
from ..io.files import InputFile
from ..options import ReadOptions, Table
from ..values.dates import parse_time
from .json_values import document_values
from .rows import RawListing, RawPost, RawProfile, RawRows, Record, Row, counted, dig, records

MARKERS = {
    "id_str",
    "data",
    "ids",
    "users",
    "__twarc",
    "public_metrics",
    "edit_history_tweet_ids",
    "author_id",
}
"""A record with none of these keys is not X's."""
_V2_COLUMNS = {
    *("id", "text", "author", "author_id", "created_at", "source", "edit_history_tweet_ids"),
    *("username", "name", "description", "url", "verified", "verified_type"),
}
"""The keys of version 2 that are also names of columns."""


def rows(record: Record) -> list[Row] | None:
    """None if the record is not X's."""
    if "id_str" in record:
        if isinstance(record.get("user"), dict):
            return v1_post(record, _v1_profile(record["user"]))
        is_profile = "screen_name" in record and not record.keys() & {"text", "full_text", "user"}
        return [RawListing(_v1_profile(record))] if is_profile else None
    if "data" in record:
        return _v2_page(record)
    if isinstance(ids := record.get("ids"), list):
        return [RawListing(RawProfile(each), Table.FOLLOWS) for each in ids]
    if "users" in record and "next_cursor" in record:
        return [RawListing(_v1_profile(user), Table.FOLLOWS) for user in records(record["users"])]
    return _v2_item(record, record, {}, {}) if _is_v2(record) else None


def v1_post(tweet: Record, author: RawProfile) -> list[Row]:
    source: Any = tweet.get("retweeted_status")
    is_repost = isinstance(source, dict)
    reposted = _v1_profile(source["user"]) if dig(source, "user", "screen_name") else RawProfile()
    # A retweet's own text is cut short to make room for "RT @author:".
    text = _v1_text(source if is_repost and reposted.handle else tweet)
    post = RawPost(
        author,
        text,
        tweet.get("id_str") or tweet.get("id"),
        tweet.get("created_at"),
        is_repost or str(text).startswith("RT @"),
        reposted.handle,
        dig(tweet, "edit_history", "edit_tweet_ids")
        or dig(tweet, "edit_info", "initial", "editTweetIds")
        or dig(tweet, "edit_info", "edit", "editControlInitial", "editTweetIds"),
    )
    return [post, *counted(author, [reposted])]


def _v1_text(tweet: Any) -> Any:
    return dig(tweet, "extended_tweet", "full_text") or tweet.get("full_text") or tweet.get("text")


def _v1_profile(user: Record) -> RawProfile:
    return RawProfile(
        user.get("id_str") or user.get("id"),
        user.get("screen_name"),
        user.get("name"),
        user.get("description"),
        user.get("followers_count"),
        user.get("friends_count"),
        user.get("verified"),
        user.get("verified_type") or user.get("ext_verified_type"),
    )


def _is_v2(item: Record) -> bool:
    if "id" not in item or _has_other_columns(tuple(item)):
        return False
    if "text" in item:
        return "username" not in item and not isinstance(item.get("author"), str)
    return "username" in item


@lru_cache(maxsize=1024)
def _has_other_columns(keys: tuple[str, ...]) -> bool:
    """Such as user_id or date, which another tool wrote and this reader would lose."""
    return count_known(set(keys) - _V2_COLUMNS, {}) > 0


def _v2_page(page: Record) -> list[Row] | None:
    items = records(page["data"])
    if not items or not _is_v2(items[0]):
        return None
    included = records(dig(page, "includes", "users"))
    users = {user.get(key): user for user in included for key in ("username", "id")}
    tweets = {tweet.get("id"): tweet for tweet in records(dig(page, "includes", "tweets"))}
    return [row for item in items for row in _v2_item(item, page, users, tweets)]


def _v2_item(
    item: Record, page: Record, users: Mapping[Any, Record], tweets: Mapping[Any, Record]
) -> list[Row]:
    """``page`` brought the item, and is the item itself once twarc has flattened it."""
    if "text" in item:
        return _v2_post(item, users, tweets)
    if asked := re.search(r"/users/(\d+)/follow(ing|ers)", str(dig(page, "__twarc", "url"))):
        table = Table.FOLLOWS if asked[2] == "ing" else Table.USERS
        return [RawListing(_v2_profile(item), table, asked[1])]
    # Only a list that comes in pages has a count; a look-up has none.
    is_paged = dig(page, "meta", "result_count") is not None
    return [RawListing(_v2_profile(item), Table.FOLLOWS if is_paged else None)]


def _v2_post(tweet: Record, users: Mapping[Any, Record], tweets: Mapping[Any, Record]) -> list[Row]:
    author, reposted, text, is_repost = (
        _v2_author(tweet, users),
        RawProfile(),
        _v2_text(tweet),
        False,
    )
    for reference in records(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            source, is_repost = tweets.get(reference.get("id"), reference), True
            reposted = _v2_author(source, users)
            if reposted.handle and "text" in source:
                text = _v2_text(source)
    mentions = [] if is_repost else records(dig(tweet, "entities", "mentions"))
    mentioned = [_v2_profile(users.get(each.get("username"), each)) for each in mentions]
    post = RawPost(
        author,
        text,
        tweet["id"],
        tweet.get("created_at"),
        is_repost or str(text).startswith("RT @"),
        reposted.handle,
        tweet.get("edit_history_tweet_ids"),
    )
    return [post, *counted(author, [reposted, *mentioned])]


def _v2_text(tweet: Record) -> Any:
    return dig(tweet, "note_tweet", "text") or tweet["text"]


def _v2_author(tweet: Record, users: Mapping[Any, Record]) -> RawProfile:
    id_ = tweet.get("author_id")
    return _v2_profile(tweet.get("author") or users.get(id_) or {"id": id_})


def _v2_profile(user: Record) -> RawProfile:
    metrics = user.get("public_metrics") or {}
    return RawProfile(
        user.get("id"),
        user.get("username"),
        user.get("name"),
        user.get("description"),
        metrics.get("followers_count"),
        metrics.get("following_count"),
        user.get("verified"),
        user.get("verified_type"),
    )


_NEEDED = re.compile(
    r"(account|profile|tweets?|note-tweet|following|follower)(?:-part\d+)?\.js", re.I
)
_FORMAT = "X archive"


def archive_part(path: PurePath) -> str | None:
    match = _NEEDED.fullmatch(path.name)
    return match and match[1].lower().replace("tweets", "tweet")


def read_archive(files: Sequence[InputFile], options: ReadOptions) -> Iterator[Chunk]:
    """``files`` are one archive's needed files."""
    archive = _Archive(files, options.encoding)
    parts = {archive_part(file.path) for file in files}
    if options.table is Table.USERS or parts == {"follower"}:
        audience = "follower" if "follower" in parts else "following"
        if audience in parts:
            yield from archive.accounts(audience, Table.USERS, None, {})
            return
    owner, handles = archive.owner(), {}
    if owner.id or owner.bio:
        yield from archive.profile(owner)
    yield from archive.posts(owner, handles)
    yield from archive.accounts("following", Table.FOLLOWS, owner.id, handles)


@dataclass(frozen=True)
class _Archive:
    files: Sequence[InputFile]
    encoding: str

    def owner(self) -> RawProfile:
        account, profile = (next(self._all(part), {}) for part in ("account", "profile"))
        return RawProfile(
            account.get("accountId"),
            account.get("username"),
            account.get("accountDisplayName"),
            dig(profile, "description", "bio"),
        )

    def profile(self, owner: RawProfile) -> Iterator[Chunk]:
        batches = _batches((self._files("account") or self._files("profile"))[0])
        batches.add("x", 1, [RawListing(owner, Table.USERS)])
        return batches.flush(_FORMAT)

    def posts(self, owner: RawProfile, handles: dict[str, Any]) -> Iterator[Chunk]:
        """Also notes in ``handles`` the handle of every id that a post mentions."""
        long_texts = {
            _moment(note.get("createdAt")): dig(note, "core", "text")
            for note in self._all("note-tweet")
        }
        long_texts.pop(None, None)
        for file in self._files("tweet"):
            batches = _batches(file)
            for line, tweet in self._records(file):
                for mention in records(dig(tweet, "entities", "user_mentions")):
                    handles.setdefault(str(mention.get("id_str")), mention.get("screen_name"))
                if long_texts and "…" in str(tweet.get("full_text")):
                    text = long_texts.get(_moment(tweet.get("created_at")))
                    tweet["full_text"] = text or tweet["full_text"]
                batches.add("x", line, v1_post(tweet, RawProfile(owner.id)))
            yield from batches.flush(_FORMAT)

    def accounts(
        self, part: str, table: Table, owner: Any, handles: dict[str, Any]
    ) -> Iterator[Chunk]:
        for file in self._files(part):
            batches = _batches(file)
            for line, record in self._records(file):
                id_ = record.get("accountId")
                batches.add(
                    "x", line, [RawListing(RawProfile(id_, handles.get(str(id_))), table, owner)]
                )
            yield from batches.flush(_FORMAT)

    def _files(self, part: str) -> list[InputFile]:
        files = (file for file in self.files if archive_part(file.path) == part)
        return sorted(files, key=lambda file: (len(file.name), file.name))

    def _all(self, part: str) -> Iterator[Record]:
        return (record for file in self._files(part) for _, record in self._records(file))

    def _records(self, file: InputFile) -> Iterator[tuple[int, Record]]:
        for line, value in document_values(file, self.encoding):
            # Since 2019 each record is wrapped, as in {"tweet": {…}}.
            wrapped = (
                records(list(value.values())) if isinstance(value, dict) and len(value) == 1 else []
            )
            if not isinstance(value, dict):
                raise InputError(f"{file.name}, line {line}: this is not a record of an X archive.")
            yield line, wrapped[0] if wrapped else value


def _batches(file: InputFile) -> RawRows:
    return RawRows(Origin(file.name, file.path, _FORMAT))


def _moment(text: Any) -> datetime | None:
    """A long post's full text is filed apart, and only the time links the two."""
    time = parse_time(str(text))
    return time and time.replace(microsecond=0)
