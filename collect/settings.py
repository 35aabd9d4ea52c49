"""What to collect, and how hard to press the service. `--help` loads this, so it stays light."""

from dataclasses import dataclass
from enum import StrEnum

from ..core import defaults
from ..core.errors import InputError, option
from ..services.budget import Pace

# Requests are small and many, so a fault earns a shorter pause, and more attempts, than a query's.
COLLECTING_PACE = Pace(
    defaults.BLUESKY_REQUESTS_PER_MINUTE, timeout=30, after_error=0.5, attempts=6
)


class Whom(StrEnum):
    FOLLOWERS = "followers"
    USERS = "users"


@dataclass(frozen=True)
class Settings:
    """With the named accounts, all that decides what a corpus holds."""

    whom: Whom
    sample: int
    seed: int
    newest: int | None
    posts: int
    follows: int

    def __post_init__(self) -> None:
        for name, least in (("sample", 1), ("newest", 1), ("posts", 0), ("follows", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{option(name)} must be at least {least}, not {value}.")
        if self.newest and self.whom is Whom.USERS:
            raise InputError(
                f"{option('newest')} bounds a list of followers, and "
                f"{option('whom', 'users', flag='--as')} reads none."
            )
