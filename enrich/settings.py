"""What an operator can set, and the defaults."""

import re
from dataclasses import dataclass
from datetime import timedelta

from ..core.defaults import REQUESTS_PER_MINUTE
from ..core.errors import InputError

SHIPPED_CATEGORIES = "default"

_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*)")
_UNITS = ("seconds", "minutes", "hours", "days", "weeks")
_LONGEST = timedelta(days=20_000)


@dataclass(frozen=True)
class Pace:
    """How hard a service is pressed, and how long it is waited for. Times are in seconds."""

    requests_per_minute: int = REQUESTS_PER_MINUTE
    timeout: float = 70
    """A little over the query service's own minute, so that its answer arrives first."""
    after_error: float = 2
    """The query service allows 30 errors a minute."""
    after_throttling: float = 5
    """What Wikimedia asks for after a 429 or 503 that has no Retry-After."""
    patience: float = 600
    """The longest Retry-After to sit out."""


def duration(value: timedelta | str, option: str, bare_unit: str) -> timedelta:
    """Read "30d", "1.5 hours" or "90s". A number alone is in `bare_unit`."""
    if isinstance(value, timedelta):
        return value
    if match := _DURATION.fullmatch(str(value).strip().lower()):
        typed = match[2] or bare_unit
        for unit in _UNITS:
            if unit.startswith(typed):
                seconds = float(match[1]) * timedelta(**{unit: 1}).total_seconds()
                return timedelta(seconds=min(seconds, _LONGEST.total_seconds()))
    raise InputError(f"{option} {value!r} is not a duration. Write it like 90s, 20m, 12h or 30d.")
