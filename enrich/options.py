"""What an operator can set, checked once, before anything is created or sent."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ..core import defaults
from ..core.choices import Several, listed
from ..core.errors import InputError, option
from ..core.platforms import DEFAULT_PLATFORM, platform_named
from ..corpus.options import PathSource
from ..services.budget import Pace
from ..services.http import endpoint_name
from .rules.categories import parse_categories
from .sources.entity import GENDER
from .sources.wikimedia import is_wikimedia

logger = logging.getLogger(__name__)

_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*)")
_UNITS = ("seconds", "minutes", "hours", "days", "weeks")
_LONGEST = timedelta(days=20_000)
_MOST_PROPERTIES = 20


@dataclass(frozen=True)
class SourceOptions:
    """One source for Wikidata and at most one for Wikipedia: each a URL or a dump."""

    wikidata: str | Path
    wikidata_api: str | None
    wikipedia: str | Path | None
    contact: str | None

    @property
    def urls(self) -> list[str]:
        sources = (self.wikidata, self.wikidata_api, self.wikipedia)
        return [each for each in sources if isinstance(each, str)]


@dataclass(frozen=True)
class EnrichOptions:
    sources: SourceOptions
    pace: Pace
    whole_platforms: Sequence[str]
    refresh_after: timedelta
    limit: int | None
    """The most accounts to check, and the most articles to read."""
    max_unmatch: float
    mapping: str | None
    """Replaces the store's category mapping. Empty text restores the shipped one."""
    properties: Sequence[str]
    """To keep from now on, beside those that the store keeps already."""
    drops_properties: bool
    """Whether to stop keeping those."""
    names_work: bool
    """Whether an input or a source was named. If not, a new mapping is all that is asked for."""

    def __post_init__(self) -> None:
        rate, most = self.pace.requests_per_minute, defaults.REQUESTS_PER_MINUTE
        if rate < 1 or (rate > most and any(map(is_wikimedia, self.sources.urls))):
            raise InputError(
                f"{option('requests_per_minute')} must be from 1 to {most}, which is Wikimedia's "
                "limit. More is only for servers of your own."
            )


def choose_sources(
    *,
    contact: str | None = None,
    sparql_endpoint: str | None = None,
    wikidata_api: str | None = None,
    wikipedia_api: str | None = None,
    wikidata_dump: PathSource | None = None,
    wikipedia_dump: PathSource | None = None,
    wikipedia: bool = True,
) -> SourceOptions:
    """With a Wikidata dump, only a service named outright is used: the environment's are not."""
    for dump, service, are_both_given in (
        ("wikidata_dump", "sparql_endpoint", wikidata_dump and sparql_endpoint),
        ("wikidata_dump", "wikidata_api", wikidata_dump and wikidata_api),
        ("wikipedia_dump", "wikipedia_api", wikipedia_dump and wikipedia_api),
    ):
        if are_both_given:
            raise InputError(f"Give {option(dump)} or {option(service)}, not both.")
    if wikidata_dump:
        wikidata = _existing(wikidata_dump, may_be_folder=False)
    else:
        wikidata = _url("sparql_endpoint", sparql_endpoint, defaults.SPARQL_ENDPOINT)
        # Somebody with a query service of their own has not asked for Wikimedia to be contacted.
        is_public = wikidata == defaults.SPARQL_ENDPOINT
        wikidata_api = _url(
            "wikidata_api", wikidata_api, defaults.WIKIDATA_API if is_public else ""
        )
    articles = None
    if wikipedia and wikipedia_dump:
        articles = _existing(wikipedia_dump, may_be_folder=True)
    elif wikipedia and (wikipedia_api or not wikidata_dump):
        articles = _url("wikipedia_api", wikipedia_api, defaults.WIKIPEDIA_API)
    contact = contact or os.environ.get("ENTOURAGE_CONTACT")
    return SourceOptions(wikidata, wikidata_api or None, articles, contact)


def _url(keyword: str, given: str | None, default: str) -> str:
    if url := given or os.environ.get(f"ENTOURAGE_{keyword.upper()}") or default:
        endpoint_name(url, option(keyword))
    return url


def _existing(given: PathSource, *, may_be_folder: bool) -> Path:
    path = Path(given).expanduser()
    if not (path.is_file() or (may_be_folder and path.is_dir())):
        raise InputError(f"{path}: no such file.")
    return path


def whole_platforms(asked: bool | Sequence[str], platform: str | None) -> list[str]:
    """The platforms that `all_wikidata` names. True stands for those in `platform`."""
    if asked is True:
        if not platform:
            logger.info("No %s given: assuming %s", option("platform"), DEFAULT_PLATFORM)
        asked = platform or DEFAULT_PLATFORM
    return sorted({platform_named(name).name for name in listed(asked or None)})


def read_properties(asked: Several) -> tuple[list[str], bool]:
    """The ids among these, and whether "none" is among them."""
    names = [name.upper() for name in listed(asked)]
    ids = list(dict.fromkeys(name for name in names if name != "NONE"))
    named = option("properties", flag="--property")
    if wrong := next((id_ for id_ in ids if not re.fullmatch("P[1-9][0-9]{0,8}", id_)), None):
        raise InputError(f"{named} takes a property's id, such as P69, or none, but not {wrong!r}.")
    if GENDER in ids:
        raise InputError(f"{GENDER} is stored only as stated_gender, and in no finer detail.")
    if len(ids) > _MOST_PROPERTIES:
        raise InputError(f"{named} takes at most {_MOST_PROPERTIES}, since each slows every query.")
    return ids, "NONE" in names


def read_mapping(path: PathSource, encoding: str) -> str:
    if path == defaults.SHIPPED_CATEGORIES:
        return ""
    try:
        text = Path(path).read_text(encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}: {error}. Name its encoding with {option('encoding')}.") from None
    parse_categories(text, os.fspath(path))
    return text


def duration(value: timedelta | str, keyword: str, bare_unit: str) -> timedelta:
    """Read "30d", "1.5 hours" or "90s". A number alone is in `bare_unit`."""
    if isinstance(value, timedelta):
        return value
    if match := _DURATION.fullmatch(str(value).strip().lower()):
        typed = match[2] or bare_unit
        for unit in _UNITS:
            if unit.startswith(typed):
                seconds = float(match[1]) * timedelta(**{unit: 1}).total_seconds()
                return timedelta(seconds=min(seconds, _LONGEST.total_seconds()))
    raise InputError(
        f"{option(keyword)} {value!r} is not a duration. Write it like 90s, 20m, 12h or 30d."
    )
