"""Bluesky's public AppView, which needs no login."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests

from ..core import defaults
from ..core.errors import InputError, ServiceError, option
from ..core.platforms import OPT_OUT_LABEL, parse_address
from ..services import http
from ..services.budget import Budget
from ..services.service import BatchSize, Service
from .client import Absence, Absent, AccountRow, ListPage, PostRow, ProfileRow, Unreadable

View = Mapping[str, Any]

# The protocol's own syntax. One malformed name would fail a whole request for profiles.
_LABEL = r"(?:[a-z0-9-]{0,61}[a-z0-9])?"
_HANDLE = re.compile(rf"(?=.{{,253}}$)(?:[a-z0-9]{_LABEL}\.)+[a-z]{_LABEL}")
_DID = re.compile(r"did:[a-z]+:[\w.:%-]{,2000}[\w.-]", re.ASCII)
_NO_SUCH_ACTOR = re.compile(r"(Actor|Profile) not found|Account(Deactivated|Takedown)")
_FIRST_YEAR = 1990


class Bluesky:
    platform = "bluesky"
    page_size = 100
    profiles_a_request = 25

    def __init__(self, url: str, contact: str | None, budget: Budget) -> None:
        self.source = http.endpoint_name(url, option("bluesky_api"))
        _check_rate(url, budget.pace.requests_per_minute)
        self._url = urlsplit(url)
        self._service = Service(self.source, budget, _advice)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = http.agent_header(contact, "requests")
        # Or else requests would log in with whatever ~/.netrc holds.
        self._session.auth = lambda request: request

    def close(self) -> None:
        self._session.close()

    def check(self) -> None:
        self._service.call(self._probe)

    def account_name(self, typed: str) -> str:
        address = parse_address(typed)
        name = address.id or (address.handle or "").lower()
        is_possible = _HANDLE.fullmatch(name) or _DID.fullmatch(name)
        if is_possible and address.platform in (None, self.platform):
            return name
        raise InputError(
            f"{typed!r} is not a Bluesky account. Give a whole handle, such as ada.bsky.social or "
            "nasa.gov, a DID, or a link to the profile."
        )

    def find(self, names: Sequence[str]) -> list[ProfileRow | Absence]:
        return self._insist(partial(self._profiles, names))

    def profiles(self, ids: Sequence[str]) -> list[ProfileRow | Absence]:
        size = BatchSize(self.profiles_a_request, has_worked=True)
        batches = self._service.in_batches(self._profiles, ids, size, self._probe)
        return [
            each
            for batch, found in batches
            for each in (self._last_try(batch) if isinstance(found, str) else found)
        ]

    def followers(self, id_: str, cursor: str | None) -> ListPage[AccountRow]:
        return self._page("graph.getFollowers", id_, cursor, "followers", _listed_account)

    def follows(self, id_: str, cursor: str | None) -> ListPage[AccountRow]:
        return self._page("graph.getFollows", id_, cursor, "follows", _listed_account)

    def posts(self, id_: str, cursor: str | None) -> ListPage[PostRow]:
        return self._page("feed.getAuthorFeed", id_, cursor, "feed", partial(_listed_post, id_))

    def _page[T](
        self,
        method: str,
        actor: str,
        cursor: str | None,
        key: str,
        listed: Callable[[View], tuple[str, T | None]],
    ) -> ListPage[T]:
        def read(reply: View) -> ListPage[T]:
            if _has_opted_out(reply.get("subject", {})):
                raise Absent(Absence.OPTED_OUT)
            return ListPage(dict(map(listed, reply[key])), reply.get("cursor") or None)

        query = {"actor": actor, "limit": self.page_size, "cursor": cursor}
        return self._insist(partial(self._get, method, query, read))

    def _profiles(self, names: Sequence[str], timeout: float) -> list[ProfileRow | Absence]:
        def read(reply: View) -> list[ProfileRow | Absence]:
            views = {view[key]: view for view in reply["profiles"] for key in ("did", "handle")}
            return [_profile(views[name]) if name in views else Absence.GONE for name in names]

        return self._get("actor.getProfiles", {"actors": list(names)}, read, timeout)

    def _last_try(self, ids: Sequence[str]) -> list[ProfileRow | Absence]:
        """A batch is given up after few attempts, which mere bad luck can use up."""
        try:
            return self.find(ids)
        except Unreadable:
            return [Absence.GONE] * len(ids)

    def _probe(self, timeout: float) -> object:
        return _whole(partial(self._profiles, ["bsky.app"]), timeout)

    def _insist[T](self, request: Callable[[float], T]) -> T:
        """Tell a request that cannot work from a service that is down, or was a moment ago."""
        with suppress(ServiceError):
            return self._service.call(partial(_whole, request))
        self.check()
        try:
            return self._service.call(partial(_whole, request))
        except ServiceError as error:
            self.check()
            raise Unreadable(str(error)) from None

    def _get[T](self, method: str, query: View, read: Callable[[View], T], timeout: float) -> T:
        url = self._url._replace(path=f"{self._url.path.rstrip('/')}/xrpc/app.bsky.{method}")
        reply = http.exchange(self._session, "GET", url.geturl(), timeout, params=query)
        is_about_one = reply.status == HTTPStatus.BAD_REQUEST and "actor" in query
        if is_about_one and _NO_SUCH_ACTOR.search(reply.text):
            raise Absent(Absence.GONE)
        http.raise_for_status(reply)
        try:
            # Not orjson, which refuses a whole page for half an emoji in one bio.
            return read(json.loads(reply.body))
        except ValueError:
            raise http.unreadable(reply) from None
        except LookupError, TypeError, AttributeError:
            raise http.Fault("JSON that is not a reply of Bluesky's", reply) from None


def _whole[T](request: Callable[[float], T], timeout: float) -> T:
    """For a request that cannot be made smaller, and so deserves every attempt."""
    try:
        return request(timeout)
    except http.TooLarge as fault:
        raise http.Fault(str(fault), fault.reply) from None


def _check_rate(url: str, rate: int) -> None:
    most = defaults.BLUESKY_REQUESTS_PER_MINUTE
    is_blueskys = re.search(r"(^|\.)bsky\.(app|social|network)\.?$", urlsplit(url).hostname or "")
    if rate < 1 or (rate > most and is_blueskys):
        raise InputError(
            f"{option('requests_per_minute')} must be from 1 to {most}. "
            "More is only for a server of your own."
        )


def _advice(fault: http.Fault) -> str:
    if isinstance(fault, http.Refused):
        return f"Wait an hour, then run it again with a lower {option('requests_per_minute')}."
    return f"Check the network and {option('bluesky_api')}, then run the same command again."


def _has_label(actor: View, label: str) -> bool:
    return any(each["val"] == label for each in actor.get("labels") or ())


def _has_opted_out(actor: View) -> bool:
    return _has_label(actor, OPT_OUT_LABEL)


def _handle(actor: View) -> str | None:
    return None if actor["handle"] == "handle.invalid" else actor["handle"]


def _account(actor: View) -> AccountRow:
    badge = (actor.get("verification") or {}).get("verifiedStatus")
    return {"id": actor["did"], "handle": _handle(actor), "verified": badge == "valid"}


def _listed_account(actor: View) -> tuple[str, AccountRow | None]:
    return actor["did"], None if _has_opted_out(actor) else _account(actor)


def _profile(actor: View) -> ProfileRow | Absence:
    if _has_opted_out(actor):
        return Absence.OPTED_OUT
    return {
        **_account(actor),
        "name": actor.get("displayName"),
        "bio": actor.get("description"),
        "pronouns": actor.get("pronouns"),
        "followers": actor.get("followersCount"),
        "following": actor.get("followsCount"),
        "is_bot": _has_label(actor, "bot"),
    }


def _listed_post(user: str, item: View) -> tuple[str, PostRow | None]:
    post, reason = item["post"], item.get("reason") or {}
    # A feed has no subject, so only its items show that the user has opted out meanwhile.
    if (owner := reason.get("by", post["author"]))["did"] == user and _has_opted_out(owner):
        raise Absent(Absence.OPTED_OUT)
    if is_repost := reason.get("$type", "").endswith("#reasonRepost"):
        # Users can repost themselves, so a repost needs an id other than the post's.
        id_ = reason.get("uri") or f"{post['uri']}#repost-by-{user}"
        author = _handle(post["author"])
        text, time = f"RT @{author}:" if author else "", _time(reason.get("indexedAt"))
    else:
        id_, text = post["uri"], str(post["record"].get("text") or "")
        time = _time(post["record"].get("createdAt"), post.get("indexedAt"))
    if _has_opted_out(post["author"]) or not (is_repost or post["author"]["did"] == user):
        return id_, None
    return id_, PostRow(
        id=id_, text=text, created_at=time, is_repost=is_repost, author=post["author"]["did"]
    )


def _time(*claimed: Any) -> str | None:
    """The earliest that is possible. An author's own app can write anything."""
    times = []
    for text in claimed:
        with suppress(ValueError, TypeError, OverflowError):
            time = datetime.fromisoformat(text)
            times.append(time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC))
    earliest = min((time for time in times if time.year >= _FIRST_YEAR), default=None)
    return earliest and earliest.strftime("%Y-%m-%dT%H:%M:%SZ")
