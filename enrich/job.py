"""What the stages of one run share."""

from dataclasses import dataclass
from datetime import timedelta

from ..db.store import Store
from .clock import Clock
from .safeguard import Safeguard
from .sources.protocols import WikidataSource, WikipediaSource
from .tally import Tally


@dataclass(frozen=True)
class Job:
    store: Store
    wikidata: WikidataSource
    wikipedia: WikipediaSource | None
    clock: Clock
    refresh_after: timedelta
    safeguard: Safeguard
    limit: int | None
    """The most accounts to check, and the most articles to read."""
    tally: Tally
