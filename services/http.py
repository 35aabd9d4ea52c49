"""One request and its reply, and what can go wrong with it, sorted by what to do next."""

import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlsplit

from ..core.errors import InputError, option

if TYPE_CHECKING:
    from requests import Session

_SLOWEST_BYTES_A_SECOND = 50_000
_TIMEOUT_SIGNS = (b"timeoutexception", b"timed out", b"time limit")
_THROTTLED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.GONE)
_MARKUP = re.compile(r"<(style|script)\b[^<]*|<[^<>]*>")
_CONTACT = re.compile(r"[^\s@]+@[^\s@]+\.\w+|https?://\S+\.\S+")
_SURELY_A_DATE = 10**9
"""RateLimit-Reset holds seconds since 1970 on some servers, and seconds from now on others."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """With lower-case names."""
    body: bytes

    @property
    def is_page(self) -> bool:
        return self.body[:100].lstrip().startswith(b"<")

    @property
    def text(self) -> str:
        """What an error's body says, on one line and without a web page's markup."""
        text = self.body[:20_000].decode(errors="replace")
        return " ".join((_MARKUP.sub(" ", text) if self.is_page else text).split())

    def retry_after(self, now: float) -> float | None:
        """The seconds that the server asks to wait, if it says."""
        # Some servers put RateLimit-Reset on every reply, where it asks for nothing.
        reset = self.status == HTTPStatus.TOO_MANY_REQUESTS and self.headers.get("ratelimit-reset")
        value = (self.headers.get("retry-after") or reset or "").strip()
        if value.replace(".", "", 1).isdecimal():
            return float(value) - (now if float(value) > _SURELY_A_DATE else 0)
        try:
            return parsedate_to_datetime(value).timestamp() - now
        except ValueError:
            return None


class Fault(Exception):
    """A request failed. Unless a subclass says otherwise, the same one may work later."""

    def __init__(self, cause: str, reply: Reply | None = None) -> None:
        super().__init__(cause)
        self.reply = reply


class Throttled(Fault):
    """The service asked for a pause."""


class TooLarge(Fault):
    """A smaller request may work: this one timed out, or holds something that breaks it."""


class Refused(Fault):
    """Asking again could prolong a ban."""


class Gone(Fault):
    """There is no such service at this address."""


def endpoint_name(url: str, what: str) -> str:
    """Check a URL, and return it without its query, which may hold a token."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, usable = None, False
    if not (parts and usable) or "@" in parts.netloc or not re.fullmatch(r"[!-~]+", url):
        raise InputError(f"{what} must be an http or https URL, with no user name or password.")
    return parts._replace(query="", fragment="").geturl()


def agent_header(contact: str | None, library: str) -> str:
    """The User-Agent, in the form that Wikimedia's policy asks for."""
    if contact and not (_CONTACT.search(contact) and contact.isprintable()):
        raise InputError(
            f"{option('contact')} {contact!r} is not an e-mail address or a URL, on one line."
        )
    operator = f" ({quote(contact.strip(), safe=' @:/;,+?=&#%<>')})" if contact else ""
    return f"entourage-bot/{version('entourage')}{operator} {library}/{version(library)}"


def exchange(session: Session, method: str, url: str, timeout: float, **request: Any) -> Reply:
    """Send one request, and follow no redirect. `request` holds the keywords of requests.

    Every status is a reply, so that a caller can pick out its own before `raise_for_status`.
    """
    import requests
    import urllib3

    deadline = time.monotonic() + timeout
    try:
        with session.request(
            method, url, timeout=timeout, allow_redirects=False, stream=True, **request
        ) as response:
            body = read_by(deadline, partial(response.raw.read1, decode_content=True))
    except requests.ReadTimeout, urllib3.exceptions.HTTPError:
        raise TooLarge("the reply broke off") from None
    except requests.RequestException as error:
        # Its own message repeats the URL, query and all.
        raise Fault(f"no connection: {type(error).__name__}") from None
    return Reply(response.status_code, dict(response.headers.lower_items()), body)


def read_by(deadline: float, read_some: Callable[[int], bytes]) -> bytes:
    """A socket's timeout starts again with every byte, so a trickle needs a deadline of its own.

    A long reply that keeps flowing earns the time that it needs.
    """
    parts = []
    while part := read_some(1 << 20):
        deadline += len(part) / _SLOWEST_BYTES_A_SECOND
        if time.monotonic() > deadline:
            raise TooLarge("the reply came too slowly")
        parts.append(part)
    return b"".join(parts)


def raise_for_status(reply: Reply) -> None:
    if reply.status == HTTPStatus.OK:
        return
    cause = f"HTTP {reply.status}"
    if reply.status in _REFUSED:
        raise Refused(f"{cause}: {reply.text[:200]}", reply)
    if "location" in reply.headers and reply.status < HTTPStatus.BAD_REQUEST:
        raise Gone(f"{cause}, moved to {reply.headers['location']}")
    if reply.status in _GONE:
        raise Gone(cause)
    # Servers report their own timeouts under any status, 429 and 500 among them.
    timed_out = any(sign in reply.body.lower() for sign in _TIMEOUT_SIGNS)
    if reply.status == HTTPStatus.GATEWAY_TIMEOUT or (timed_out and not reply.is_page):
        raise TooLarge(f"timed out ({cause})", reply)
    if reply.status in _THROTTLED:
        raise Throttled(cause, reply)
    if reply.status == HTTPStatus.BAD_GATEWAY:
        raise Fault(cause, reply)
    raise TooLarge(f"{cause}: {reply.text[:200]}", reply)


def unreadable(reply: Reply) -> Fault:
    """For a 200 whose body is not the JSON that was asked for."""
    if not reply.body.strip():
        return Fault("an empty reply", reply)
    if reply.is_page:
        return Fault("a web page instead of JSON", reply)
    return TooLarge("the reply broke off", reply)
