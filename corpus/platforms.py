"""The platforms: their names, their Wikidata properties, and how their handles compare."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from .errors import InputError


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


PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("x", "P2002", "P6552", _fold, re.compile(r"[a-z0-9_]{1,20}")),
        Platform("bluesky", "P12361", "P12409", _fold, re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+")),
        Platform("mastodon", "P4033", None, _fold, re.compile(r"[\w.-]+@[\w-]+(\.[\w-]+)+")),
        Platform("instagram", "P2003", None, _fold, re.compile(r"[a-z0-9_.]{1,30}")),
        Platform("tiktok", "P7085", None, _fold, re.compile(r"[a-z0-9_.]{1,24}")),
        Platform("youtube", "P11245", None, _fold_url_encoded, re.compile(r"[^\s/@]{1,30}")),
        Platform("lastfm", "P3192", None, _fold_artist, re.compile(r".+")),
    )
}
DEFAULT_PLATFORM = "x"
_OTHER_NAMES = {"twitter": "x", "last.fm": "lastfm", "bsky": "bluesky"}


def platform_named(name: str) -> Platform:
    folded = name.strip().casefold()
    try:
        return PLATFORMS[_OTHER_NAMES.get(folded, folded)]
    except KeyError:
        raise InputError(f"Unknown platform {name!r}. Use one of {', '.join(PLATFORMS)}.") from None
