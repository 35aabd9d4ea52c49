"""The platforms: their names, properties and handles, and which accounts count as popular."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from .choices import choose

if TYPE_CHECKING:
    import polars as pl

MIN_FOLLOWERS = 10_000
LONGEST_KEY = 255
"""No platform has a longer handle or id, and a database could not index a much longer one."""
CHANNEL_ID = r"UC[\w-]{22}"
"""YouTube's id of an account."""
OPT_OUT_LABEL = "!no-unauthenticated"
"""A Bluesky user's request not to be shown to logged-out viewers. Only clients enforce it."""


def _fold(handle: str) -> str:
    return handle.strip().removeprefix("@").casefold()


def _fold_url_encoded(handle: str) -> str:
    return _fold(unquote(handle))


def _fold_artist(handle: str) -> str:
    # Last.fm's URLs write a space as "+" and encode a real plus once or twice, while exports hold
    # the plain name. Treating every plus as a space is the one reading on which all three agree.
    while (decoded := unquote(handle)) != handle:
        handle = decoded
    return " ".join(handle.replace("+", " ").split()).casefold()


@dataclass(frozen=True, slots=True)
class Platform:
    name: str
    handle_property: str
    id_property: str | None
    """Wikidata's qualifier for the platform's own id, which survives a rename."""
    key: Callable[[str], str]
    """Two handles name the same account when their keys are equal."""
    handle_pattern: re.Pattern[str]
    """What a key can look like."""
    url_pattern: re.Pattern[str]
    """A profile's URL from its host on, with a group for the handle, the id or both."""
    mention_pattern: str | None
    """The handle at the start of what follows an "@" in a post."""


def _url(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:https?://)?(?:www\.|mobile\.|m\.)?(?:{pattern})(?:[/?#&].*)?", re.I)


_DOTTED_MENTION = r"^([\w.]*\w)(?:[.-]*$|-)"
PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform(
            "x",
            "P2002",
            "P6552",
            _fold,
            re.compile(r"[a-z0-9_]{1,20}"),
            _url(
                r"(?:twitter|x)\.com/(?:(?:i/user/|intent/\w+\?user_id=)(?P<id>\d+)"
                r"|(?:#!/|intent/\w+\?screen_name=)?"
                r"(?!(?:i|intent|home|search|hashtag|explore|share)\b)@?(?P<handle>\w+))"
            ),
            r"^(\w{1,20})(?:$|[.-])",
        ),
        Platform(
            "bluesky",
            "P12361",
            "P12409",
            _fold,
            re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+"),
            _url(r"(?:bsky\.app/profile/|at://)(?:(?P<id>did:[\w:.%-]+)|@?(?P<handle>[\w.-]+))"),
            r"^([\w-]+(?:\.[\w-]+)+)\.*$",
        ),
        Platform(
            "mastodon",
            "P4033",
            None,
            _fold,
            re.compile(r"[\w.-]+@[\w-]+(\.[\w-]+)+"),
            _url(
                r"(?!(?:\w+\.)?(?:tiktok|youtube|medium|threads|substack)\.(?:com|net)/)"
                r"(?P<server>[\w-]+(?:\.[\w-]+)+)/(?:(?:web/|deck/)?@|users/)(?P<handle>[\w.@-]+)"
            ),
            r"^([\w.-]+@[\w-]+(?:\.[\w-]+)+)\.*$",
        ),
        Platform(
            "instagram",
            "P2003",
            None,
            _fold,
            re.compile(r"[a-z0-9_.]{1,30}"),
            _url(r"instagram\.com/(?!(?:p|reels?|explore|stories)/)(?:_u/)?(?P<handle>[\w.]+)"),
            _DOTTED_MENTION,
        ),
        Platform(
            "tiktok",
            "P7085",
            None,
            _fold,
            re.compile(r"[a-z0-9_.]{1,24}"),
            _url(r"tiktok\.com/@(?P<handle>[\w.]+)"),
            _DOTTED_MENTION,
        ),
        Platform(
            "youtube",
            "P11245",
            "P2397",
            _fold_url_encoded,
            re.compile(r"[^\s/@]{1,30}"),
            _url(rf"youtube\.com/(?:@(?P<handle>[^\s/?#]+)|channel/(?P<id>{CHANNEL_ID}))"),
            r"^([\w.-]*\w)[.-]*$",
        ),
        Platform(
            "lastfm",
            "P3192",
            None,
            _fold_artist,
            re.compile(r"[^\x00-\x1f]+"),
            _url(r"last\.fm/(?:\w\w/)?music/(?P<handle>[^/?#]+)"),
            None,
        ),
    )
}
DEFAULT_PLATFORM = "x"
PLATFORM_NAMES = {
    **dict.fromkeys(("twitter", "twitterx", "xtwitter"), "x"),
    **{name: name for name in PLATFORMS},
    "bsky": "bluesky",
}
"""What people call each platform, without case or punctuation."""
INVISIBLE = "\u200b\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff"
"""Marks that come along with a handle copied from a web page."""


def platform_named(name: str) -> Platform:
    return PLATFORMS[choose(name, PLATFORMS, "platform", PLATFORM_NAMES)]


class Address(NamedTuple):
    """What a typed handle or a pasted URL says of an account."""

    platform: str | None
    handle: str | None
    id: str | None = None


@lru_cache(maxsize=1 << 16)
def parse_address(text: str) -> Address:
    """Read a handle, @handle, x:handle or profile URL. The platform is None unless it is told."""
    text = text.strip().strip(INVISIBLE).strip()
    name, _, rest = text.partition(":")
    if rest and (named := PLATFORM_NAMES.get(name.lower())):
        return _unqualified(rest.strip())._replace(platform=named)
    return _unqualified(text)


def _unqualified(text: str) -> Address:
    if "/" in text:
        for platform in PLATFORMS.values():
            if match := platform.url_pattern.fullmatch(text):
                parts = match.groupdict()
                handle = parts["handle"] and unquote(parts["handle"])
                if "server" in parts and "@" not in handle:
                    handle = f"{handle}@{parts['server']}"
                return Address(platform.name, handle, parts.get("id"))
    if text.startswith(("did:plc:", "did:web:")):
        return Address("bluesky", None, text)
    if re.fullmatch(CHANNEL_ID, text):
        return Address("youtube", None, text)
    handle = text.removeprefix("@").lstrip(INVISIBLE)
    if handle.lower().endswith(".bsky.social"):
        return Address("bluesky", handle)
    # Without its leading "@", a Mastodon address cannot be told from an e-mail address.
    if handle != text and PLATFORMS["mastodon"].handle_pattern.fullmatch(handle):
        return Address("mastodon", handle)
    return Address(None, handle or None)


def is_popular(followers: pl.Expr, verified: pl.Expr, min_followers: int) -> pl.Expr:
    """True or false; null with no count and no badge, where a listing on Wikidata decides."""
    return verified.fill_null(False) | (followers > min_followers)
