"""Bluesky's API replies, and events from its Jetstream."""

from functools import cache
from typing import Any

from ..options import Table
from .rows import RawListing, RawPost, RawProfile, Record, Row, dig, records

MARKERS = {"did", "record", "post", "subject", "value"}
"""A record with none of these keys is not Bluesky's."""


def rows(record: Record) -> list[Row] | None:
    """None if the record is not Bluesky's."""
    if dig(record, "author", "did") and "record" in record:
        return [_post(record, None)]
    if dig(record, "post", "author", "did"):
        return [_post(record["post"], record.get("reason"))]
    if dig(record, "subject", "did"):
        if "follows" not in record:
            return [
                RawListing(_profile(each), Table.USERS) for each in records(record.get("followers"))
            ]
        owner = _profile(record["subject"])
        follows = [
            RawListing(_profile(each), Table.FOLLOWS, owner.id)
            for each in records(record["follows"])
        ]
        return [RawListing(owner, Table.USERS, owner.id), *follows]
    if "did" in record and "kind" in record:
        commit = record.get("commit") or {}
        uri = f"at://{record['did']}/{commit.get('collection')}/{commit.get('rkey')}"
        return _stored(uri, commit.get("record"))
    if dig(record, "value", "$type"):
        return _stored(record["uri"], record["value"])
    is_profile = "did" in record and "handle" in record and not record.keys() & {"text", "user"}
    return [RawListing(_profile(record))] if is_profile else None


def _field(record: Any, name: str, default: Any = None) -> Any:
    """The API writes followersCount, and its Python client followers_count."""
    if not isinstance(record, dict):
        return default
    return record.get(_camel_case(name), record.get(name, default))


@cache
def _camel_case(name: str) -> str:
    first, second = name.split("_")
    return first + second.title()


def _post(view: Record, reason: Any) -> RawPost:
    author, text = _profile(view["author"]), dig(view, "record", "text")
    if by := dig(reason, "by"):
        return RawPost(
            _profile(by), text, view.get("uri"), _field(reason, "indexed_at"), True, author.handle
        )
    return RawPost(author, text, view.get("uri"), _when(view["record"], _field(view, "indexed_at")))


def _when(record: Any, indexed: Any = None) -> Any:
    """The author's own app sets createdAt, to any year at all."""
    last_year = str(indexed or 2100)[:4]
    times = (_field(record, "created_at"), indexed)
    return next((time for time in times if "1990" < str(time)[:4] <= last_year), None)


def _stored(uri: str, value: Any) -> list[Row]:
    """A record as its author's repository holds it, which names accounts only by DID."""
    did = uri.split("/")[2]
    match dig(value, "$type"):
        case "app.bsky.feed.post":
            return [RawPost(RawProfile(did), value.get("text"), uri, _when(value))]
        case "app.bsky.feed.repost":
            return [RawPost(RawProfile(did), "", uri, _when(value), is_repost=True)]
        case "app.bsky.graph.follow":
            return [RawListing(RawProfile(value.get("subject")), Table.FOLLOWS, did)]
    return []


def _profile(actor: Record) -> RawProfile:
    handle, badge = actor.get("handle"), _field(actor.get("verification"), "verified_status")
    return RawProfile(
        actor.get("did"),
        None if handle == "handle.invalid" else handle,
        _field(actor, "display_name"),
        actor.get("description"),
        _field(actor, "followers_count", actor.get("followers")),
        _field(actor, "follows_count", actor.get("follows")),
        verified=badge and badge == "valid",
        pronouns=actor.get("pronouns"),
        is_bot=any(label.get("val") == "bot" for label in records(actor.get("labels"))),
    )
