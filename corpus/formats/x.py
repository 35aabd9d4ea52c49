"""X's API, versions 1.1 and 2, as it replies and as twarc saves it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..columns import count_known
from ..options import Table
from .rows import Listing, Post, Profile, Record, Row, counted, dig, records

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
        return [Listing(_v1_profile(record))] if is_profile else None
    if "data" in record:
        return _v2_page(record)
    if isinstance(ids := record.get("ids"), list):
        return [Listing(Profile(each), Table.FOLLOWS) for each in ids]
    if "users" in record and "next_cursor" in record:
        return [Listing(_v1_profile(user), Table.FOLLOWS) for user in records(record["users"])]
    return _v2_item(record, record, {}, {}) if _is_v2(record) else None


def v1_post(tweet: Record, author: Profile) -> list[Row]:
    source: Any = tweet.get("retweeted_status")
    is_repost = isinstance(source, dict)
    reposted = _v1_profile(source["user"]) if dig(source, "user", "screen_name") else Profile()
    # A retweet's own text is cut short to make room for "RT @author:".
    text = _v1_text(source if is_repost and reposted.handle else tweet)
    post = Post(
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


def _v1_profile(user: Record) -> Profile:
    return Profile(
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
        return [Listing(_v2_profile(item), table, asked[1])]
    # Only a list that comes in pages has a count; a look-up has none.
    is_paged = dig(page, "meta", "result_count") is not None
    return [Listing(_v2_profile(item), Table.FOLLOWS if is_paged else None)]


def _v2_post(tweet: Record, users: Mapping[Any, Record], tweets: Mapping[Any, Record]) -> list[Row]:
    author, reposted, text, is_repost = _v2_author(tweet, users), Profile(), _v2_text(tweet), False
    for reference in records(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            source, is_repost = tweets.get(reference.get("id"), reference), True
            reposted = _v2_author(source, users)
            if reposted.handle and "text" in source:
                text = _v2_text(source)
    mentions = [] if is_repost else records(dig(tweet, "entities", "mentions"))
    mentioned = [_v2_profile(users.get(each.get("username"), each)) for each in mentions]
    post = Post(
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


def _v2_author(tweet: Record, users: Mapping[Any, Record]) -> Profile:
    id_ = tweet.get("author_id")
    return _v2_profile(tweet.get("author") or users.get(id_) or {"id": id_})


def _v2_profile(user: Record) -> Profile:
    metrics = user.get("public_metrics") or {}
    return Profile(
        user.get("id"),
        user.get("username"),
        user.get("name"),
        user.get("description"),
        metrics.get("followers_count"),
        metrics.get("following_count"),
        user.get("verified"),
        user.get("verified_type"),
    )
