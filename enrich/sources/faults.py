"""What can go wrong with one request, sorted by what to do about it."""

import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import NamedTuple

_SLOWEST_BYTES_A_SECOND = 50_000
_TIMEOUT_SIGNS = (b"timeoutexception", b"timed out", b"time limit")
_THROTTLED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.GONE)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """With lower-case names."""
    body: bytes

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        try:
            if value.replace(".", "", 1).isdecimal():
                return float(value)
            return parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None

    @property
    def excerpt(self) -> str:
        return " ".join(self.body[:200].decode(errors="replace").split())


class Fault(Exception):
    """The same request may work later."""

    def __init__(self, cause: str, reply: Reply | None = None) -> None:
        super().__init__(cause)
        self.retry_after = reply.retry_after if reply else None


class Throttled(Fault):
    """The service asked for a pause."""


class TooMuch(Fault):
    """A smaller request may work: this one timed out, or holds something that breaks it."""


class Refused(Exception):
    """Asking again would prolong a ban."""


class Gone(Exception):
    """There is no such service at this address."""


def read_by(deadline: float, read_some: Callable[[int], bytes]) -> bytes:
    """A socket's timeout starts again with every byte, so a trickle needs a deadline of its own.

    A long reply that keeps flowing, such as a whole index, earns the time that it needs.
    """
    parts = []
    while part := read_some(1 << 20):
        deadline += len(part) / _SLOWEST_BYTES_A_SECOND
        if time.monotonic() > deadline:
            raise TooMuch("the reply came too slowly")
        parts.append(part)
    return b"".join(parts)


def raise_for_status(reply: Reply) -> None:
    if reply.status == HTTPStatus.OK:
        return
    cause = f"HTTP {reply.status}"
    if reply.status in _REFUSED:
        raise Refused(f"{cause}: {reply.excerpt}")
    if "location" in reply.headers and reply.status < HTTPStatus.BAD_REQUEST:
        raise Gone(f"{cause}, moved to {reply.headers['location']}")
    if reply.status in _GONE:
        raise Gone(cause)
    # QLever reports a timeout as 429, and Blazegraph as 500.
    timed_out = any(sign in reply.body.lower() for sign in _TIMEOUT_SIGNS)
    if reply.status == HTTPStatus.GATEWAY_TIMEOUT or (timed_out and not _is_page(reply)):
        raise TooMuch(f"timed out ({cause})", reply)
    if reply.status in _THROTTLED:
        raise Throttled(cause, reply)
    if reply.status == HTTPStatus.BAD_GATEWAY:
        raise Fault(cause, reply)
    raise TooMuch(f"{cause}: {reply.excerpt}", reply)


def unreadable(reply: Reply) -> Fault:
    """For a 200 whose body is not the JSON that was asked for."""
    if not reply.body.strip():
        return Fault("an empty reply", reply)
    if _is_page(reply):
        return Fault("a web page instead of JSON", reply)
    return TooMuch("the reply broke off", reply)


def _is_page(reply: Reply) -> bool:
    return reply.body[:100].lstrip().startswith(b"<")
