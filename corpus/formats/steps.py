"""The steps of data/shapes.toml that take more than a key. Each is given a value that is there."""

import re
from collections import ChainMap
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ...core.platforms import OPT_OUT_LABEL
from ..values.markup import field_pronouns as field_pronouns
from ..values.markup import plain_text as plain_text
from ..values.markup import without_emoji_codes as without_emoji_codes

Record = dict[str, Any]
_ACTOR = re.compile(r"https?://([^/]+)/(?:@|users/)([\w.-]+)")
_REPOSTED = ("retweeted", "reposted")
_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


def records(value: Any) -> list[Record]:
    """The objects in a list, or a lone object as a list."""
    return [each for each in (value if type(value) is list else [value]) if type(each) is dict]


def x_page(page: Record) -> list[Record] | None:
    """The items of a reply of X's API 2, joined with what it includes, as twarc flattens them."""
    includes = page.get("includes") or {}
    listed = records(includes.get("users"))
    users = {each.get(key): each for each in listed for key in ("username", "id")}
    posts = {each["id"]: each for each in records(includes.get("tweets") or includes.get("posts"))}
    request = ChainMap(*records(page.get("meta")), *records(page.get("__twarc")))
    items = [each | {"__twarc": dict(request)} for each in records(page["data"])]
    for item in [*posts.values(), *items] if includes else ():
        item.setdefault("author", users.get(item.get("author_id")))
        for key in item.keys() & {"referenced_tweets", "referenced_posts"}:
            item[key] = [each | posts.get(each.get("id"), {}) for each in records(item[key])]
        mentions = records((item.get("entities") or {}).get("mentions"))
        item["entities"] = {"mentions": [users.get(each.get("username")) for each in mentions]}
    return items or None


def x_retweeted(references: Any) -> Record | None:
    return next((each for each in records(references) if each.get("type") in _REPOSTED), None)


def x_timeline(data: Any) -> list[Record] | None:
    """The posts or users of a reply to X's own site, which nests them differently on each page."""

    def results(value: Record) -> Iterator[Record]:
        for key, inner in value.items():
            if key == "result" and {"core", "legacy", "tweet"} & set(inner or ()):
                yield inner
            elif key != "socialContext":
                for each in records(inner):
                    yield from results(each)

    return (list(results(data)) or None) if type(data) is dict else None


def bluesky_opt_out(labels: Any) -> bool:
    return repr(OPT_OUT_LABEL) in repr(labels)


def bluesky_time(post: Record) -> Any:
    """The author's own app sets createdAt, to any year at all. The server's time stands in."""
    record, indexed = post.get("record", post), post.get("indexedAt") or post.get("indexed_at")
    written = record.get("createdAt") or record.get("created_at")
    return written if not indexed or "1990" < str(written)[:4] <= str(indexed)[:4] else indexed


def at_record(event: Record) -> Record:
    """A record of a repository with its address, from either Jetstream or from listRecords."""
    change = event.get("commit") or event
    uri = event.get("uri") or f"at://{event['did']}/{change['collection']}/{change['rkey']}"
    if change.get("operation") == "delete":
        return {"deleted_uri": uri}
    return (change.get("record") or change["value"]) | {"at_uri": uri, "did": uri.split("/")[2]}


def mastodon_address(account: Record) -> str:
    """A server leaves its own name off its own accounts."""
    acct, server = account["acct"], urlsplit(account.get("url") or "").hostname
    return acct if "@" in acct or not server else f"{acct}@{server}"


def mastodon_text(status: Any) -> str | None:
    """Of the API's status or an archive's note, after its content warning."""
    if type(status) is not dict:
        return None
    addresses = {each["url"]: mastodon_address(each) for each in records(status.get("mentions"))}
    warning = status.get("spoiler_text") or status.get("summary") or ""
    return f"{warning}\n\n{plain_text(status.get('content') or '', addresses)}"


def actor_address(record: Record) -> str | None:
    """Of a profile or an activity. Newer servers name an actor by a number, which tells nothing."""
    if "preferredUsername" in record:
        return f"{record['preferredUsername']}@{urlsplit(record['id']).hostname}"
    return address_in(record["actor"])


def address_in(url: Any) -> str | None:
    match = _ACTOR.match(url) if type(url) is str else None
    return match and f"{match[2]}@{match[1]}"


def not_public(activity: Record) -> bool:
    """An unlisted post, which anybody may read, names the public in cc."""
    audiences = (activity.get(key) or [] for key in ("to", "cc"))
    return all(_PUBLIC.isdisjoint([each] if type(each) is str else each) for each in audiences)


def meta_text(text: str) -> str:
    """Instagram's download writes each byte of UTF-8 as a character of its own."""
    return text.encode("latin-1", "ignore").decode(errors="ignore")
