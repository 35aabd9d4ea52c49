"""Mastodon's API replies. Ids there are one server's own, so an account is its full address."""

import html
import re
from typing import Any
from urllib.parse import urlsplit

from .rows import RawListing, RawPost, RawProfile, Record, Row, counted, dig, records

MARKERS = {"acct", "account"}
"""A record with none of these keys is not Mastodon's."""
_MENTION = re.compile(
    r'<a [^<>]*?href="(https?://([^/"<>]+)/[^"<>]*)"[^<>]*>@(?:<span>)?([\w.-]+)(?=<)'
)


def rows(record: Record) -> list[Row] | None:
    """None if the record is not Mastodon's."""
    if dig(record, "account", "acct") and "content" in record:
        return [] if record.get("visibility") == "direct" else _status(record)
    is_profile = "acct" in record and not record.keys() & {"content", "text", "user"}
    return [RawListing(_profile(record))] if is_profile else None


def plain_text(markup: Any, mentions: list[Record] | None = None) -> str:
    """HTML as text, with each mention as a full address."""
    addresses = {each.get("url"): _address(each) for each in mentions or []}
    text = _MENTION.sub(
        lambda link: "@" + addresses.get(link[1], f"{link[3]}@{link[2]}"), markup or ""
    )
    text = re.sub(r"<br ?/?>|</li>", "\n", text).replace("</p>", "\n\n")
    return html.unescape(re.sub(r"<[^<>]*>", "", text)).strip()


def _status(status: Record) -> list[Row]:
    author, boosted = _profile(status["account"]), status.get("reblog")
    source = boosted or status
    reposted = _profile(boosted["account"]) if boosted else RawProfile()
    body = plain_text(source.get("content"), records(source.get("mentions")))
    post = RawPost(
        author,
        f"{source.get('spoiler_text') or ''}\n\n{body}",
        status.get("uri") or status.get("id"),
        status.get("created_at"),
        bool(boosted),
        reposted.handle,
    )
    return [post, *counted(author, [reposted])]


def _address(account: Record) -> str:
    """A server leaves its own name off its own accounts."""
    acct, server = account["acct"], urlsplit(account.get("url") or "").hostname
    return acct if "@" in acct or not server else f"{acct}@{server}"


def _profile(account: Record) -> RawProfile:
    pronouns = [
        plain_text(field.get("value"))
        for field in records(account.get("fields"))
        if "pronoun" in str(field.get("name")).lower()
    ]
    # A server that hides a count gives -1.
    followers, following = (account.get(key) for key in ("followers_count", "following_count"))
    return RawProfile(
        handle=_address(account),
        name=account.get("display_name"),
        bio=plain_text(account.get("note")),
        followers=None if followers == -1 else followers,
        following_count=None if following == -1 else following,
        pronouns=pronouns[0] if pronouns else None,
        is_bot=account.get("bot"),
    )
